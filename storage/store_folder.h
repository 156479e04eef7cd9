// The folder that holds a RocksDB store's files. Any thread may call these.

#ifndef MHICS_STORAGE_STORE_FOLDER_H_
#define MHICS_STORAGE_STORE_FOLDER_H_

#include <rocksdb/status.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "absl/status/status.h"

namespace mhics::internal {

// Of a table file that Store::Append is still writing.
inline constexpr const char* kUnfinishedExtension = ".incoming";

inline std::filesystem::path StoreFolder(const std::string& data_folder) {
  return std::filesystem::path(data_folder) / "store";
}

// Keeps other processes out of a folder, also while a database in it is closed to be opened again.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  bool taken_by_another() const { return taken_by_another_; }

 private:
  const int descriptor_;
  const bool taken_by_another_;
};

bool HoldsData(const std::filesystem::path& folder, std::error_code& error);
// Opening a store writes its logs out as tables. True if that cannot be told.
bool HasRoomForLog(const std::filesystem::path& folder);
void RemoveUnfinishedFiles(const std::filesystem::path& folder);

// Refuses a folder in which a store should not be made.
absl::Status CheckDataFolder(const std::string& data_folder);
// These two say why the folder's store could not be opened, and the way forward.
absl::Status InUse(const std::string& data_folder);
absl::Status OpenFailure(const std::string& data_folder, const rocksdb::Status& status);

}  // namespace mhics::internal

#endif  // MHICS_STORAGE_STORE_FOLDER_H_
