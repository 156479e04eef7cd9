// The admin calls of `mhics snapshot` and `mhics backup`. Each connects to `server`
// waits for as long as the work takes, and shows its progress on standard error. For one thread.

#ifndef MHICS_TOOLS_CLI_REMOTE_SNAPSHOT_CALLS_H_
#define MHICS_TOOLS_CLI_REMOTE_SNAPSHOT_CALLS_H_

#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/tools/cli/remote/remote.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics::cli {

absl::StatusOr<v1::SnapshotInfo> CreateSnapshot(const Remote& server,
                                                const v1::CreateSnapshotRequest& request);
// All pages in one.
absl::StatusOr<v1::ListSnapshotsResponse> ListSnapshots(const Remote& server);
absl::Status DeleteSnapshot(const Remote& server, const std::string& name);
absl::StatusOr<v1::RestoreOutcome> RestoreSnapshot(const Remote& server,
                                                   const v1::RestoreSnapshotRequest& request);
absl::StatusOr<v1::DiffTotals> DiffSnapshots(const Remote& server,
                                             const v1::DiffSnapshotsRequest& request,
                                             const std::function<void(const v1::BrainDiff&)>& show);

// `file` appears, or changes, only once it is whole. Returns its size.
absl::StatusOr<uint64_t> ExportSnapshot(const Remote& server,
                                        const v1::ExportSnapshotRequest& request,
                                        const std::string& file, bool overwrite);
absl::StatusOr<v1::SnapshotInfo> ImportSnapshot(const Remote& server, const std::string& file,
                                                const std::optional<std::string>& name);

absl::StatusOr<v1::BackupInfo> CreateBackup(const Remote& server,
                                            const v1::CreateBackupRequest& request);
// All pages in one.
absl::StatusOr<v1::ListBackupsResponse> ListServerBackups(const Remote& server);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_SNAPSHOT_CALLS_H_
