#include "mhics/storage/rocksdb_store.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/options.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/storage/commit_counter.h"
#include "mhics/storage/private_folder.h"
#include "mhics/storage/rocksdb_internal.h"

namespace mhics {
namespace {

namespace fs = std::filesystem;
using internal::FolderLock;
using internal::ToStatus;

constexpr std::chrono::seconds kRecoveryPause(2);
constexpr uintmax_t kSpareBytes = uintmax_t{1} << 20;
// From this size on, a commit costs less as a file of its own than by way of the log.
constexpr size_t kLeastUnloggedBytes = size_t{1} << 20;
// Below this, collecting garbage all the time costs next to nothing.
constexpr uint64_t kSmallBlobBytes = uint64_t{32} << 20;
// Snapshots' entries have a column family to themselves, where compacting brains never moves them.
constexpr const char* kSnapshotFamily = "snapshots";
// Of a table file that Append is still writing.
constexpr const char* kUnfinishedExtension = ".incoming";

// Stands in for RocksDB's LOG file: a build with assertions aborts if writing that fills the disk.
class ErrorLogger final : public rocksdb::Logger {
 public:
  explicit ErrorLogger(std::function<void(const std::string&)> sink) : sink_(std::move(sink)) {}

  void Logv(const char* /*format*/, va_list /*arguments*/) override {}

  void Logv(rocksdb::InfoLogLevel level, const char* format, va_list arguments) override {
    if (!sink_ || (level != rocksdb::ERROR_LEVEL && level != rocksdb::FATAL_LEVEL)) return;
    std::array<char, 1024> line{};
    if (std::vsnprintf(line.data(), line.size(), format, arguments) > 0) sink_(line.data());
  }

 private:
  std::function<void(const std::string&)> sink_;
};

class TroubleListener final : public rocksdb::EventListener {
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

std::string FullKey(Table table, std::string_view key) {
  return std::string(1, static_cast<char>(table)).append(key);
}

// The least key above all that start with `prefix`, whose first byte, a table's, is below 0xff.
std::string PastPrefix(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  prefix.back() = static_cast<char>(static_cast<unsigned char>(prefix.back()) + 1);
  return prefix;
}

size_t BatchSizeBound(std::span<const Change> changes) {
  constexpr size_t kMostFramingBytes = 32;
  size_t bytes = 3 * kMostFramingBytes;  // The batch's header and its commit numbers.
  for (const Change& change : changes) {
    bytes += kMostFramingBytes + change.key.size() + (change.value ? change.value->size() : 0);
  }
  return bytes;
}

rocksdb::Status WriteTableFile(const std::string& file, Table table, std::span<const Row> rows) {
  rocksdb::Options options;
  options.db_host_id.clear();
  rocksdb::SstFileWriter writer({}, options);
  rocksdb::Status status = writer.Open(file);
  for (const Row& row : rows) {
    if (status.ok()) status = writer.Put(FullKey(table, row.key), row.value);
  }
  return status.ok() ? writer.Finish() : status;
}

void RemoveUnfinishedFiles(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == kUnfinishedExtension) fs::remove(file->path(), error);
  }
}

// Opening a store writes its logs out as tables. True if that cannot be told.
bool HasRoomForLog(const fs::path& folder) {
  std::error_code error;
  uintmax_t needed = kSpareBytes;
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == ".log") needed += file->file_size(error);
  }
  return error || fs::space(folder, error).available >= needed;
}

class RocksDbStore final : public Store {
 public:
  RocksDbStore(const fs::path& folder, rocksdb::Options options)
      : folder_(folder), folder_lock_(folder), commits_(folder), options_(std::move(options)) {
    options_.listeners.push_back(trouble_);
  }
  RocksDbStore(const RocksDbStore&) = delete;
  RocksDbStore& operator=(const RocksDbStore&) = delete;
  // RocksDB would leave the last commits in the log alone. They stay there if this fails.
  ~RocksDbStore() override {
    if (db_ != nullptr && open_status_.ok() && write_status_.ok()) {
      Flush(families_).PermitUncheckedError();
    }
    Close();
  }

  bool taken_by_another() const { return folder_lock_.taken_by_another(); }

