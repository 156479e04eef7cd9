// Keeps a Database open: checks it for lost commits, and reopens it after a failed write.

#include "mhics/storage/rocksdb_store.h"

#include <rocksdb/listener.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/commit_counter.h"
#include "mhics/storage/private_folder.h"
#include "mhics/storage/rocksdb_database.h"
#include "mhics/storage/store_folder.h"

namespace mhics {
namespace {

namespace fs = std::filesystem;
using internal::ToStatus;

constexpr std::chrono::seconds kReopenInterval(2);
constexpr uint64_t kLeastRemovals = 100;

class HealthListener final : public rocksdb::EventListener {
 public:
  // Left to itself, RocksDB would refuse every write for the sake of one damaged brain.
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (reason != rocksdb::BackgroundErrorReason::kCompaction || !error->IsCorruption()) return;
    damaged_ = true;
    *error = rocksdb::Status::OK();
  }

  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& info) override {
    if (info.condition.prev == rocksdb::WriteStallCondition::kNormal) ++stalls_;
  }

  uint64_t stalls() const { return stalls_; }
  bool damaged() const { return damaged_; }

 private:
  std::atomic<uint64_t> stalls_ = 0;
  std::atomic<bool> damaged_ = false;
};

class RocksDbStore final : public Store {
 public:
  RocksDbStore(const fs::path& folder, rocksdb::Options options)
      : folder_(folder), folder_lock_(folder), commits_(folder), options_(std::move(options)) {
    options_.listeners.push_back(health_);
  }
  // RocksDB would leave the last commits in the log alone. They stay there if this fails.
  ~RocksDbStore() override {
    if (db_ != nullptr && open_status_.ok() && !needs_reopen_)
      db_->FlushAll().PermitUncheckedError();
  }

  bool taken_by_another() const { return folder_lock_.taken_by_another(); }

  rocksdb::Status Open() {
    const MutexLock lock(commit_mutex_);
    return OpenToWrite(/*or_to_read=*/false);
  }

