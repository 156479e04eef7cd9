// What the RocksDB store and its backups share. Any thread may call these.

#ifndef MHICS_STORAGE_ROCKSDB_INTERNAL_H_
#define MHICS_STORAGE_ROCKSDB_INTERNAL_H_

#include <fcntl.h>
#include <rocksdb/db.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/storage/commit_counter.h"
#include "mhics/storage/store.h"

namespace mhics::internal {

inline std::filesystem::path StoreFolder(const std::string& data_folder) {
  return std::filesystem::path(data_folder) / "store";
}

inline absl::Status InUse(const std::string& data_folder) {
  return absl::FailedPreconditionError(
      "the data folder " + data_folder +
      " is in use by another mhics server; stop that one, or use another folder");
}

inline absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return status.IsCorruption() ? absl::DataLossError(status.ToString())
                               : absl::UnavailableError(status.ToString());
}

// Keeps other processes out of a folder, also while a database in it is closed to be opened again.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
        taken_by_another_(flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {}
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

  bool taken_by_another() const { return taken_by_another_; }

 private:
  const int descriptor_;
  const bool taken_by_another_;
};

inline bool HoldsData(const std::filesystem::path& folder, std::error_code& error) {
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const std::filesystem::path extension = file->path().extension();
    if (extension == ".sst" || extension == ".blob" || extension == ".log") return true;
    if (file->path().filename() == CommitCounter::kFileName) return true;
  }
  return false;
}

// Refuses a folder in which a store should not be made.
absl::Status CheckDataFolder(const std::string& data_folder);
// Puts into words why RocksDB could not open the folder's store.
absl::Status OpenFailure(const std::string& data_folder, const rocksdb::Status& status);

// As Store::BackUp.
absl::StatusOr<Backup> BackUpDatabase(rocksdb::DB& db, const std::string& folder, uint32_t keep,
                                      const Proceed& proceed);

}  // namespace mhics::internal

#endif  // MHICS_STORAGE_ROCKSDB_INTERNAL_H_