  // If it cannot be opened for writing, it may still be open for reading.
  rocksdb::Status Open() {
    const std::unique_lock lock(db_mutex_);
    const bool again = std::exchange(opened_, true);
    // Opening for writing deletes the logs, so look for lost commits first.
    open_status_ = commits_.ReadAcknowledged() ? OpenChecked() : rocksdb::Status::OK();
    if (open_status_.ok()) open_status_ = OpenDatabase(/*writable=*/true);
    if (open_status_.ok()) open_status_ = commits_.Load(*db_);
    if (open_status_.ok()) open_status_ = commits_.Sync();
    options_.create_if_missing = false;
    if (!open_status_.ok() && again && db_ == nullptr) {
      OpenDatabase(/*writable=*/false).PermitUncheckedError();
    }
    compacting_ = true;
    collecting_ = true;
    return open_status_;
  }

  // For good: writes are refused from then on.
  rocksdb::Status OpenToRead(DamagedLog damaged_log) {
    read_only_ = true;
    open_status_ = rocksdb::Status::NotSupported("the store is open for reading only");
    if (damaged_log == DamagedLog::kRefuse) return OpenChecked();
    options_.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
    return OpenDatabase(/*writable=*/false);
  }

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) override {
    const std::shared_lock lock(db_mutex_);
    if (db_ == nullptr) return ToStatus(open_status_);
    std::string value;
    const rocksdb::Status status = db_->Get({}, Family(table), FullKey(table, key), &value);
    if (status.IsNotFound()) return std::nullopt;
    if (!status.ok()) return ToStatus(status);
    return value;
  }

  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix, std::string_view from,
                                        size_t limit) override {
    const std::string start = FullKey(table, std::max(prefix, from));
    const std::string end = PastPrefix(FullKey(table, prefix));
    std::vector<Row> rows;
    if (start >= end || limit == 0) return rows;
    const std::shared_lock lock(db_mutex_);
    if (db_ == nullptr) return ToStatus(open_status_);
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &bound;
    options.fill_cache = table != Table::kSnapshotEntries;
    const std::unique_ptr<rocksdb::Iterator> row(db_->NewIterator(options, Family(table)));
    for (row->Seek(start); row->Valid(); row->Next()) {
      rows.push_back({std::string(row->key().ToStringView().substr(1)), row->value().ToString()});
      if (rows.size() == limit) break;  // The next row may be damaged.
    }
    if (!row->status().ok()) return ToStatus(row->status());
    return rows;
  }

  absl::Status Commit(std::span<const Change> changes) override {
    const std::lock_guard lock(commit_mutex_);
    if (!write_status_.ok()) Recover();
    if (!open_status_.ok()) return ToStatus(Note(open_status_));
    if (trouble_->damaged() && compacting_) StopCompacting();
    if (compacting_) CollectGarbageIfDue();
    rocksdb::WriteBatch batch(BatchSizeBound(changes));
    bool one_family = true;
    for (const Change& change : changes) {
      const std::string key = FullKey(change.table, change.key);
      rocksdb::ColumnFamilyHandle* family = Family(change.table);
      const rocksdb::Status added =
          change.value ? batch.Put(family, key, *change.value) : batch.Delete(family, key);
      if (!added.ok()) return ToStatus(added);
      one_family &= family == families_.front();
    }
    // A flush of one family is as atomic and as lasting as a synced log, and writes the rows once
    // instead of twice. Its files need compaction to merge them.
    rocksdb::WriteOptions options;
    options.disableWAL = one_family && compacting_ && batch.GetDataSize() >= kLeastUnloggedBytes;
    options.sync = !options.disableWAL;
    rocksdb::Status status = commits_.Number(batch);
    if (status.ok()) status = db_->Write(options, &batch);
    if (status.ok() && options.disableWAL) status = Flush({families_.front()});
    if (status.ok()) status = commits_.Acknowledge();
    return ToStatus(Note(status));
  }

  // As a finished table file, the rows are written once and by this thread: they pass through no
  // log, memtable or compaction that saves of brains would have to share with them.
  absl::Status Append(Table table, std::span<const Row> rows) override {
    if (rows.empty()) return absl::OkStatus();
    if (read_only_) return ToStatus(open_status_);
    const std::string file = absl::StrCat(folder_, "/", ++appends_, kUnfinishedExtension);
    rocksdb::Status status = WriteTableFile(file, table, rows);
    if (!status.ok()) write_failing_ = true;
    if (status.ok()) status = Ingest(file, table);
    std::error_code ignored;
    fs::remove(file, ignored);
    return ToStatus(status);
  }

  absl::Status Erase(Table table, std::string_view prefix) override {
    if (table == Table::kSnapshotEntries) {
      // These rows are never rewritten, so dropping whole files uncovers no older ones.
      const std::string start = FullKey(table, prefix);
      const std::string end = PastPrefix(start);
      const rocksdb::Slice first(start);
      const rocksdb::Slice past(end);
      const std::shared_lock lock(db_mutex_);
      if (!open_status_.ok()) return ToStatus(open_status_);
      const rocksdb::Status status = rocksdb::DeleteFilesInRange(db_.get(), Family(table), &first,
                                                                 &past, /*include_end=*/false);
      if (!status.ok()) return ToStatus(status);
    }
    return Store::Erase(table, prefix);
  }

  absl::StatusOr<Backup> BackUp(const std::string& folder, uint32_t keep,
                                const Proceed& proceed) override {
    const std::shared_lock lock(db_mutex_);
    if (!open_status_.ok()) return ToStatus(open_status_);
    return internal::BackUpDatabase(*db_, folder, keep, proceed);
  }

  std::optional<uint64_t> FreeBytes() override {
    std::error_code error;
    const uint64_t available = fs::space(folder_, error).available;
    return error ? std::nullopt : std::optional(available);
  }

  StoreStats Stats() override {
    StoreStats stats = {.bytes = last_bytes_,
                        .write_stalls = trouble_->stalls(),
                        .write_failing = write_failing_,
                        .damaged = trouble_->damaged()};
    // Opening again can take long, and is just when somebody will want to see the metrics.
    const std::shared_lock lock(db_mutex_, std::try_to_lock);
    if (!lock.owns_lock() || db_ == nullptr) return stats;
    using Properties = rocksdb::DB::Properties;
    const auto read = [this](rocksdb::ColumnFamilyHandle* family, const std::string& property) {
      uint64_t value = 0;
      return db_->GetIntProperty(family, property, &value) ? value : 0;
    };
    stats.bytes = 0;
    for (rocksdb::ColumnFamilyHandle* family : families_) {
      // The memtables stand for the log, which holds the same rows.
      stats.bytes += read(family, Properties::kTotalSstFilesSize) +
                     read(family, Properties::kTotalBlobFileSize) +
                     read(family, Properties::kCurSizeAllMemTables);
    }
    last_bytes_ = stats.bytes;
    stats.write_stalled = read(families_.front(), Properties::kIsWriteStopped) != 0 ||
                          read(families_.front(), Properties::kActualDelayedWriteRate) != 0;
    return stats;
  }

 private:
  rocksdb::Status OpenDatabase(bool writable) {
    Close();
    const std::vector<rocksdb::ColumnFamilyDescriptor> families = {
        {rocksdb::kDefaultColumnFamilyName, options_}, {kSnapshotFamily, {}}};
    rocksdb::DB* db = nullptr;
    rocksdb::Status status =
        writable ? rocksdb::DB::Open(options_, folder_, families, &families_, &db)
                 : rocksdb::DB::OpenForReadOnly(options_, folder_, families, &families_, &db);
    db_.reset(db);
    return status;
  }

  // For reading. Fails if an acknowledged commit is lost, and leaves the recovery mode that worked.
  rocksdb::Status OpenChecked() {
    options_.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
    rocksdb::Status status = OpenDatabase(/*writable=*/false);
    if (status.IsCorruption() && commits_.ReadAcknowledged()) {
      // A power cut can leave zeroes or garbage in place of the last write. The count of commits
      // tells that from damage further up.
      options_.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
      status = OpenDatabase(/*writable=*/false);
    }
    return status.ok() ? commits_.Load(*db_) : status;
  }

  rocksdb::Status Flush(const std::vector<rocksdb::ColumnFamilyHandle*>& families) {
    rocksdb::FlushOptions options;
    options.allow_write_stall = true;  // Or it would wait for a compaction that may never succeed.
    return db_->Flush(options, families);
  }

  rocksdb::ColumnFamilyHandle* Family(Table table) const {
    return families_[table == Table::kSnapshotEntries ? 1 : 0];
  }

  void Close() {
    for (rocksdb::ColumnFamilyHandle* family : std::exchange(families_, {})) {
      db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
    }
    db_.reset();
  }

  rocksdb::Status Ingest(const std::string& file, Table table) {
    rocksdb::IngestExternalFileOptions options;
    options.move_files = true;
    options.write_global_seqno = false;
    const std::lock_guard lock(commit_mutex_);
    if (!write_status_.ok()) Recover();
    return Note(open_status_.ok() ? db_->IngestExternalFile(Family(table), {file}, options)
                                  : open_status_);
  }

  // The next four need commit_mutex_.
  const rocksdb::Status& Note(const rocksdb::Status& written) {
    write_failing_ = !written.ok();
    return write_status_ = written;
  }

  // Collecting moves the live brains out of the oldest blob files in every compaction. Mostly those
  // are the next to be saved anyway, after which their files go by themselves. It is needed only
  // once brains that have left play keep many files alive.
  void CollectGarbageIfDue() {
    uint64_t total = 0;
    uint64_t garbage = 0;
    db_->GetIntProperty(rocksdb::DB::Properties::kLiveBlobFileSize, &total);
    db_->GetIntProperty(rocksdb::DB::Properties::kLiveBlobFileGarbageSize, &garbage);
    const bool due = total < kSmallBlobBytes || garbage > total / (collecting_ ? 4 : 2);
    if (due != collecting_ &&
        db_->SetOptions({{"enable_blob_garbage_collection", due ? "true" : "false"}}).ok()) {
      collecting_ = due;
    }
  }

  // Compaction would fail for ever, and RocksDB holds writes back while it waits for one.
  void StopCompacting() {
    for (rocksdb::ColumnFamilyHandle* family : families_) {
      if (!db_->SetOptions(family, {{"disable_auto_compactions", "true"}}).ok()) return;
    }
    compacting_ = false;
    rocksdb::Error(
        options_.info_log,
        "a file of the store is damaged. Saving goes on, but no space is reclaimed; stop "
        "the server soon, and run 'mhics store salvage'");
  }

  // After a failed write RocksDB may refuse all others until it is opened again. That holds up
  // reads, and so is not tried too often, or while there is no room for what the log holds.
  void Recover() {
    if (read_only_ || (db_ != nullptr && !HasRoomForLog(folder_))) return;
    if (std::chrono::steady_clock::now() < next_recovery_) return;
    Open().PermitUncheckedError();
    next_recovery_ = std::chrono::steady_clock::now() + kRecoveryPause;
  }

  const std::string folder_;
  const FolderLock folder_lock_;

  std::atomic<uint64_t> appends_ = 0;
  std::atomic<uint64_t> last_bytes_ = 0;
  std::atomic<bool> write_failing_ = false;
  const std::shared_ptr<TroubleListener> trouble_ = std::make_shared<TroubleListener>();
  bool read_only_ = false;

  std::mutex commit_mutex_;
  internal::CommitCounter commits_;
  rocksdb::Status write_status_;
  bool compacting_ = true;
  bool collecting_ = true;
  std::chrono::steady_clock::time_point next_recovery_;

  // Once the store is in use these change under both mutexes, so either is enough to read them.
  std::shared_mutex db_mutex_;
  rocksdb::Options options_;
  bool opened_ = false;
  rocksdb::Status open_status_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

