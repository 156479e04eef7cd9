#ifndef MHICS_TOOLS_ARENA_DRIVERS_BRAIN_DRIVER_H_
#define MHICS_TOOLS_ARENA_DRIVERS_BRAIN_DRIVER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// With the last two each id is a slot, in which a reset begins the life of a new NPC, ID-LIFE.
enum class BrainKind : uint8_t {
  kLasting,  // One for each id.
  kMortal,   // A new one for each life.
  kShared,   // One for all, which has the first id.
};

std::string LifeId(const std::string& slot, int life);

// New brains in this process.
std::unique_ptr<Driver> MakeBrainDriver(BrainKind kind,
                                        const std::shared_ptr<const Archetype>& archetype,
                                        uint64_t seed, const std::vector<std::string>& ids);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_DRIVERS_BRAIN_DRIVER_H_
