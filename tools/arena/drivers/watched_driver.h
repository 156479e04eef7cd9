// A script in charge, with `did` in the frames that something else is shown.

#ifndef MHICS_TOOLS_ARENA_DRIVERS_WATCHED_DRIVER_H_
#define MHICS_TOOLS_ARENA_DRIVERS_WATCHED_DRIVER_H_

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// Both are of one archetype. The decisions are the script's, and all else is the watcher's.
std::unique_ptr<Driver> MakeWatchedDriver(std::unique_ptr<Driver> script,
                                          std::unique_ptr<Driver> watcher);

// A watcher that writes each frame to `log`, which must outlive it, as `mhics play` reads it.
std::unique_ptr<Driver> MakeLogWriter(std::shared_ptr<const Archetype> archetype,
                                      std::vector<std::string> ids, std::ostream& log);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_DRIVERS_WATCHED_DRIVER_H_