  // For good: writes are refused from then on.
  rocksdb::Status OpenToRead(DamagedLog damaged_log) {
    const MutexLock lock(commit_mutex_);
    read_only_ = true;
    db_mutex_.Lock();
    open_status_ = rocksdb::Status::NotSupported("the store is open for reading only");
    options_.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
    rocksdb::Status status =
        damaged_log == DamagedLog::kRefuse ? OpenChecked() : OpenDatabase(/*writable=*/false);
    db_mutex_.Unlock();
    return status;
  }

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) override {
    const ReaderLock lock(db_mutex_);
    return db_ != nullptr ? db_->Get(table, key) : ToStatus(open_status_);
  }

  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix, std::string_view from,
                                        size_t limit) override {
    const ReaderLock lock(db_mutex_);
    return db_ != nullptr ? db_->Scan(table, prefix, from, limit) : ToStatus(open_status_);
  }

  absl::Status Commit(std::span<const Change> changes) override {
    const MutexLock lock(commit_mutex_);
    ReopenIfNeeded();
    const ReaderLock db_lock(db_mutex_);
    if (!open_status_.ok()) return RecordWrite(open_status_);
    if (health_->damaged()) db_->StopCompacting();
    removals_ += std::ranges::count_if(changes, [](const Change& change) {
      return change.table == Table::kBrains && !change.value;
    });
    return RecordWrite(db_->Write(changes, commits_));
  }

  // As a finished table file, the rows are written once and by this thread: they pass through no
  // log, memtable or compaction that saves of brains would have to share with them.
  absl::Status Append(Table table, std::span<const Row> rows) override {
    if (rows.empty()) return absl::OkStatus();
    if (read_only_) return Commit({});  // Which says why it is refused.
    const std::string file = absl::StrCat(folder_, "/", ++appends_, internal::kUnfinishedExtension);
    absl::Status status = ToStatus(internal::WriteTableFile(file, table, rows));
    if (status.ok()) {
      const MutexLock lock(commit_mutex_);
      ReopenIfNeeded();
      const ReaderLock db_lock(db_mutex_);
      status = RecordWrite(open_status_.ok() ? db_->Ingest(file, table) : open_status_);
    } else {
      write_failing_ = true;
    }
    std::error_code ignored;
    fs::remove(file, ignored);
    return status;
  }

  absl::Status Erase(Table table, std::string_view prefix) override {
    if (table == Table::kSnapshotEntries) {
      // These rows are never rewritten, so dropping whole files uncovers no older ones.
      const ReaderLock lock(db_mutex_);
      RETURN_IF_ERROR(ToStatus(open_status_.ok() ? db_->DropFiles(table, prefix) : open_status_));
    }
    return Store::Erase(table, prefix);
  }

  absl::StatusOr<Backup> BackUp(const std::string& folder, uint32_t keep,
                                const Proceed& proceed) override {
    const ReaderLock lock(db_mutex_);
    return open_status_.ok() ? db_->BackUp(folder, keep, proceed) : ToStatus(open_status_);
  }

  // It rewrites the brains that are left, so it waits until a fifth have gone, and for a pause.
  void Reclaim(std::atomic<bool>& stop) override {
    const uint64_t removals = removals_;
    const bool paused = removals_at_last_call_.exchange(removals) == removals;
    if (removals < kLeastRemovals || write_failing_ || health_->damaged()) return;
    const ReaderLock lock(db_mutex_);
    if (!open_status_.ok() || removals < db_->EstimateRows() / (paused ? 8 : 1)) return;
    removals_ -= removals;
    db_->Compact(stop);
  }

  std::optional<uint64_t> FreeBytes() override {
    std::error_code error;
    const uint64_t available = fs::space(folder_, error).available;
    return error ? std::nullopt : std::optional(available);
  }

  StoreStats Stats() override {
    StoreStats stats = {.bytes = last_bytes_,
                        .write_stalls = health_->stalls(),
                        .write_failing = write_failing_,
                        .damaged = health_->damaged()};
    // Reopening can take long, and is just when somebody will want to see the metrics.
    if (!db_mutex_.ReaderTryLock()) return stats;
    if (db_ != nullptr) {
      last_bytes_ = stats.bytes = db_->Bytes();
      stats.write_stalled = db_->IsStalled();
    }
    db_mutex_.ReaderUnlock();
    return stats;
  }

 private:
  rocksdb::Status OpenToWrite(bool or_to_read) ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_) {
    db_mutex_.Lock();
    // Opening for writing deletes the logs, so look for lost commits first.
    rocksdb::Status status = commits_.ReadAcknowledged() ? OpenChecked() : rocksdb::Status::OK();
    if (status.ok()) status = OpenDatabase(/*writable=*/true);
    if (status.ok()) status = commits_.Load(db_->db());
    if (status.ok()) status = commits_.Sync();
    options_.create_if_missing = false;
    if (or_to_read && db_ == nullptr) OpenDatabase(/*writable=*/false).PermitUncheckedError();
    open_status_ = status;
    db_mutex_.Unlock();
    return status;
  }

  // For reading. Fails if an acknowledged commit is lost, and leaves the recovery mode that worked.
  rocksdb::Status OpenChecked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_, db_mutex_) {
    options_.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
    rocksdb::Status status = OpenDatabase(/*writable=*/false);
    if (status.IsCorruption() && commits_.ReadAcknowledged()) {
      // A power cut can leave zeroes or garbage in place of the last write. The count of commits
      // tells that from damage further up.
      options_.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
      status = OpenDatabase(/*writable=*/false);
    }
    return status.ok() ? commits_.Load(db_->db()) : status;
  }

  rocksdb::Status OpenDatabase(bool writable) ABSL_EXCLUSIVE_LOCKS_REQUIRED(db_mutex_) {
    db_.reset();
    rocksdb::Status status;
    db_ = internal::Database::Open(options_, folder_, writable, status);
    return status;
  }

  absl::Status RecordWrite(const rocksdb::Status& outcome)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_) {
    write_failing_ = needs_reopen_ = !outcome.ok();
    return ToStatus(outcome);
  }

  // After a failed write RocksDB may refuse all others until it is opened again. That holds up
  // reads, and so is not tried too often, or while there is no room for what the log holds.
  void ReopenIfNeeded() ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_) {
    if (!needs_reopen_ || read_only_ || std::chrono::steady_clock::now() < next_reopen_) return;
    if (const ReaderLock lock(db_mutex_); db_ != nullptr && !internal::HasRoomForLog(folder_))
      return;
    OpenToWrite(/*or_to_read=*/true).PermitUncheckedError();
    next_reopen_ = std::chrono::steady_clock::now() + kReopenInterval;
  }

  const std::string folder_;
  const internal::FolderLock folder_lock_;

  std::atomic<uint64_t> appends_ = 0;
  std::atomic<uint64_t> last_bytes_ = 0;
  std::atomic<uint64_t> removals_ = 0;  // Of brains, since space was last reclaimed.
  std::atomic<uint64_t> removals_at_last_call_ = 0;
  std::atomic<bool> write_failing_ = false;
  const std::shared_ptr<HealthListener> health_ = std::make_shared<HealthListener>();
  bool read_only_ = false;  // Set before the store is in use.

  Mutex commit_mutex_;
  internal::CommitCounter commits_ ABSL_GUARDED_BY(commit_mutex_);
  bool needs_reopen_ ABSL_GUARDED_BY(commit_mutex_) = false;
  std::chrono::steady_clock::time_point next_reopen_ ABSL_GUARDED_BY(commit_mutex_);

  // Shared to use the database, and exclusive to open it.
  SharedMutex db_mutex_ ABSL_ACQUIRED_AFTER(commit_mutex_);
  rocksdb::Options options_ ABSL_GUARDED_BY(db_mutex_);
  rocksdb::Status open_status_ ABSL_GUARDED_BY(db_mutex_);  // OK if it is open for writing.
  std::unique_ptr<internal::Database> db_ ABSL_GUARDED_BY(db_mutex_);
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStore(
    const std::string& data_folder, const std::function<void(const std::string&)>& log_error) {
  RETURN_IF_ERROR(internal::CheckDataFolder(data_folder));
  const fs::path folder = internal::StoreFolder(data_folder);
  rocksdb::Options options = internal::DatabaseOptions(log_error);
  std::error_code error = CreatePrivateFolder(folder);
  RestrictToOwner(data_folder, log_error);
  // Given data without its CURRENT file, RocksDB would start afresh and delete the data.
  if (!error) options.create_if_missing = !internal::HoldsData(folder, error);
  if (error) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot use ", data_folder, " as the data folder: ", error.message()));
  }
  auto store = std::make_unique<RocksDbStore>(folder, std::move(options));
  if (store->taken_by_another()) return internal::InUse(data_folder);
  const rocksdb::Status status = store->Open();
  if (!status.ok()) return internal::OpenFailure(data_folder, status);
  internal::RemoveUnfinishedFiles(folder);
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStoreToRead(const std::string& data_folder,
                                                              DamagedLog damaged_log) {
  const fs::path folder = internal::StoreFolder(data_folder);
  std::error_code error;
  if (data_folder.empty() || !internal::HoldsData(folder, error)) {
    return absl::NotFoundError(
        absl::StrCat("there is no store in ", data_folder, error ? ": " + error.message() : ""));
  }
  auto store = std::make_unique<RocksDbStore>(folder, internal::DatabaseOptions(nullptr));
  if (store->taken_by_another()) return internal::InUse(data_folder);
  const rocksdb::Status status = store->OpenToRead(damaged_log);
  if (!status.ok()) return internal::OpenFailure(data_folder, status);
  return store;
}

}  // namespace mhics
