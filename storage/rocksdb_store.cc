#include "mhics/storage/rocksdb_store.h"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/options.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kRecoveryPause(2);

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

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return status.IsCorruption() ? absl::DataLossError(status.ToString())
                               : absl::UnavailableError(status.ToString());
}

std::string FullKey(Table table, std::string_view key) {
  return std::string(1, static_cast<char>(table)).append(key);
}

// The least key above all that start with `prefix`, whose first byte, a table's, is below 0xff.
std::string PastPrefix(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  prefix.back() = static_cast<char>(static_cast<unsigned char>(prefix.back()) + 1);
  return prefix;
}

// Keeps other servers out of a folder, also while its database is closed to be opened again.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
        taken_by_another_(flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {}
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

  bool taken_by_another() const { return taken_by_another_; }

 private:
  const int descriptor_;
  const bool taken_by_another_;
};

class RocksDbStore final : public Store {
 public:
  RocksDbStore(const fs::path& folder, rocksdb::Options options)
      : folder_(folder), folder_lock_(folder), options_(std::move(options)) {}

  bool taken_by_another() const { return folder_lock_.taken_by_another(); }

  // If it cannot be opened for writing, it may still be open for reading.
  rocksdb::Status Open() {
    const std::unique_lock lock(db_mutex_);
    const bool again = std::exchange(opened_, true);
    db_.reset();
    rocksdb::DB* db = nullptr;
    open_status_ = rocksdb::DB::Open(options_, folder_, &db);
    options_.create_if_missing = false;
    if (!open_status_.ok() && again) {
      rocksdb::DB::OpenForReadOnly(options_, folder_, &db).PermitUncheckedError();
    }
    db_.reset(db);
    return open_status_;
  }

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) override {
    const std::shared_lock lock(db_mutex_);
    if (db_ == nullptr) return ToStatus(open_status_);
    std::string value;
    const rocksdb::Status status = db_->Get({}, FullKey(table, key), &value);
    if (status.IsNotFound()) return std::nullopt;
    if (!status.ok()) return ToStatus(status);
    return value;
  }

  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix, std::string_view from,
                                        size_t limit) override {
    const std::string start = FullKey(table, std::max(prefix, from));
    const std::string end = PastPrefix(FullKey(table, prefix));
    std::vector<Row> rows;
    if (start >= end) return rows;
    const std::shared_lock lock(db_mutex_);
    if (db_ == nullptr) return ToStatus(open_status_);
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &bound;
    const std::unique_ptr<rocksdb::Iterator> row(db_->NewIterator(options));
    for (row->Seek(start); row->Valid() && rows.size() < limit; row->Next()) {
      rows.push_back({std::string(row->key().ToStringView().substr(1)), row->value().ToString()});
    }
    if (!row->status().ok()) return ToStatus(row->status());
    return rows;
  }

  absl::Status Commit(std::span<const Change> changes) override {
    rocksdb::WriteBatch batch;
    for (const Change& change : changes) {
      const std::string key = FullKey(change.table, change.key);
      const rocksdb::Status added =
          change.value ? batch.Put(key, *change.value) : batch.Delete(key);
      if (!added.ok()) return ToStatus(added);
    }
    const std::lock_guard lock(commit_mutex_);
    if (!write_status_.ok()) Recover();
    rocksdb::WriteOptions options;
    options.sync = true;
    write_status_ = open_status_.ok() ? db_->Write(options, &batch) : open_status_;
    return ToStatus(write_status_);
  }

 private:
  // After a failed write RocksDB refuses all others. It gets over a full disk by itself, and over
  // other faults only by being opened again, which holds up reads and so is not tried too often.
  void Recover() {
    if (open_status_.ok() && write_status_.IsNoSpace()) return;
    if (std::chrono::steady_clock::now() < next_recovery_) return;
    Open().PermitUncheckedError();
    next_recovery_ = std::chrono::steady_clock::now() + kRecoveryPause;
  }

  const std::string folder_;
  const FolderLock folder_lock_;

  std::mutex commit_mutex_;
  rocksdb::Status write_status_;
  std::chrono::steady_clock::time_point next_recovery_;

  // Once the store is in use these change under both mutexes, so either is enough to read them.
  std::shared_mutex db_mutex_;
  rocksdb::Options options_;
  bool opened_ = false;
  rocksdb::Status open_status_;
  std::unique_ptr<rocksdb::DB> db_;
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
  options.write_buffer_size = size_t{32} << 20;
  options.max_open_files = 512;
  options.stats_dump_period_sec = 0;
  // Every new NPC is a look-up that finds nothing.
  rocksdb::BlockBasedTableOptions tables;
  tables.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  return options;
}

bool HoldsData(const fs::path& folder, std::error_code& error) {
  for (fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const fs::path extension = file->path().extension();
    if (extension == ".sst" || extension == ".blob" || extension == ".log") return true;
  }
  return false;
}

absl::Status OpenFailure(const std::string& data_folder, const rocksdb::Status& status) {
  const std::string cause = status.ToString();
  if (status.IsCorruption() || status.IsInvalidArgument()) {
    return absl::DataLossError(absl::StrCat("the store in ", data_folder, " is damaged (", cause,
                                            "); put a backup in its place, or use another folder"));
  }
  return absl::UnavailableError(
      absl::StrCat("cannot open the store in ", data_folder, ": ", cause));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenRocksDbStore(
    const std::string& data_folder, std::function<void(const std::string&)> log_error) {
  if (data_folder.empty()) return absl::InvalidArgumentError("the data folder's name is empty");
  const fs::path folder = fs::path(data_folder) / "store";
  rocksdb::Options options = StoreOptions();
  options.info_log = std::make_shared<ErrorLogger>(std::move(log_error));
  std::error_code error;
  fs::create_directories(folder, error);
  // Given data without its CURRENT file, RocksDB would start afresh and delete the data.
  if (!error) options.create_if_missing = !HoldsData(folder, error);
  if (error) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot use ", data_folder, " as the data folder: ", error.message()));
  }
  auto store = std::make_unique<RocksDbStore>(folder, std::move(options));
  if (store->taken_by_another()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the data folder ", data_folder,
                     " is in use by another mhics server; stop that one, or use another folder"));
  }
  const rocksdb::Status status = store->Open();
  if (!status.ok()) return OpenFailure(data_folder, status);
  return store;
}

}  // namespace mhics
