// The admin RPCs for snapshots and backups. A call that is cancelled stops its work.

#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/server/rpc/admin_handlers.h"

namespace mhics {
absl::Status Handle(const AdminContext& admin, const v1::CreateSnapshotRequest& request,
                    const Replies<v1::CreateSnapshotResponse>& replies) {
  return WithProgress(
      replies, &v1::CreateSnapshotResponse::mutable_snapshot,
      [&](const Proceed& proceed) { return admin.snapshots.Create(request, proceed); });
}

absl::Status Handle(const AdminContext& admin, const v1::RestoreSnapshotRequest& request,
                    const Replies<v1::RestoreSnapshotResponse>& replies) {
  return WithProgress(
      replies, &v1::RestoreSnapshotResponse::mutable_outcome,
      [&](const Proceed& proceed) { return admin.snapshots.Restore(request, proceed); });
}

absl::Status Handle(const AdminContext& admin, const v1::DiffSnapshotsRequest& request,
                    const Replies<v1::DiffSnapshotsResponse>& replies) {
  const auto report = [&](v1::BrainDiff brain) {
    v1::DiffSnapshotsResponse response;
    *response.mutable_brain() = std::move(brain);
    replies.send(response);
  };
  return WithProgress(
      replies, &v1::DiffSnapshotsResponse::mutable_totals,
      [&](const Proceed& proceed) { return admin.snapshots.Diff(request, report, proceed); });
}

absl::Status Handle(const AdminContext& admin, const v1::CreateBackupRequest& request,
                    const Replies<v1::CreateBackupResponse>& replies) {
  return WithProgress(
      replies, &v1::CreateBackupResponse::mutable_backup,
      [&](const Proceed& proceed) { return admin.backups.Create(request, proceed); });
}

absl::StatusOr<v1::ListBackupsResponse> Handle(const AdminContext& admin,
                                               const v1::ListBackupsRequest& request) {
  return admin.backups.List(request);
}

absl::StatusOr<v1::ListSnapshotsResponse> Handle(const AdminContext& admin,
                                                 const v1::ListSnapshotsRequest& request) {
  RETURN_IF_ERROR(admin.snapshots.Refresh());
  return admin.snapshots.snapshot_store().List(request);
}

absl::StatusOr<v1::DeleteSnapshotResponse> Handle(const AdminContext& admin,
                                                  const v1::DeleteSnapshotRequest& request) {
  RETURN_IF_ERROR(admin.snapshots.snapshot_store().Delete(request.name()));
  return v1::DeleteSnapshotResponse();
}

absl::Status Handle(const AdminContext& admin, const v1::ExportSnapshotRequest& request,
                    const Replies<v1::ExportSnapshotResponse>& replies) {
  return admin.snapshots.Export(request, replies.send);
}

}  // namespace mhics
