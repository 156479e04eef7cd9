#include "mhics/storage/rocksdb_backup.h"

#include <fcntl.h>
#include <rocksdb/utilities/backup_engine.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/private_folder.h"
#include "mhics/storage/rocksdb_database.h"
#include "mhics/storage/store_folder.h"

namespace mhics {
namespace {

namespace fs = std::filesystem;

absl::Status Failure(const std::string& what, const rocksdb::Status& status) {
  return {internal::ToStatus(status).code(), absl::StrCat(what, ": ", status.ToString())};
}

absl::Status Failure(const std::string& what, const std::error_code& error) {
  return absl::FailedPreconditionError(absl::StrCat(what, ": ", error.message()));
}

Backup Summarize(const rocksdb::BackupInfo& info) {
  return {info.backup_id, info.timestamp, info.size};
}

// Null if nothing was ever backed up there.
absl::StatusOr<std::unique_ptr<rocksdb::BackupEngineReadOnly>> OpenToRead(
    const std::string& folder) {
  std::error_code error;
  const bool used = fs::exists(fs::path(folder) / "meta", error);
  if (error) return Failure("cannot read the backups in " + folder, error);
  if (!used) return nullptr;
  rocksdb::BackupEngineReadOnly* engine = nullptr;
  const rocksdb::Status status = rocksdb::BackupEngineReadOnly::Open(
      rocksdb::BackupEngineOptions(folder), rocksdb::Env::Default(), &engine);
  if (!status.ok()) return Failure("cannot read the backups in " + folder, status);
  return std::unique_ptr<rocksdb::BackupEngineReadOnly>(engine);
}

// A damaged newest backup is an error, since quietly taking an older one would lose data.
absl::StatusOr<Backup> Choose(const rocksdb::BackupEngineReadOnly* engine,
                              const RestoreBackupOptions& options) {
  std::vector<rocksdb::BackupInfo> intact;
  std::vector<rocksdb::BackupID> damaged;
  if (engine != nullptr) {
    engine->GetBackupInfo(&intact);
    engine->GetCorruptedBackups(&damaged);
  }
  const uint32_t id = options.id.value_or(
      std::max(intact.empty() ? 0 : intact.back().backup_id, damaged.empty() ? 0 : damaged.back()));
  for (const rocksdb::BackupInfo& info : intact) {
    if (info.backup_id == id) return Summarize(info);
  }
  if (std::ranges::count(damaged, id) > 0) {
    return absl::DataLossError(absl::StrCat("backup ", id, " is damaged; pick another with --id"));
  }
  return absl::NotFoundError(absl::StrCat("there is no backup ",
                                          options.id ? absl::StrCat(id, " ") : "", "in ",
                                          options.backup_folder));
}

fs::path UnusedName(const fs::path& data_folder) {
  std::error_code ignored;
  for (int number = 1;; ++number) {
    fs::path name = data_folder / absl::StrCat("store-replaced-", number);
    if (!fs::exists(name, ignored)) return name;
  }
}

// Swaps in one step where the file system can, so that a crash never leaves the folder storeless.
void PutInPlace(const fs::path& staged, const fs::path& store, const fs::path& aside,
                std::error_code& error) {
  if (aside.empty()) return fs::rename(staged, store, error);
  fs::rename(staged, aside, error);
  if (error || renameat2(AT_FDCWD, aside.c_str(), AT_FDCWD, store.c_str(), RENAME_EXCHANGE) == 0) {
    return;
  }
  fs::rename(aside, staged, error);
  if (!error) fs::rename(store, aside, error);
  if (!error) fs::rename(staged, store, error);
}

uint64_t LiveBytes(rocksdb::DB& db) {
  uint64_t total = 1;
  for (const std::string& property :
       {rocksdb::DB::Properties::kLiveSstFilesSize, rocksdb::DB::Properties::kLiveBlobFileSize}) {
    uint64_t bytes = 0;
    if (db.GetAggregatedIntProperty(property, &bytes)) total += bytes;
  }
  return total;
}

}  // namespace

absl::StatusOr<Backup> internal::Database::BackUp(const std::string& folder, uint32_t keep,
                                                  const Proceed& proceed) {
  const std::string what = "cannot back up to " + folder;
  if (const std::error_code error = CreatePrivateFolder(folder)) return Failure(what, error);
  const FolderLock lock(folder);
  if (lock.taken_by_another()) {
    return absl::FailedPreconditionError(what + ": another backup or restore is using it");
  }
  const rocksdb::BackupEngineOptions engine_options(folder);
  rocksdb::BackupEngine* opened = nullptr;
  rocksdb::Status status = rocksdb::BackupEngine::Open(engine_options, db_->GetEnv(), &opened);
  if (!status.ok()) return Failure(what, status);
  const std::unique_ptr<rocksdb::BackupEngine> engine(opened);
  RestrictToOwner(folder, nullptr);  // The engine has made its folders, and copied nothing yet.

  rocksdb::CreateBackupOptions options;
  options.flush_before_backup = true;
  options.decrease_background_thread_cpu_priority = true;
  options.background_thread_cpu_priority = rocksdb::CpuPriority::kLow;
  const auto total = static_cast<double>(LiveBytes(*db_));
  double copied = 0;
  bool cancelled = false;
  options.progress_callback = [&] {
    copied += static_cast<double>(engine_options.callback_trigger_interval_size);
    cancelled = cancelled || !proceed(std::min(copied / total, 1.0));
    if (cancelled) engine->StopBackup();
  };
  rocksdb::BackupID id = 0;
  status = engine->CreateNewBackup(options, db_.get(), &id);
  if (!status.ok() && cancelled) return absl::CancelledError("the backup was cancelled");
  rocksdb::BackupInfo info;
  if (status.ok()) status = engine->GetBackupInfo(id, &info);
  if (!status.ok()) return Failure(what, status);
  if (keep > 0) status = engine->PurgeOldBackups(keep);
  if (!status.ok()) {
    return Failure(absl::StrCat("backup ", id, " was made, but older ones remain"), status);
  }
  return Summarize(info);
}

absl::StatusOr<std::vector<Backup>> ListBackups(const std::string& folder) {
  ASSIGN_OR_RETURN(const auto engine, OpenToRead(folder));
  std::vector<rocksdb::BackupInfo> infos;
  if (engine != nullptr) engine->GetBackupInfo(&infos);
  std::vector<Backup> backups(infos.size());
  std::transform(infos.begin(), infos.end(), backups.begin(), Summarize);
  return backups;
}

absl::StatusOr<RestoredBackup> RestoreBackup(const RestoreBackupOptions& options) {
  if (options.data_folder.empty() || options.backup_folder.empty()) {
    return absl::InvalidArgumentError("a folder's name is empty");
  }
  const internal::FolderLock backups_lock(options.backup_folder);
  if (backups_lock.taken_by_another()) {
    return absl::FailedPreconditionError("another backup or restore is using " +
                                         options.backup_folder + "; try again when it is done");
  }
  ASSIGN_OR_RETURN(const auto engine, OpenToRead(options.backup_folder));
  ASSIGN_OR_RETURN(const Backup backup, Choose(engine.get(), options));

  const std::string what = absl::StrCat("cannot restore backup ", backup.id);
  const fs::path store = internal::StoreFolder(options.data_folder);
  std::error_code error = CreatePrivateFolder(store);
  RestrictToOwner(options.data_folder, nullptr);
  const bool occupied = !error && !fs::is_empty(store, error);
  if (error) return Failure(what + " into " + options.data_folder, error);
  const internal::FolderLock store_lock(store);
  if (store_lock.taken_by_another()) return internal::InUse(options.data_folder);
  if (occupied && !options.replace) {
    return absl::AlreadyExistsError(absl::StrCat(
        options.data_folder,
        " already has a store; use another folder, or give --replace to set that store aside"));
  }

  // RocksDB checks each file against its checksum as it copies.
  const fs::path staged = store.parent_path() / "store-restoring";
  fs::remove_all(staged, error);
  error = CreatePrivateFolder(staged);
  if (error) return Failure(what + " into " + options.data_folder, error);
  const rocksdb::Status status = engine->RestoreDBFromBackup(backup.id, staged, staged);
  if (!status.ok()) {
    fs::remove_all(staged, error);
    return Failure(what + ", and nothing was changed", status);
  }
  const fs::path aside = occupied ? UnusedName(options.data_folder) : fs::path();
  PutInPlace(staged, store, aside, error);
  if (error) return Failure(what, error);
  std::unique_ptr<rocksdb::Directory> parent;
  rocksdb::Status synced = rocksdb::Env::Default()->NewDirectory(options.data_folder, &parent);
  if (synced.ok()) synced = parent->Fsync();
  if (!synced.ok()) return Failure("the restored store may not be on disk", synced);
  return RestoredBackup{backup, aside};
}

}  // namespace mhics
