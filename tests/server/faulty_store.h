#ifndef MHICS_TESTS_SERVER_FAULTY_STORE_H_
#define MHICS_TESTS_SERVER_FAULTY_STORE_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "mhics/storage/store.h"

namespace mhics::test {

// A store in memory whose reads of brains, and whose commits, can be made to hang or fail. Unlike
// RocksDB it is open to ThreadSanitizer. Any thread may call it.
class FaultyStore final : public Store {
 public:
  enum class Health : uint8_t { kSound, kHanging, kFailing };

  void SetReads(Health health) { Set(reads_, health); }
  void SetCommits(Health health) { Set(commits_, health); }

  // The number of calls that hang now, and of brains asked for so far.
  int hanging() const { return Read(hanging_); }
  int brain_reads() const { return Read(brain_reads_); }

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) override {
    std::unique_lock lock(mutex_);
    if (table == Table::kBrains) {
      ++brain_reads_;
      if (absl::Status status = Pass(reads_, lock); !status.ok()) return status;
    }
    const auto found = tables_[table].find(key);
    if (found == tables_[table].end()) return std::nullopt;
    return found->second;
  }

  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix, std::string_view from,
                                        size_t limit) override {
    const std::lock_guard lock(mutex_);
    std::vector<Row> rows;
    for (const auto& [key, value] : tables_[table]) {
      if (key >= from && key.starts_with(prefix) && rows.size() < limit)
        rows.push_back({key, value});
    }
    if (table == Table::kBrains) brain_reads_ += static_cast<int>(rows.size());
    return rows;
  }

  absl::Status Commit(std::span<const Change> changes) override {
    std::unique_lock lock(mutex_);
    if (absl::Status status = Pass(commits_, lock); !status.ok()) return status;
    for (const Change& change : changes) {
      tables_[change.table].erase(change.key);
      if (change.value) tables_[change.table].emplace(change.key, *change.value);
    }
    return absl::OkStatus();
  }

 private:
  void Set(Health& of, Health health) {
    const std::lock_guard lock(mutex_);
    of = health;
    changed_.notify_all();
  }

  int Read(const int& count) const {
    const std::lock_guard lock(mutex_);
    return count;
  }

  absl::Status Pass(const Health& health, std::unique_lock<std::mutex>& lock) {
    ++hanging_;
    changed_.wait(lock, [&] { return health != Health::kHanging; });
    --hanging_;
    return health == Health::kFailing ? absl::UnavailableError("disk on fire") : absl::OkStatus();
  }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Health reads_ = Health::kSound;
  Health commits_ = Health::kSound;
  int hanging_ = 0;
  int brain_reads_ = 0;
  std::map<Table, std::map<std::string, std::string, std::less<>>> tables_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_SERVER_FAULTY_STORE_H_
