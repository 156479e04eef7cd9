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
// server has open is kFailedPrecondition; a damaged one is kDataLoss and is left as it was found.
// `log_error`, if set, receives RocksDB's own errors, on any thread.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStore(
    const std::string& data_folder, std::function<void(const std::string&)> log_error = {});

// What to do about damage in the write-ahead log, other than a torn last write.
enum class DamagedLog : uint8_t { kRefuse, kStopThere };

// Opens an existing store, and changes no file of it: every write fails. No server
// can open the folder meanwhile. Failures are as above, and a folder without a store is kNotFound.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStoreToRead(
    const std::string& data_folder, DamagedLog damaged_log = DamagedLog::kRefuse);

}  // namespace mhics

#endif  // MHICS_STORAGE_ROCKSDB_STORE_H_
