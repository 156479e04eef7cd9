#ifndef MHICS_SERVER_CLUSTER_UPLOAD_H_
#define MHICS_SERVER_CLUSTER_UPLOAD_H_

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/cluster/options.h"
#include "mhics/server/host/archetypes/import_path.h"
#include "mhics/server/host/host.h"
#include "mhics/server/snapshots/snapshot_store.h"
#include "mhics/server/snapshots/store_check.h"
#include "mhics/storage/postgres/postgres_store.h"

namespace mhics {

// Copies a single server's store into a cluster, whose other nodes may be serving. The database
// records how far it has come, so it resumes after a crash and never copies a brain twice. For one
// thread.
class Upload {
 public:
  // Call on a cluster that has no data yet. One that lacks this mark may have had uploads that it
  // has no record of.
  static absl::Status StartRecording(Store& cluster);

  // Verifies the folder, and copies its archetypes and what new brains start with. Null if there is
  // nothing to upload. `cluster` must outlive the upload.
  static absl::StatusOr<std::unique_ptr<Upload>> Begin(const UploadOptions& options,
                                                       PostgresStore& cluster,
                                                       SnapshotStore::Warn report);

  // Copies the brains and snapshots. `host` is a node's, and was opened after Begin.
  absl::Status Finish(Host& host);

 private:
  Upload(UploadOptions options, std::unique_ptr<Store> source, PostgresStore& cluster,
         SnapshotStore::Warn report)
      : options_(std::move(options)),
        source_(std::move(source)),
        cluster_(cluster),
        report_(std::move(report)) {}

  // upload.cc
  absl::StatusOr<bool> IsDue();
  absl::Status Verify();

  absl::Status CopyBrains(Host& host);
  absl::Status AppendCopy(const Row& row, const Catalog& target, std::vector<Change>& changes);

  // upload_archetypes.cc. These are kAborted if another node changes the archetypes meanwhile.
  absl::Status CopyArchetypes();
  absl::Status PlanPaths(const Catalog& target);
  absl::Status CopySpawnSettings(const Catalog& target);
  // A brain of the source, in a version of the cluster.
  absl::StatusOr<VersionedBrain> Convert(const BrainRecord& record, const Catalog& target) const;

  // upload_snapshots.cc
  absl::Status SnapshotReplacedBrains(Host& host, SnapshotStore& snapshot_store);
  absl::Status CopySnapshots(const Catalog& target, SnapshotStore& snapshot_store);

  const UploadOptions options_;
  const std::unique_ptr<Store> source_;
  PostgresStore& cluster_;
  const SnapshotStore::Warn report_;
  std::unique_ptr<Catalog> catalog_;         // The source's.
  std::map<std::string, ImportPath> paths_;  // From its latest versions, by name.
  // The cluster has each of its versions under the same number, so records are copied unchanged.
  bool same_versions_ = true;
  std::string progress_key_;
  std::string next_id_;  // The brains before this one have been copied.
  StoreCounts counts_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_UPLOAD_H_
