#include "mhics/tools/cli/arena/arena_files.h"

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/cli/common/whole_file.h"

namespace mhics::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxResultMebibytes = 256;

absl::Status FileFault(const char* verb, const std::string& path) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot ", verb, " ", path, ": ", std::generic_category().message(errno)));
}

bool SameFile(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || fs::weakly_canonical(fs::absolute(a), ignored) ==
                                              fs::weakly_canonical(fs::absolute(b), ignored);
}

absl::Status CheckWritable(const std::string& path) {
  std::error_code ignored;
  const bool existed = fs::exists(fs::symlink_status(path, ignored));
  if (fs::is_fifo(path, ignored)) return absl::OkStatus();  // Closing it would end its reader.
  if (!std::ofstream(path, std::ios::app)) return FileFault("write", path);
  if (!existed) fs::remove(path, ignored);
  return absl::OkStatus();
}

absl::Status Write(const std::string& path, const absl::StatusOr<std::string>& text) {
  if (!text.ok()) return text.status();
  std::ofstream file(path, std::ios::binary);
  file << *text;
  file.close();
  return file ? absl::OkStatus() : FileFault("write", path);
}

}  // namespace

absl::Status CheckArenaFiles(const ArenaFiles& files, std::vector<std::string> inputs) {
  for (const auto& [path, ending] :
       {std::pair(files.save, ".json"), std::pair(files.report, ".html"),
        std::pair(files.curve, ".svg")}) {
    if (path.empty()) continue;
    for (const std::string& other : inputs) {
      if (!other.empty() && SameFile(path, other)) {
        return absl::InvalidArgumentError(path + " is named twice, and would be overwritten");
      }
    }
    // A run replaces the output of the one before, which its seeds can make again, and no more.
    if (!path.ends_with(ending) && !CheckNothingThere(path).ok()) {
      return absl::AlreadyExistsError(absl::StrCat(path, " already exists, and is no ", ending,
                                                   " file; choose another name, or remove it"));
    }
    RETURN_IF_ERROR(CheckWritable(path));
    inputs.push_back(path);
  }
  return absl::OkStatus();
}

absl::Status WriteArenaFiles(const ArenaFiles& files, std::span<const arena::Results> results) {
  absl::Status status;
  if (!files.save.empty()) status.Update(Write(files.save, results.front().json));
  if (!files.report.empty()) status.Update(Write(files.report, arena::ReportPage(results)));
  if (!files.curve.empty()) status.Update(Write(files.curve, arena::CurveSvg(results)));
  return status;
}

absl::StatusOr<arena::Results> ReadArenaResults(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  arena::Results results = {.source = path};
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    results.json.append(block.data(), file.gcount());
    if (results.json.size() > kMaxResultMebibytes << 20) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is larger than ", kMaxResultMebibytes, " MiB"));
    }
  }
  if (!file.eof()) return FileFault("read", path);
  return results;
}

}  // namespace mhics::cli
