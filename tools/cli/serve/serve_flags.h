#ifndef MHICS_TOOLS_CLI_SERVE_SERVE_FLAGS_H_
#define MHICS_TOOLS_CLI_SERVE_SERVE_FLAGS_H_

#include <string>

#include "mhics/codec/file_limits.h"
#include "mhics/server/server.h"
#include "mhics/tools/cli/common/commands.h"
#include "mhics/tools/cli/remote/remote.h"
#include "mhics/tools/cli/serve/server_log.h"

namespace mhics::cli {

struct ServeOptions {
  std::string data = "mhics-data";
  std::string archetypes = "archetypes";
  FileLimits file_limits;
  LogFormat log_format = LogFormat::kText;
  LogLevel log_level = LogLevel::kInfo;
  ServerOptions server{.listen_address = kDefaultServer, .metrics_address = "127.0.0.1:7412"};
};

// `options` must outlive parsing.
void AddServeFlags(CLI::App& serve, ServeOptions& options);

// Once all settings are in: checks that the cluster's fit together, and fills in the defaults. Call
// it before any thread starts.
absl::Status ResolveClusterFlags(const CLI::App& serve, ServerOptions& options);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SERVE_SERVE_FLAGS_H_
