// The flags of docs/access.md. What they fill must outlive the command.

#ifndef MHICS_TOOLS_CLI_REMOTE_ACCESS_FLAGS_H_
#define MHICS_TOOLS_CLI_REMOTE_ACCESS_FLAGS_H_

#include <CLI/CLI.hpp>

#include "mhics/server/access/options.h"
#include "mhics/tools/cli/remote/remote.h"

namespace mhics::cli {

// --server and the credentials, for a command that always talks to a server.
void AddRemoteFlags(CLI::App& command, Remote& remote);

// For a command that talks to one only if `server`, its own option, is given.
void AddCredentialFlags(CLI::App& command, Credentials& flags, CLI::Option* server);

// For `mhics serve`.
void AddAccessFlags(CLI::App& command, AccessOptions& options);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_ACCESS_FLAGS_H_
