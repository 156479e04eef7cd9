// Finding and reading the YAML files that a command is given.

#ifndef MHICS_CODEC_YAML_YAML_FILES_H_
#define MHICS_CODEC_YAML_YAML_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/codec/file_limits.h"

namespace mhics::internal {

// Stops just past the size limit, which the parser then reports. A pipe has no size to ask for.
absl::StatusOr<std::string> ReadFile(const std::string& file, const FileLimits& limits);

// `path` itself, or a folder's .yaml and .yml files in the order of their names, without hidden
// files and subfolders. A folder that has none is an error.
absl::StatusOr<std::vector<std::string>> ListFiles(const std::string& path);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_YAML_FILES_H_
