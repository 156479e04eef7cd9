#ifndef MHICS_TOOLS_ARENA_VARIANT_ADAPTER_H_
#define MHICS_TOOLS_ARENA_VARIANT_ADAPTER_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// Whether `variant` can play a world that was written for `original`. It may reorder anything,
// leave out perceptions, actions and motivations, cut numbers into other bands or none, and add
// kFlicker, kSlot, memory, timers and sequences. It may not
// ask for what the world does not have, nor free an action of a resource or a cooldown.
absl::Status CheckVariant(const Archetype& original, const Archetype& variant);

// Lets `driver`, whose archetype is a variant of `original`, play that archetype's world. It is
// sent its signals times `reward_scale`, and kFlicker and kSlot if it has them.
absl::StatusOr<std::unique_ptr<Driver>> AdaptVariant(std::shared_ptr<const Archetype> original,
                                                     std::unique_ptr<Driver> driver, uint64_t seed,
                                                     double reward_scale);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_VARIANT_ADAPTER_H_
