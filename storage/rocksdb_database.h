// How tables, rows and options map onto RocksDB.

#ifndef MHICS_STORAGE_ROCKSDB_DATABASE_H_
#define MHICS_STORAGE_ROCKSDB_DATABASE_H_

#include <rocksdb/db.h>

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mhics/storage/commit_counter.h"
#include "mhics/storage/store.h"

namespace mhics::internal {

absl::Status ToStatus(const rocksdb::Status& status);

// `log_error` may be null.
rocksdb::Options DatabaseOptions(std::function<void(const std::string&)> log_error);

// For Database::Ingest.
rocksdb::Status WriteTableFile(const std::string& file, Table table, std::span<const Row> rows);

// One opening of a RocksDB database. One thread at a time may call Write and StopCompacting, and
// any the rest. Methods that are named as in Store do the same.
class Database {
 public:
  // Null on failure.
  static std::unique_ptr<Database> Open(const rocksdb::Options& options, const std::string& folder,
                                        bool writable, rocksdb::Status& status);
  ~Database();

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key);
  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix, std::string_view from,
                                        size_t limit);
  absl::StatusOr<Backup> BackUp(const std::string& folder, uint32_t keep, const Proceed& proceed);

  // Makes the changes the next commit of `commits`, and returns after fsync.
  rocksdb::Status Write(std::span<const Change> changes, CommitCounter& commits);
  // Moves a table file into the database.
  rocksdb::Status Ingest(const std::string& file, Table table);
  // Deletes the table files whose keys all start with `prefix`.
  rocksdb::Status DropFiles(Table table, std::string_view prefix);
  rocksdb::Status FlushAll() { return Flush(families_); }
  // For a damaged file: compaction would fail for ever, and RocksDB stalls writes to wait for it.
  void StopCompacting();

  // Rewrites all brains without what has been deleted or overwritten, unless `stop` is set first.
  void Compact(std::atomic<bool>& stop);

  // Two for each brain, and a few more.
  uint64_t EstimateRows();
  uint64_t Bytes();
  bool IsStalled();
  rocksdb::DB& db() { return *db_; }

 private:
  Database() = default;

  rocksdb::ColumnFamilyHandle* Family(Table table) const;
  rocksdb::Status Flush(const std::vector<rocksdb::ColumnFamilyHandle*>& families);
  uint64_t Property(const std::string& name, size_t family = 0);
  void CollectGarbageIfDue(size_t family);

  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
  bool compacting_ = true;
  std::array<bool, 3> collecting_ = {true, true, true};  // By family.
};

}  // namespace mhics::internal

#endif  // MHICS_STORAGE_ROCKSDB_DATABASE_H_
