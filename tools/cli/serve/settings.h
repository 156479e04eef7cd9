// Lets a variable or a configuration file stand in for any flag of a command: --save-interval is
// MHICS_SAVE_INTERVAL and the key save-interval. CLI11 converts and checks the values. Its own
// envname() and set_config() are not used: they put the file before the environment, and skip a
// variable that is empty or, in newer versions, invalid, without a word.

#ifndef MHICS_TOOLS_CLI_SERVE_SETTINGS_H_
#define MHICS_TOOLS_CLI_SERVE_SETTINGS_H_

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace mhics::cli {

// After parsing, gives each flag that the command line left out its value from the environment, or
// else from the file of --config. Returns the first fault, but still applies the other values. In
// the file, the values of flags of type DIR, FILE or PATH are relative to the file's folder.
absl::Status ApplySettings(CLI::App& command);

// A warning for each MHICS_ variable that neither this command nor a client reads.
std::vector<std::string> UnknownVariables(const CLI::App& command);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SERVE_SETTINGS_H_
