#include "mhics/storage/rocksdb_database.h"

#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <type_traits>
#include <utility>

#include "mhics/storage/bytes.h"

namespace mhics::internal {
namespace {

using Properties = rocksdb::DB::Properties;

constexpr rlim_t kMaxOpenFiles = 512;
// From this size on, a commit costs less as a file of its own than by way of the log.
constexpr size_t kMinUnloggedBytes = size_t{256} << 10;
// Below this, collecting garbage all the time costs next to nothing.
constexpr uint64_t kSmallBlobBytes = uint64_t{32} << 20;
// Snapshots' entries have a column family to themselves, where compacting brains never moves them.
constexpr const char* kSnapshotFamily = "snapshots";
// Deltas have one too, as even small ones are better off in blob files.
constexpr const char* kDeltaFamily = "deltas";
enum FamilyNumber : size_t { kMain, kSnapshots, kDeltas };

// No out-parameter of DB::Open is in every RocksDB: it takes a DB** or a unique_ptr<DB>*.
template <typename Db>
concept OpensUniquePtr =
    requires(std::unique_ptr<Db>* db) { Db::Open(rocksdb::Options(), "", db); };
using OpenedDb =
    std::conditional_t<OpensUniquePtr<rocksdb::DB>, std::unique_ptr<rocksdb::DB>, rocksdb::DB*>;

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

std::shared_ptr<rocksdb::TableFactory> TableFactory(const rocksdb::FilterPolicy* filter = nullptr) {
  rocksdb::BlockBasedTableOptions tables;
  tables.filter_policy.reset(filter);
  tables.block_size = size_t{48} << 10;  // Young brains are much alike, and compress together.
  tables.format_version = 5;  // RocksDB 7 takes the default of a newer one for corruption.
  return std::shared_ptr<rocksdb::TableFactory>(rocksdb::NewBlockBasedTableFactory(tables));
}

std::string FullKey(Table table, std::string_view key) {
  return std::string(1, static_cast<char>(table)).append(key);
}

// There always is one, as a table's letter is below 0xff.
std::string PastPrefix(Table table, std::string_view prefix) {
  return *PrefixSuccessor(FullKey(table, prefix));
}

size_t BatchSizeBound(std::span<const Change> changes) {
  constexpr size_t kMaxFramingBytes = 32;
  size_t bytes = 3 * kMaxFramingBytes;  // The batch's header and its commit numbers.
  for (const Change& change : changes) {
    bytes += kMaxFramingBytes + change.key.size() + (change.value ? change.value->size() : 0);
  }
  return bytes;
}

}  // namespace

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return status.IsCorruption() ? absl::DataLossError(status.ToString())
                               : absl::UnavailableError(status.ToString());
}

rocksdb::Options DatabaseOptions(std::function<void(const std::string&)> log_error) {
  rocksdb::Options options;
  options.info_log = std::make_shared<ErrorLogger>(std::move(log_error));
  // The default drops everything after a damaged log record, silently. This accepts only the torn
  // last write of a crash.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  // Each commit has keys from all over, so leveled compaction would keep rewriting a whole level.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.compaction_options_universal.max_size_amplification_percent = 100;
  options.compaction_options_universal.size_ratio = 20;
  options.level0_file_num_compaction_trigger = 10;
  options.level0_slowdown_writes_trigger = 40;
  options.level0_stop_writes_trigger = 60;
  options.compression = rocksdb::kZSTD;
  options.atomic_flush = true;
  // Grown brains are large, so compaction should move only their keys.
  options.enable_blob_files = true;
  options.min_blob_size = size_t{6} << 10;
  options.enable_blob_garbage_collection = true;
  options.write_buffer_size = size_t{8} << 20;
  options.create_missing_column_families = true;
  // The other half is for the server's connections; see DescriptorBudget.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  options.max_open_files = static_cast<int>(std::min(kMaxOpenFiles, descriptors.rlim_cur / 2));
  options.stats_dump_period_sec = 0;
  // Table files would otherwise carry the machine's name wherever they are copied.
  options.db_host_id.clear();
  // Every new NPC is a look-up that finds nothing.
  options.table_factory = TableFactory(rocksdb::NewBloomFilterPolicy(10));
  return options;
}

