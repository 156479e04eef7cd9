#ifndef MHICS_CLI_LIMIT_FLAGS_H_
#define MHICS_CLI_LIMIT_FLAGS_H_

#include "mhics/cli/commands.h"
#include "mhics/server/server.h"

namespace mhics::cli {

// The flags of `mhics serve` that bound what it takes. `options` must outlive parsing.
void AddLimitFlags(CLI::App& serve, ServerOptions& options);

}  // namespace mhics::cli

#endif  // MHICS_CLI_LIMIT_FLAGS_H_
