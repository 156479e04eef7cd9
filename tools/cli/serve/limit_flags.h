#ifndef MHICS_TOOLS_CLI_SERVE_LIMIT_FLAGS_H_
#define MHICS_TOOLS_CLI_SERVE_LIMIT_FLAGS_H_

#include "mhics/server/server.h"
#include "mhics/tools/cli/common/commands.h"

namespace mhics::cli {

// The flags of `mhics serve` that bound what it takes. `options` must outlive parsing.
void AddLimitFlags(CLI::App& serve, ServerOptions& options);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SERVE_LIMIT_FLAGS_H_
