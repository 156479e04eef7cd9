#include "mhics/tools/cli/common/whole_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <random>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace mhics::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished = nullptr;

extern "C" void RemoveUnfinished(int signal) {
  if (const char* path = unfinished.load()) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

absl::Status CheckNothingThere(const std::string& path) {
  std::error_code none;  // Also set for anything but a plain file.
  if (fs::file_size(path, none) == 0 || none) return absl::OkStatus();
  return absl::AlreadyExistsError(path +
                                  " already exists; choose another name, or give --overwrite");
}

WholeFile::~WholeFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  if (unfinished.exchange(nullptr) != nullptr) unlink(temporary_.c_str());
}

absl::Status WholeFile::Open(const std::string& path, bool overwrite) {
  overwrite_ = overwrite;
  if (absl::Status status = CheckNothingThere(path); !status.ok() && !overwrite) return status;
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error || !path_.has_filename() ||
      (fs::exists(path_, error) && !fs::is_regular_file(path_, error))) {
    return absl::InvalidArgumentError("cannot write " + path + ": it is not a plain file");
  }
  temporary_ = path_.parent_path() / absl::StrCat("mhics-", std::random_device()(), ".partial");
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) return LastError();
  unfinished = temporary_.c_str();
  std::signal(SIGINT, RemoveUnfinished);
  std::signal(SIGTERM, RemoveUnfinished);
  return absl::OkStatus();
}

absl::Status WholeFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return LastError();
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status WholeFile::Commit() {
  if (absl::Status status = CheckNothingThere(path_); !status.ok() && !overwrite_) return status;
  if (fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    return LastError();
  }
  unfinished = nullptr;
  // Not every file system can sync a folder, and the file is whole either way.
  const int folder = open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return absl::OkStatus();
}

absl::Status WholeFile::LastError() const {
  const int error = errno;
  return absl::ErrnoToStatus(error, "cannot write " + path_.string());
}

}  // namespace mhics::cli
