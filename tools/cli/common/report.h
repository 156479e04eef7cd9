// How a command tells its user that something went wrong. Any thread may call these.

#ifndef MHICS_TOOLS_CLI_COMMON_REPORT_H_
#define MHICS_TOOLS_CLI_COMMON_REPORT_H_

#include <string_view>

#include "absl/status/status.h"

namespace mhics::cli {

inline constexpr int kExitFailure = 1;  // The command could not do its job.
inline constexpr int kExitUsage = 2;    // The command line made no sense.

// Writes "mhics: MESSAGE" to standard error, safe for a terminal, and returns kExitFailure.
int Fail(std::string_view message);

// 0 for an OK status; otherwise Fail with its message.
int ExitCode(const absl::Status& status);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_REPORT_H_
