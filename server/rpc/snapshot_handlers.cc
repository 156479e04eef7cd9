#include "mhics/server/rpc/snapshot_handlers.h"

#include <utility>

namespace mhics {
absl::Status Handle(Snapshots& snapshots, const v1::CreateSnapshotRequest& request,
                    const Replies<v1::CreateSnapshotResponse>& replies) {
  return WithProgress(replies, &v1::CreateSnapshotResponse::mutable_snapshot,
                      [&](const Proceed& proceed) { return snapshots.Create(request, proceed); });
}

absl::Status Handle(Snapshots& snapshots, const v1::RestoreSnapshotRequest& request,
                    const Replies<v1::RestoreSnapshotResponse>& replies) {
  return WithProgress(replies, &v1::RestoreSnapshotResponse::mutable_outcome,
                      [&](const Proceed& proceed) { return snapshots.Restore(request, proceed); });
}

absl::Status Handle(Snapshots& snapshots, const v1::DiffSnapshotsRequest& request,
                    const Replies<v1::DiffSnapshotsResponse>& replies) {
  const auto report = [&](v1::BrainDiff brain) {
    v1::DiffSnapshotsResponse response;
    *response.mutable_brain() = std::move(brain);
    replies.send(response);
  };
  return WithProgress(
      replies, &v1::DiffSnapshotsResponse::mutable_totals,
      [&](const Proceed& proceed) { return snapshots.Diff(request, report, proceed); });
}

absl::Status Handle(Backups& backups, const v1::CreateBackupRequest& request,
                    const Replies<v1::CreateBackupResponse>& replies) {
  return WithProgress(replies, &v1::CreateBackupResponse::mutable_backup,
                      [&](const Proceed& proceed) { return backups.Create(request, proceed); });
}

}  // namespace mhics
