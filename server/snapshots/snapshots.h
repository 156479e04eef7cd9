// Snapshots of a host's brains: making, restoring, comparing, exporting and importing them.
// docs/snapshots.md states the guarantees. It knows nothing of gRPC.

#ifndef MHICS_SERVER_SNAPSHOTS_SNAPSHOTS_H_
#define MHICS_SERVER_SNAPSHOTS_SNAPSHOTS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/host.h"
#include "mhics/server/snapshots/snapshot_store.h"
#include "mhics/storage/store.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

// An automatic snapshot is deleted once there are this many later ones, and they are together
// kAutomaticSnapshotWeight times its size. Small changes thus do not push out the undo of a large
// one.
inline constexpr size_t kAutomaticSnapshotsKept = 20;
inline constexpr uint64_t kAutomaticSnapshotWeight = 10;

// What a change is about to touch, and restoring its automatic snapshot puts back.
struct UndoScope {
  // An id that has no brain is recorded as such, so that restoring removes one made since.
  std::vector<std::string> ids;
  // The latest versions of those whose promoted rules are kept.
  std::vector<const ArchetypeVersion*> archetypes;
  bool patch = false;  // Restoring also goes back to those versions.
};

// Of snapshots of every kind but imported. Any thread may read these.
struct SnapshotStats {
  std::atomic<uint64_t> made = 0;
  std::atomic<uint64_t> failed = 0;  // Not counting those that were refused or cancelled.
  std::atomic<int64_t> last_success_unix_ms = 0;  // When the newest was begun; 0 if there is none.
};

// The Proceed for the part of some work from one share of it to another. `whole` must outlive it.
Proceed PartOf(const Proceed& whole, double from, double to);

// Any thread may call it, holding no brain's lock, and each method waits for the disk. A Proceed
// may be empty.
class Snapshots {
 public:
  // `store` and `host` must outlive it. `warn` is told of trouble, on any thread.
  static absl::StatusOr<std::unique_ptr<Snapshots>> Open(Store& store, Host& host,
                                                         SnapshotStore::Warn warn);

  absl::StatusOr<v1::SnapshotInfo> Create(const v1::CreateSnapshotRequest& request,
                                          const Proceed& proceed);
  // Of all brains. Then deletes all but the newest `keep` scheduled snapshots.
  absl::StatusOr<v1::SnapshotInfo> CreateScheduled(size_t keep, const Proceed& proceed);

  // Runs a `change` that drops learning, after an automatic snapshot of `scope`. Returns the name
  // of that snapshot, which is empty if there was nothing to keep. `reason` completes "before ...",
  // as in "resetting brains". `change` gets the Proceed for its part of the work.
  absl::StatusOr<std::string> WithUndo(const std::string& reason, const UndoScope& scope,
                                       const Proceed& proceed,
                                       absl::FunctionRef<absl::Status(const Proceed&)> change);

  absl::StatusOr<v1::RestoreOutcome> Restore(const v1::RestoreSnapshotRequest& request,
                                             const Proceed& proceed);

  absl::StatusOr<v1::DiffTotals> Diff(const v1::DiffSnapshotsRequest& request,
                                      const std::function<void(v1::BrainDiff)>& report,
                                      const Proceed& proceed);

  // `write` gets the file in pieces, and ends the export by returning false.
  absl::Status Export(const v1::ExportSnapshotRequest& request,
                      const std::function<bool(const v1::ExportSnapshotResponse&)>& write);
  // `read` overwrites its argument with the next piece, or returns false if there is none.
  absl::StatusOr<v1::SnapshotInfo> Import(
      const std::function<bool(v1::ImportSnapshotRequest&)>& read);

  // Reads the other nodes' snapshots into the snapshot store and the stats.
  absl::Status Refresh();
  // Whether it is this server's job to keep to the schedule.
  bool Leads() const { return host_.cluster() == nullptr || host_.cluster()->Leads(); }
  bool shared() const { return host_.cluster() != nullptr; }

  // For listing and deleting.
  SnapshotStore& snapshot_store() { return *snapshot_store_; }
  const SnapshotStats& stats() const { return stats_; }

 private:
  Snapshots(Host& host, std::unique_ptr<SnapshotStore> snapshot_store, SnapshotStore::Warn warn);

  absl::Status Capture(const v1::SnapshotFilter& filter, SnapshotStore::Draft& draft,
                       const Proceed& proceed);
  absl::Status Capture(std::span<const std::string> ids, SnapshotStore::Draft& draft,
                       const Proceed& proceed);
  absl::StatusOr<v1::SnapshotInfo> CreateAutomatic(const std::string& reason,
                                                   const UndoScope& scope, const Proceed& proceed);
  // Publishes the draft if `captured` is OK, and counts the outcome.
  absl::StatusOr<v1::SnapshotInfo> PublishAndCount(const absl::Status& captured,
                                                   SnapshotStore::Draft& draft);
  void NoteNewest();
  void PruneAutomatic();
  void Drop(const std::string& name);

  Host& host_;
  const std::unique_ptr<SnapshotStore> snapshot_store_;
  const SnapshotStore::Warn warn_;
  SnapshotStats stats_;
  // One restore at a time, so that each undo snapshot holds what its own restore replaced.
  Mutex restore_mutex_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_SNAPSHOTS_H_
