// Moves a single node's data into a new cluster. For one thread.

#ifndef MHICS_SERVER_CLUSTER_UPLOAD_H_
#define MHICS_SERVER_CLUSTER_UPLOAD_H_

#include <string>

#include "absl/status/statusor.h"
#include "mhics/server/store_check.h"

namespace mhics {

// Whether any node has started on this database, or an upload has begun. Sets its schema up.
absl::StatusOr<bool> ClusterHasData(const std::string& conninfo);

// Copies all of `from` into a database without data, and verifies the copy. No node starts on a
// copy that is not whole.
absl::StatusOr<StoreCensus> UploadStore(Store& from, const std::string& conninfo,
                                        const FaultReport& report);

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_UPLOAD_H_
