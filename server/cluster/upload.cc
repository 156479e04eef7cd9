// An upload's course, and its brains.

#include "mhics/server/cluster/upload.h"

#include <array>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/envelope.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/storage/walk.h"

namespace mhics {
namespace {

// In Table::kMeta. Followed by a slash and a store's fingerprint, it holds the next id to copy.
constexpr const char* kUploadKey = "upload";
// No id starts with this byte, as they are UTF-8.
constexpr const char* kUploadDone = "\xff";
constexpr size_t kUploadRows = 512;
constexpr int kUploadTries = 32;

// By content, so that a copy of an uploaded folder counts as uploaded.
absl::StatusOr<std::string> Fingerprint(Store& store) {
  std::string sum;
  const auto add = [&sum](const Row& row) {
    sum = Checksum(sum + row.key, row.value);
    return absl::OkStatus();
  };
  for (const Table table :
       {Table::kArchetypes, Table::kBrains, Table::kDeltas, Table::kMeta, Table::kSnapshots}) {
    RETURN_IF_ERROR(WalkTable(store, table, add, [](const Gap&) {}));  // Verify names the damage.
  }
  return absl::BytesToHexString(sum);
}

}  // namespace

absl::Status Upload::StartRecording(Store& cluster) {
  return cluster.Commit(std::array{Change{Table::kMeta, kUploadKey, "recorded"}});
}

absl::StatusOr<std::unique_ptr<Upload>> Upload::Begin(const UploadOptions& options,
                                                      PostgresStore& cluster,
                                                      SnapshotStore::Warn report) {
  if (options.data_folder.empty()) return nullptr;
  ASSIGN_OR_RETURN(auto source, OpenRocksDbStoreToRead(options.data_folder));
  std::unique_ptr<Upload> upload(
      new Upload(options, std::move(source), cluster, std::move(report)));
  ASSIGN_OR_RETURN(const bool due, upload->IsDue());
  if (!due) return nullptr;
  absl::Status status = upload->Verify();
  if (status.ok()) status = upload->CopyArchetypes();
  for (int tries = 1; absl::IsAborted(status) && tries < kUploadTries; ++tries) {
    status = upload->CopyArchetypes();
  }
  if (status.ok()) return upload;
  return absl::Status(status.code(), absl::StrCat("cannot upload the single server's brains in ",
                                                  options.data_folder, ": ", status.message()));
}

absl::StatusOr<bool> Upload::IsDue() {
  ASSIGN_OR_RETURN(const std::string fingerprint, Fingerprint(*source_));
  progress_key_ = absl::StrCat(kUploadKey, "/", fingerprint);
  ASSIGN_OR_RETURN(const auto progress, cluster_.Get(Table::kMeta, progress_key_));
  next_id_ = progress.value_or("");
  if (next_id_ == kUploadDone) {
    report_(absl::StrCat("the cluster has the brains of ", options_.data_folder,
                         " already, so the folder 'store' in it can be deleted"));
    return false;
  }
  ASSIGN_OR_RETURN(const auto recording, cluster_.Get(Table::kMeta, kUploadKey));
  if (recording || progress || options_.requested) return true;
  // A second upload would take back all that the brains have learned since the first.
  report_(absl::StrCat(
      options_.data_folder,
      " holds a single server's brains, and this cluster is too old to know if it has them. If "
      "it does, delete the folder 'store' there; if not, run 'mhics store upload'"));
  return false;
}

absl::Status Upload::Verify() {
  absl::Status sound;
  ASSIGN_OR_RETURN(
      counts_, VerifyStore(*source_, [&sound](const std::string& fault) {
        sound.Update(absl::DataLossError(fault + "; 'mhics store verify' names every fault"));
      }));
  ASSIGN_OR_RETURN(catalog_, Catalog::Open(*source_, {}));
  return sound;
}

absl::Status Upload::Finish(Host& host) {
  const auto snapshot_store = SnapshotStore::Open(cluster_, report_, host.cluster()->incarnation());
  absl::Status status = snapshot_store.status();
  if (status.ok()) status = SnapshotReplacedBrains(host, **snapshot_store);
  if (status.ok()) status = CopyBrains(host);
  if (status.ok()) status = CopySnapshots(host.catalog(), **snapshot_store);
  if (status.ok())
    status = cluster_.Commit(std::array{Change{Table::kMeta, progress_key_, kUploadDone}});
  if (!status.ok()) {
    return {status.code(),
            absl::StrCat("the upload of ", options_.data_folder,
                         " stopped, and resumes if you try again: ", status.message())};
  }
  report_(absl::StrCat("uploaded ", options_.data_folder, " to the cluster (brains: ",
                       counts_.brains, ", snapshots: ", counts_.snapshots, ")"));
  return absl::OkStatus();
}

// The commit fences any node that has one of these ids, which then loads the new brain.
absl::Status Upload::CopyBrains(Host& host) {
  while (true) {
    const auto rows = source_->Scan(Table::kBrains, "", next_id_, kUploadRows);
    if (!rows.ok() || rows->empty()) return rows.status();
    next_id_ = rows->back().key + '\0';
    std::vector<Change> changes = {{Table::kMeta, progress_key_, next_id_}};
    std::vector<std::string> ids;
    for (const Row& row : *rows) {
      ids.push_back(row.key);
      RETURN_IF_ERROR(AppendCopy(row, host.catalog(), changes));
    }
    RETURN_IF_ERROR(cluster_.Commit(changes));
    RETURN_IF_ERROR(host.cluster()->Reconcile(ids));
  }
}

absl::Status Upload::AppendCopy(const Row& row, const Catalog& target,
                                std::vector<Change>& changes) {
  ASSIGN_OR_RETURN(const std::optional<BrainRecord> found, ReadBrainRecord(*source_, row.key));
  const BrainRecord record = found.value_or(BrainRecord());
  if (same_versions_) {
    ASSIGN_OR_RETURN(auto summary, source_->Get(Table::kSummaries, row.key));
    changes.push_back({Table::kBrains, row.key, SealBrainRecord(row.key, record)});
    changes.push_back({Table::kSummaries, row.key, std::move(summary)});
    return absl::OkStatus();
  }
  const absl::StatusOr<VersionedBrain> brain = Convert(record, target);
  if (brain.ok()) AppendBrain(row.key, *brain, changes);
  return brain.status();
}

}  // namespace mhics
