#ifndef MHICS_STORAGE_COMMIT_COUNTER_H_
#define MHICS_STORAGE_COMMIT_COUNTER_H_

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace mhics::internal {

// Notices lost commits, which RocksDB does not: it takes a write-ahead log that is missing or cut
// short for one that ends there. Each commit stores its number and deletes the one before, so a
// gap leaves two numbers behind. A file beside the log has the last acknowledged number, so a lost
// tail shows too. For one thread at a time.
class CommitCounter {
 public:
  static constexpr const char* kFileName = "ACKNOWLEDGED";

  explicit CommitCounter(const std::filesystem::path& folder) : file_(folder / kFileName) {}

  // Unset if the file is missing, as in a restored backup, or unreadable.
  std::optional<uint64_t> ReadAcknowledged() const;

  // Goes on from the last commit in `db`. Corruption if that lacks an acknowledged one.
  rocksdb::Status Load(rocksdb::DB& db);

  // Makes `batch` the next commit. Until it is acknowledged, another may take its number.
  rocksdb::Status Number(rocksdb::WriteBatch& batch) const;
  // Call once that batch is on disk.
  rocksdb::Status Acknowledge();

  // Writes the file, and syncs it.
  rocksdb::Status Sync() const;

 private:
  const std::string file_;
  uint64_t last_ = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_STORAGE_COMMIT_COUNTER_H_