rocksdb::Status WriteTableFile(const std::string& file, Table table, std::span<const Row> rows) {
  rocksdb::Options options;
  options.db_host_id.clear();
  options.table_factory = TableFactory();
  rocksdb::SstFileWriter writer({}, options);
  rocksdb::Status status = writer.Open(file);
  for (const Row& row : rows) {
    if (status.ok()) status = writer.Put(FullKey(table, row.key), row.value);
  }
  return status.ok() ? writer.Finish() : status;
}

std::unique_ptr<Database> Database::Open(const rocksdb::Options& options, const std::string& folder,
                                         bool writable, rocksdb::Status& status) {
  rocksdb::ColumnFamilyOptions snapshots;
  snapshots.table_factory = TableFactory();
  rocksdb::ColumnFamilyOptions deltas = options;
  deltas.table_factory = TableFactory();
  deltas.compression = rocksdb::kNoCompression;
  deltas.min_blob_size = 128;
  deltas.blob_compression_type = rocksdb::kLZ4Compression;
  std::vector<rocksdb::ColumnFamilyDescriptor> families = {
      {rocksdb::kDefaultColumnFamilyName, options},
      {kSnapshotFamily, snapshots},
      {kDeltaFamily, deltas}};
  // A store of format 1 gets the last when it is first opened for writing.
  if (std::vector<std::string> names;
      !writable && rocksdb::DB::ListColumnFamilies(options, folder, &names).ok() &&
      std::ranges::count(names, kDeltaFamily) == 0) {
    families.pop_back();
  }
  std::unique_ptr<Database> database(new Database);
  OpenedDb db = nullptr;
  status = writable
               ? rocksdb::DB::Open(options, folder, families, &database->families_, &db)
               : rocksdb::DB::OpenForReadOnly(options, folder, families, &database->families_, &db);
  database->db_ = std::unique_ptr<rocksdb::DB>(std::exchange(db, nullptr));
  return status.ok() ? std::move(database) : nullptr;
}

