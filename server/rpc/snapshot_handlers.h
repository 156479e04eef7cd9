// The admin calls for snapshots and backups that stream their progress, in the second form of
// admin_call.h. A call that is cancelled stops its work.

#ifndef MHICS_SERVER_RPC_SNAPSHOT_HANDLERS_H_
#define MHICS_SERVER_RPC_SNAPSHOT_HANDLERS_H_

#include "absl/status/status.h"
#include "mhics/server/reports/admin_call.h"
#include "mhics/server/snapshots/backups.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

absl::Status Handle(Snapshots& snapshots, const v1::CreateSnapshotRequest& request,
                    const Replies<v1::CreateSnapshotResponse>& replies);
absl::Status Handle(Snapshots& snapshots, const v1::RestoreSnapshotRequest& request,
                    const Replies<v1::RestoreSnapshotResponse>& replies);
absl::Status Handle(Snapshots& snapshots, const v1::DiffSnapshotsRequest& request,
                    const Replies<v1::DiffSnapshotsResponse>& replies);
absl::Status Handle(Backups& backups, const v1::CreateBackupRequest& request,
                    const Replies<v1::CreateBackupResponse>& replies);

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_SNAPSHOT_HANDLERS_H_
