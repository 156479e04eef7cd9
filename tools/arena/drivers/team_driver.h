#ifndef MHICS_TOOLS_ARENA_DRIVERS_TEAM_DRIVER_H_
#define MHICS_TOOLS_ARENA_DRIVERS_TEAM_DRIVER_H_

#include <memory>
#include <vector>

#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// A side whose NPCs differ in archetype: each has one of `drivers` to itself.
std::unique_ptr<Driver> MakeTeamDriver(std::vector<std::unique_ptr<Driver>> drivers);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_DRIVERS_TEAM_DRIVER_H_
