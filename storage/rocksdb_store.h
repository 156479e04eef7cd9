#ifndef MHICS_STORAGE_ROCKSDB_STORE_H_
#define MHICS_STORAGE_ROCKSDB_STORE_H_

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

}  // namespace mhics

#endif  // MHICS_STORAGE_ROCKSDB_STORE_H_
