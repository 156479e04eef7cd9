#ifndef MHICS_TOOLS_CLI_COMMON_WHOLE_FILE_H_
#define MHICS_TOOLS_CLI_COMMON_WHOLE_FILE_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace mhics::cli {

inline constexpr const char* kOverwriteHelp = "Replace FILE if it exists";

// kAlreadyExists if writing to `path` would destroy something: it is a plain file, and not empty.
absl::Status CheckNothingThere(const std::string& path);

// A file that is written under a temporary name, and takes its own only when it is whole. Without
// Commit the temporary is removed, also on SIGINT and SIGTERM. For one thread, and one at a time.
class WholeFile {
 public:
  WholeFile() = default;
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  // Without `overwrite`, this and Commit fail as CheckNothingThere does.
  absl::Status Open(const std::string& path, bool overwrite);
  absl::Status Write(std::string_view bytes);
  absl::Status Commit();

 private:
  absl::Status LastError() const;

  std::filesystem::path path_;
  std::string temporary_;
  bool overwrite_ = false;
  int descriptor_ = -1;
};

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_WHOLE_FILE_H_
