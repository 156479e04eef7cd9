#ifndef MHICS_TOOLS_CLI_EXAMPLES_H_
#define MHICS_TOOLS_CLI_EXAMPLES_H_

#include <CLI/CLI.hpp>

namespace mhics::cli {

// Ends the --help of each command in a group with examples, and that of the group with the first
// example of each. Call it when `app` has all of its commands.
void AddGroupExamples(CLI::App& app);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_EXAMPLES_H_
