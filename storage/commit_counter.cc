#include "mhics/storage/commit_counter.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/storage/envelope.h"

namespace mhics::internal {
namespace {

// A letter that no Table has, and the one after it.
constexpr const char* kCommitTable = "l";
constexpr const char* kPastCommitTable = "m";

std::string Digits(uint64_t number) { return absl::StrCat(absl::Dec(number, absl::kZeroPad20)); }

}  // namespace

std::optional<uint64_t> CommitCounter::ReadAcknowledged() const {
  std::string record;
  if (!rocksdb::ReadFileToString(rocksdb::Env::Default(), file_, &record).ok()) return std::nullopt;
  const absl::StatusOr<std::string_view> digits = Unseal(kFileName, record);
  uint64_t number = 0;
  if (!digits.ok() || !absl::SimpleAtoi(std::string(*digits), &number)) return std::nullopt;
  return number;
}

rocksdb::Status CommitCounter::Load(rocksdb::DB& db) {
  const rocksdb::Slice bound(kPastCommitTable);
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> row(db.NewIterator(options));
  last_ = 0;
  for (row->Seek(kCommitTable); row->Valid(); row->Next()) {
    if (last_ != 0 || !absl::SimpleAtoi(row->key().ToString().substr(1), &last_)) {
      return rocksdb::Status::Corruption(
          absl::StrCat("acknowledged writes are lost: there is a gap after commit ", last_));
    }
  }
  const uint64_t acknowledged = ReadAcknowledged().value_or(0);
  if (!row->status().ok() || last_ >= acknowledged) return row->status();
  return rocksdb::Status::Corruption(
      absl::StrCat("acknowledged writes are lost: it has only ", last_, " of ", acknowledged,
                   " commits, so its write-ahead log or manifest is missing or damaged"));
}

rocksdb::Status CommitCounter::Number(rocksdb::WriteBatch& batch) const {
  const rocksdb::Status status = batch.Delete(kCommitTable + Digits(last_));
  return status.ok() ? batch.Put(kCommitTable + Digits(last_ + 1), "") : status;
}

rocksdb::Status CommitCounter::Acknowledge() {
  ++last_;
  return Sync();
}

// In place and within one sector, so that it is atomic and needs no free space.
rocksdb::Status CommitCounter::Sync() const {
  const std::string record = Seal(kFileName, Digits(last_));
  const auto size = static_cast<ssize_t>(record.size());
  const int file = open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  const bool synced =
      file >= 0 && pwrite(file, record.data(), record.size(), 0) == size && fdatasync(file) == 0;
  const std::error_code error(errno, std::generic_category());
  if (file >= 0) close(file);
  return synced ? rocksdb::Status::OK() : rocksdb::Status::IOError(file_, error.message());
}

}  // namespace mhics::internal
