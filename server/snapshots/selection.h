// The brains that a filter picks, from a snapshot or from the host, one at a time in the order of
// their ids. Each class is for one thread.

#ifndef MHICS_SERVER_SNAPSHOTS_SELECTION_H_
#define MHICS_SERVER_SNAPSHOTS_SELECTION_H_

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/brain_reader.h"
#include "mhics/server/snapshots/lineage.h"
#include "mhics/server/snapshots/snapshot_store.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

// The kNotFound for a filter that picks nothing in `where`, such as "on the server".
absl::Status NothingPicked(const v1::SnapshotFilter& filter, const std::string& where);

class StoredSelection {
 public:
  static absl::StatusOr<StoredSelection> Open(SnapshotStore& snapshot_store, const Catalog& catalog,
                                              const std::string& name,
                                              const v1::SnapshotFilter& filter);

  // Unset after the last.
  absl::StatusOr<std::optional<v1::SnapshotEntry>> Next();
  // Once Next has come to the end: fails if it picked nothing.
  absl::Status CheckPicked() const;

  const v1::StoredSnapshot& record() const { return reader_.record(); }
  const v1::SnapshotInfo& info() const { return record().info(); }
  double share_read() const { return reader_.share_read(); }
  Lineage& lineage() { return lineage_; }

 private:
  StoredSelection(SnapshotStore::Reader reader, Lineage lineage, v1::SnapshotFilter filter)
      : reader_(std::move(reader)), lineage_(std::move(lineage)), filter_(std::move(filter)) {}

  SnapshotStore::Reader reader_;
  Lineage lineage_;
  v1::SnapshotFilter filter_;
  bool picked_ = false;
};

class LiveSelection {
 public:
  LiveSelection(Host& host, const v1::SnapshotFilter& filter);

  // As BrainReader::Gather. Call it first.
  absl::Status Gather() { return BrainReader(*host_).Gather(filter_); }

  // Unset after the last. A damaged brain is kDataLoss, after which it can go on.
  absl::StatusOr<std::optional<v1::SnapshotEntry>> Next();

  // How many brains the filter picks now. Reads none of them.
  absl::StatusOr<size_t> Count() const;

 private:
  Host* host_;
  BrainFilter filter_;
  CapturedBrains page_;
  size_t taken_ = 0;
  bool more_ = true;
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_SELECTION_H_
