// A --data folder has a single server's store, a node's working store, or both once the one has
// become the other. These open the right one, as OpenRocksDbStore does.

#ifndef MHICS_SERVER_CLUSTER_DATA_FOLDER_H_
#define MHICS_SERVER_CLUSTER_DATA_FOLDER_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/server/cluster/options.h"
#include "mhics/storage/store.h"

namespace mhics {

// Refuses a folder that has joined a cluster, as games would get empty or stale brains.
absl::StatusOr<std::unique_ptr<Store>> OpenSingleStore(
    const std::string& data, const std::function<void(const std::string&)>& warn);

// Sets the folder of `upload` if there is a single server's store too.
absl::StatusOr<std::unique_ptr<Store>> OpenWorkingStore(
    const std::string& data, UploadOptions& upload,
    const std::function<void(const std::string&)>& warn);

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_DATA_FOLDER_H_