rocksdb::Options StoreOptions() {
  rocksdb::Options options;
  // The default drops everything after a damaged log record, silently. This accepts only the torn
  // last write of a crash.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  // Brains are large and rewritten whole, so compaction should move only their keys.
  options.enable_blob_files = true;
  options.min_blob_size = 1024;
  options.enable_blob_garbage_collection = true;
  options.write_buffer_size = size_t{16} << 20;
  options.create_missing_column_families = true;
  options.max_open_files = 512;
  options.stats_dump_period_sec = 0;
  // Table files would otherwise carry the machine's name wherever they are copied.
  options.db_host_id.clear();
  // Every new NPC is a look-up that finds nothing.
  rocksdb::BlockBasedTableOptions tables;
  tables.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  return options;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStore(
    const std::string& data_folder, const std::function<void(const std::string&)>& log_error) {
  RETURN_IF_ERROR(internal::CheckDataFolder(data_folder));
  const fs::path folder = internal::StoreFolder(data_folder);
  rocksdb::Options options = StoreOptions();
  options.info_log = std::make_shared<ErrorLogger>(log_error);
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
  RemoveUnfinishedFiles(folder);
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
  rocksdb::Options options = StoreOptions();
  options.info_log = std::make_shared<ErrorLogger>(nullptr);
  auto store = std::make_unique<RocksDbStore>(folder, std::move(options));
  if (store->taken_by_another()) return internal::InUse(data_folder);
  const rocksdb::Status status = store->OpenToRead(damaged_log);
  if (!status.ok()) return internal::OpenFailure(data_folder, status);
  return store;
}

}  // namespace mhics
