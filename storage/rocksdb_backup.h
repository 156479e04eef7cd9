// The backups that Store::BackUp makes of a RocksDB store. Any thread may call these.

#ifndef MHICS_STORAGE_ROCKSDB_BACKUP_H_
#define MHICS_STORAGE_ROCKSDB_BACKUP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/storage/store.h"

namespace mhics {

// The intact backups in `folder`, oldest first. A missing folder has none.
absl::StatusOr<std::vector<Backup>> ListBackups(const std::string& folder);

struct RestoreBackupOptions {
  std::string backup_folder;
  std::string data_folder;
  std::optional<uint32_t> id;  // Unset: the newest.
  bool replace = false;        // Set a store that is in the way aside, rather than refuse.
};

struct RestoredBackup {
  Backup backup;
  std::string set_aside;  // Where the earlier store now is; empty if there was none.
};

// Copies a backup into a data folder that no server has open, checking every file's checksum. The
// folder's store changes only once the copy is whole, and is never deleted.
absl::StatusOr<RestoredBackup> RestoreBackup(const RestoreBackupOptions& options);

}  // namespace mhics

#endif  // MHICS_STORAGE_ROCKSDB_BACKUP_H_
