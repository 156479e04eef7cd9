#include "mhics/server/snapshots/backups.h"

#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/host.h"
#include "mhics/storage/rocksdb_backup.h"

namespace mhics {

v1::BackupInfo ReportBackup(const Backup& backup) {
  v1::BackupInfo info;
  info.set_id(backup.id);
  info.set_created_unix_ms(backup.created_unix_seconds * 1000);
  info.set_size_bytes(backup.bytes);
  return info;
}

absl::Status Backups::CheckFolder() const {
  if (!folder_.empty()) return absl::OkStatus();
  if (host_.cluster() != nullptr) {
    return absl::FailedPreconditionError("a cluster is backed up with PostgreSQL's own tools");
  }
  return absl::FailedPreconditionError(
      "the server has no folder for backups; start it with 'mhics serve --backup-dir DIR'");
}

absl::StatusOr<v1::BackupInfo> Backups::Create(const v1::CreateBackupRequest& request,
                                               const Proceed& proceed) {
  RETURN_IF_ERROR(CheckFolder());
  RETURN_IF_ERROR(host_.SaveAll());
  ASSIGN_OR_RETURN(const Backup backup,
                   store_.BackUp(folder_, request.keep() != 0 ? request.keep() : keep_, proceed));
  return ReportBackup(backup);
}

absl::StatusOr<v1::ListBackupsResponse> Backups::List(const v1::ListBackupsRequest& request) const {
  RETURN_IF_ERROR(CheckFolder());
  uint32_t first = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &first)) {
    return absl::InvalidArgumentError("the page token is not one that this server gave");
  }
  ASSIGN_OR_RETURN(const auto backups, ListBackups(folder_));
  v1::ListBackupsResponse page;
  for (const Backup& backup : backups) {
    if (backup.id < first) continue;
    if (page.backups_size() == PageSize(request.page_size())) {
      page.set_next_page_token(absl::StrCat(backup.id));
      break;
    }
    *page.add_backups() = ReportBackup(backup);
  }
  return page;
}

}  // namespace mhics
