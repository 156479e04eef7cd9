#ifndef MHICS_TOOLS_CLI_ARENA_ARENA_SERVER_ARCHETYPE_H_
#define MHICS_TOOLS_CLI_ARENA_ARENA_SERVER_ARCHETYPE_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "mhics/engine/archetype.h"
#include "mhics/tools/cli/remote/remote.h"

namespace mhics::cli {

// Whether the server's archetype of the same name has the perceptions, actions and motivations of
// `archetype`, and no others. A server shows an archetype only to those who attach a brain, so this
// attaches `id` for a moment, which makes it from `seed` if it is new. Any thread may call it.
absl::Status CheckServerArchetype(const Remote& server, const Archetype& archetype,
                                  const std::string& id, uint64_t seed);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_ARENA_ARENA_SERVER_ARCHETYPE_H_
