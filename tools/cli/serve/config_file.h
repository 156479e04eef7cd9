#ifndef MHICS_TOOLS_CLI_SERVE_CONFIG_FILE_H_
#define MHICS_TOOLS_CLI_SERVE_CONFIG_FILE_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace mhics::cli {

// What a variable, or a key of the configuration file, gives for a flag.
struct Setting {
  std::string origin;  // For messages: the variable, or "FILE:LINE:COLUMN: KEY".
  std::vector<std::string> values;
};

// Reads a YAML map from some of `keys` to a value or a list of values. The file may spell a key's
// "-" as "_", and may hold nothing but comments.
absl::StatusOr<std::map<std::string, Setting>> ReadConfigFile(const std::string& path,
                                                              std::span<const std::string> keys);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_SERVE_CONFIG_FILE_H_
