#include "mhics/storage/store_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/storage/commit_counter.h"

namespace mhics::internal {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kSpareBytes = uintmax_t{1} << 20;

bool Has(const fs::path& folder, const char* name) {
  std::error_code ignored;
  return fs::exists(folder / name, ignored);
}

std::vector<fs::path> ListFiles(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> files;
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    files.push_back(*file);
  }
  return files;
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      taken_by_another_(flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {}

FolderLock::~FolderLock() { close(descriptor_); }

bool HoldsData(const fs::path& folder, std::error_code& error) {
  return std::ranges::any_of(ListFiles(folder, error), [](const fs::path& file) {
    return file.extension() == ".sst" || file.extension() == ".blob" ||
           file.extension() == ".log" || file.filename() == CommitCounter::kFileName;
  });
}

bool HasRoomForLog(const fs::path& folder) {
  std::error_code error;
  uintmax_t needed = kSpareBytes;
  for (const fs::path& file : ListFiles(folder, error)) {
    if (!error && file.extension() == ".log") needed += fs::file_size(file, error);
  }
  return error || fs::space(folder, error).available >= needed;
}

void RemoveUnfinishedFiles(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& file : ListFiles(folder, ignored)) {
    if (file.extension() == kUnfinishedExtension) fs::remove(file, ignored);
  }
}

absl::Status CheckDataFolder(const std::string& data_folder) {
  if (data_folder.empty()) return absl::InvalidArgumentError("the data folder's name is empty");
  if (Has(data_folder, "store")) return absl::OkStatus();
  // A new store in either would look as if every brain were lost.
  if (Has(data_folder, "CURRENT")) {
    return absl::InvalidArgumentError(data_folder +
                                      " is a store itself; the data folder is the one above it");
  }
  if (Has(data_folder, "shared_checksum")) {
    return absl::InvalidArgumentError(
        data_folder + " holds backups; make a data folder from one with 'mhics backup restore'");
  }
  return absl::OkStatus();
}

absl::Status InUse(const std::string& data_folder) {
  return absl::FailedPreconditionError(
      "the data folder " + data_folder +
      " is in use by another mhics server; stop that one, or use another folder");
}

absl::Status OpenFailure(const std::string& data_folder, const rocksdb::Status& status) {
  const std::string cause = status.ToString();
  std::error_code error;
  const fs::path folder = StoreFolder(data_folder);
  if (!Has(folder, "CURRENT") && HoldsData(folder, error)) {
    return absl::DataLossError(
        absl::StrCat("the store in ", data_folder,
                     " is damaged (its CURRENT file is missing); use 'mhics backup restore'"));
  }
  if (status.IsCorruption() || status.IsInvalidArgument()) {
    return absl::DataLossError(absl::StrCat(
        "the store in ", data_folder, " is damaged (", cause,
        "); use 'mhics backup restore', or copy what is sound with 'mhics store salvage'"));
  }
  return absl::UnavailableError(
      absl::StrCat("cannot open the store in ", data_folder, ": ", cause));
}

}  // namespace mhics::internal
