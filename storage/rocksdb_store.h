#ifndef MHICS_STORAGE_ROCKSDB_STORE_H_
#define MHICS_STORAGE_ROCKSDB_STORE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/storage/store.h"

namespace mhics {

// Opens the store inside `data_folder`, making both if they are missing. A folder that another
// server has open is kFailedPrecondition; one that is damaged or lacks an acknowledged commit is
// kDataLoss, and is left as it was found. Destroying the store empties its write-ahead log into
// tables. `log_error`, if set, is told of trouble, such as RocksDB's own errors, on any thread.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStore(
    const std::string& data_folder, const std::function<void(const std::string&)>& log_error = {});

// What to do about a write-ahead log that has lost more than a torn last write.
enum class DamagedLog : uint8_t { kRefuse, kStopThere };

// Opens an existing store, and changes no file of it: every write fails. No server
// can open the folder meanwhile. Failures are as above, and a folder without a store is kNotFound.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStoreToRead(
    const std::string& data_folder, DamagedLog damaged_log = DamagedLog::kRefuse);

}  // namespace mhics

#endif  // MHICS_STORAGE_ROCKSDB_STORE_H_