Database::~Database() {
  for (rocksdb::ColumnFamilyHandle* family : families_) {
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
}

absl::StatusOr<std::optional<std::string>> Database::Get(Table table, std::string_view key) {
  std::string value;
  const rocksdb::Status status = db_->Get({}, Family(table), FullKey(table, key), &value);
  if (status.IsNotFound()) return std::nullopt;
  if (!status.ok()) return ToStatus(status);
  return value;
}

absl::StatusOr<std::vector<Row>> Database::Scan(Table table, std::string_view prefix,
                                                std::string_view from, size_t limit) {
  const std::string start = FullKey(table, std::max(prefix, from));
  const std::string end = PastPrefix(table, prefix);
  std::vector<Row> rows;
  if (start >= end || limit == 0) return rows;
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

rocksdb::Status Database::Write(std::span<const Change> changes, CommitCounter& commits) {
  for (const size_t family : {kMain, kDeltas}) {
    if (compacting_) CollectGarbageIfDue(family);
  }
  rocksdb::WriteBatch batch(BatchSizeBound(changes));
  bool only_brains = true;
  for (const Change& change : changes) {
    const std::string key = FullKey(change.table, change.key);
    rocksdb::ColumnFamilyHandle* family = Family(change.table);
    rocksdb::Status added =
        change.value ? batch.Put(family, key, *change.value) : batch.Delete(family, key);
    if (!added.ok()) return added;
    only_brains &= family != families_[kSnapshots];
  }
  // A flush is as atomic and as durable as a synced log, and writes the rows once
  // instead of twice. Its files need compaction to merge them.
  rocksdb::WriteOptions options;
  options.disableWAL = only_brains && compacting_ && batch.GetDataSize() >= kMinUnloggedBytes;
  options.sync = !options.disableWAL;
  rocksdb::Status status = commits.Number(batch);
  if (status.ok()) status = db_->Write(options, &batch);
  if (status.ok() && options.disableWAL) status = Flush({families_[kMain], families_[kDeltas]});
  return status.ok() ? commits.Acknowledge() : status;
}

rocksdb::Status Database::Ingest(const std::string& file, Table table) {
  rocksdb::IngestExternalFileOptions options;
  options.move_files = true;
  options.write_global_seqno = false;
  return db_->IngestExternalFile(Family(table), {file}, options);
}

rocksdb::Status Database::DropFiles(Table table, std::string_view prefix) {
  const std::string start = FullKey(table, prefix);
  const std::string end = PastPrefix(table, prefix);
  const rocksdb::Slice first(start);
  const rocksdb::Slice past(end);
  return rocksdb::DeleteFilesInRange(db_.get(), Family(table), &first, &past,
                                     /*include_end=*/false);
}

void Database::StopCompacting() {
  if (!compacting_) return;
  for (rocksdb::ColumnFamilyHandle* family : families_) {
    if (!db_->SetOptions(family, {{"disable_auto_compactions", "true"}}).ok()) return;
  }
  compacting_ = false;
  rocksdb::Error(db_->GetDBOptions().info_log,
                 "a file of the store is damaged. Saving goes on, but no space is reclaimed; stop "
                 "the server soon, and run 'mhics store salvage'");
}

uint64_t Database::Bytes() {
  uint64_t bytes = 0;
  for (size_t family = 0; family < families_.size(); ++family) {
    // The memtables stand for the log, which holds the same rows.
    bytes += Property(Properties::kTotalSstFilesSize, family) +
             Property(Properties::kTotalBlobFileSize, family) +
             Property(Properties::kCurSizeAllMemTables, family);
  }
  return bytes;
}

bool Database::IsStalled() {
  return Property(Properties::kIsWriteStopped) != 0 ||
         Property(Properties::kActualDelayedWriteRate) != 0;
}

rocksdb::Status Database::Flush(const std::vector<rocksdb::ColumnFamilyHandle*>& families) {
  rocksdb::FlushOptions options;
  options.allow_write_stall = true;  // Or it would wait for a compaction that may never succeed.
  return db_->Flush(options, families);
}

rocksdb::ColumnFamilyHandle* Database::Family(Table table) const {
  if (table == Table::kDeltas && families_.size() > kDeltas) return families_[kDeltas];
  return families_[table == Table::kSnapshotEntries ? kSnapshots : kMain];
}

uint64_t Database::Property(const std::string& name, size_t family) {
  uint64_t value = 0;
  return db_->GetIntProperty(families_[family], name, &value) ? value : 0;
}

// Collecting moves the live brains out of the oldest blob files in every compaction. Mostly those
// are the next to be saved anyway, after which their files go by themselves. It is needed only
// once brains that have left play keep many files alive.
void Database::CollectGarbageIfDue(size_t family) {
  const uint64_t total = Property(Properties::kLiveBlobFileSize, family);
  const uint64_t garbage = Property(Properties::kLiveBlobFileGarbageSize, family);
  bool& collecting = collecting_[family];
  const bool due = total < kSmallBlobBytes || garbage > total / (collecting ? 4 : 2);
  if (due != collecting && db_->SetOptions(families_[family], {{"enable_blob_garbage_collection",
                                                                due ? "true" : "false"}})
                               .ok()) {
    collecting = due;
  }
}

void Database::Compact(std::atomic<bool>& stop) {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.allow_write_stall = true;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.blob_garbage_collection_policy = rocksdb::BlobGarbageCollectionPolicy::kForce;
  options.blob_garbage_collection_age_cutoff = 1;
  options.canceled = &stop;
  if (!FlushAll().ok()) return;
  for (const size_t family : {kMain, kDeltas}) {
    db_->CompactRange(options, families_[family], nullptr, nullptr).PermitUncheckedError();
  }
}

uint64_t Database::EstimateRows() { return Property(Properties::kEstimateNumKeys, kMain); }

}  // namespace mhics::internal
