#ifndef MHICS_TOOLS_CLI_ARENA_ARENA_SERVER_DRIVER_H_
#define MHICS_TOOLS_CLI_ARENA_ARENA_SERVER_DRIVER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/drivers/brain_driver.h"
#include "mhics/tools/cli/remote/remote.h"

namespace mhics::cli {

// Brains on `server`, driven in lockstep through the client library. `archetype`
// gives the names in which to speak to the server's archetype of the same name; if the two are
// equal, new brains decide exactly as MakeBrainDriver's would. All the brains must exist if
// `continue_brains`, and none otherwise, so that no run is mistaken for the other kind.
// A match plays at most `speed` game seconds in a second, if that is set. `kind` is not kMortal.
absl::StatusOr<std::unique_ptr<arena::Driver>> ConnectServerDriver(
    const Remote& server, bool continue_brains, std::optional<double> speed, arena::BrainKind kind,
    const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
    const std::vector<std::string>& ids);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_ARENA_ARENA_SERVER_DRIVER_H_
