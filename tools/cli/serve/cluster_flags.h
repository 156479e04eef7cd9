#ifndef MHICS_TOOLS_CLI_SERVE_CLUSTER_FLAGS_H_
#define MHICS_TOOLS_CLI_SERVE_CLUSTER_FLAGS_H_

#include "mhics/server/server.h"
#include "mhics/tools/cli/common/commands.h"

namespace mhics::cli {

// The flags of `mhics serve` that make it a node of a cluster. `options` must outlive parsing.
void AddClusterFlags(CLI::App& serve, ClusterOptions& options);

// Once all settings are in: checks that they fit together, and fills in the defaults. Call it
// before any thread starts.
absl::Status SettleClusterFlags(const CLI::App& serve, ServerOptions& options);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SERVE_CLUSTER_FLAGS_H_
