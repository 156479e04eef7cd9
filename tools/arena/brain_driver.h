#ifndef MHICS_TOOLS_ARENA_BRAIN_DRIVER_H_
#define MHICS_TOOLS_ARENA_BRAIN_DRIVER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// New brains in this process, one for each id.
std::unique_ptr<Driver> MakeBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                        uint64_t seed, const std::vector<std::string>& ids);

// For NPCs that die: each id is a slot, in which a reset begins the life of a new NPC, ID-LIFE.

// Each NPC gets a new brain.
std::unique_ptr<Driver> MakeMortalBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                              uint64_t seed, const std::vector<std::string>& ids);

// All NPCs are members of one brain, which has the first id.
std::unique_ptr<Driver> MakeSharedBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                              uint64_t seed, const std::vector<std::string>& ids);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_BRAIN_DRIVER_H_
