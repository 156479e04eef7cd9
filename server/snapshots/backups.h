#ifndef MHICS_SERVER_SNAPSHOTS_BACKUPS_H_
#define MHICS_SERVER_SNAPSHOTS_BACKUPS_H_

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "mhics/storage/store.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

class Host;

v1::BackupInfo ReportBackup(const Backup& backup);

// A running server's backups. Any thread may call it, and each method waits for the disk.
class Backups {
 public:
  // With an empty `folder` every call is kFailedPrecondition. The references must outlive it.
  Backups(Store& store, Host& host, std::string folder, uint32_t keep)
      : store_(store), host_(host), folder_(std::move(folder)), keep_(keep) {}

  // Saves the changed brains first.
  absl::StatusOr<v1::BackupInfo> Create(const v1::CreateBackupRequest& request,
                                        const Proceed& proceed);
  absl::StatusOr<v1::ListBackupsResponse> List(const v1::ListBackupsRequest& request) const;

 private:
  absl::Status CheckFolder() const;

  Store& store_;
  Host& host_;
  const std::string folder_;
  const uint32_t keep_;  // For a request that does not say; 0 keeps all.
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_BACKUPS_H_
