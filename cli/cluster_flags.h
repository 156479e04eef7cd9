#ifndef MHICS_CLI_CLUSTER_FLAGS_H_
#define MHICS_CLI_CLUSTER_FLAGS_H_

#include <string>

#include "mhics/cli/commands.h"
#include "mhics/server/server.h"

namespace mhics::cli {

// The flags of `mhics serve` that make it a node of a cluster. `options` must outlive parsing.
void AddClusterFlags(CLI::App& serve, ClusterOptions& options);

// Once all settings are in: checks that they fit together, and fills in the address.
absl::Status SettleClusterFlags(const CLI::App& serve, ServerOptions& options);

// The folder to open RocksDB in, for --data and --cluster. Fails if the server would start with no
// brains only because they are in the other place.
absl::StatusOr<std::string> ChooseDataFolder(const std::string& data, const std::string& conninfo);

}  // namespace mhics::cli

#endif  // MHICS_CLI_CLUSTER_FLAGS_H_
