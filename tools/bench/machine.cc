#include "mhics/tools/bench/machine.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace mhics::bench {

namespace fs = std::filesystem;

std::string FileText(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::string WordAfter(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  std::string word;
  if (at != std::string_view::npos && text.find('\n', at) != std::string_view::npos) {
    std::istringstream(std::string(text.substr(at + marker.size()))) >> word;
  }
  return word;
}

uint64_t AvailableMemory() {
  uint64_t kibibytes = 0;
  if (!absl::SimpleAtoi(WordAfter(FileText("/proc/meminfo"), "MemAvailable:"), &kibibytes))
    return 0;
  uint64_t available = kibibytes * 1024;
  // Any control group on the way up may have a limit. Its cached files give way.
  fs::path group = "/sys/fs/cgroup" + WordAfter(FileText("/proc/self/cgroup"), "0::");
  for (; group != "/sys/fs" && group.has_relative_path(); group = group.parent_path()) {
    uint64_t limit = 0;
    uint64_t used = 0;
    if (absl::SimpleAtoi(FileText(group / "memory.max"), &limit) &&
        absl::SimpleAtoi(WordAfter(FileText(group / "memory.stat"), "anon "), &used)) {
      available = std::min(available, limit - std::min(limit, used));
    }
  }
  return available;
}

absl::StatusOr<std::unique_ptr<ScratchFolder>> ScratchFolder::Make() {
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "mhics-bench-XXXXXX";
  if (!error && mkdtemp(path.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) {
    return absl::FailedPreconditionError(absl::StrCat(
        "cannot make a temporary folder: ", error.message(), "; set TMPDIR to a folder on disk"));
  }
  return std::unique_ptr<ScratchFolder>(new ScratchFolder(path));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

absl::Status ScratchFolder::Write(std::string_view name, std::string_view bytes) const {
  std::ofstream file(Path(name), std::ios::binary);
  if ((file << bytes).flush()) return absl::OkStatus();
  return absl::UnavailableError("cannot write " + Path(name));
}

double ScratchFolder::BytesIn(std::string_view name) const {
  double bytes = 0;
  std::error_code error;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(Path(name), error)) {
    const uintmax_t size = entry.file_size(error);
    if (!error) bytes += static_cast<double>(size);
  }
  return bytes;
}

uint64_t ScratchFolder::FreeBytes() const {
  std::error_code error;
  const fs::space_info space = fs::space(path_, error);
  return error ? 0 : space.available;
}

bool ScratchFolder::InMemory() const {
  struct statfs system {};
  return statfs(path_.c_str(), &system) == 0 && system.f_type == TMPFS_MAGIC;
}

}  // namespace mhics::bench
