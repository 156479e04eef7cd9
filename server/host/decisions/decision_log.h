#ifndef MHICS_SERVER_HOST_DECISIONS_DECISION_LOG_H_
#define MHICS_SERVER_HOST_DECISIONS_DECISION_LOG_H_

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/server/host/decisions/log_shard.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics {

// The latest decisions of all of a server's NPCs, in a bounded amount of memory. Any thread may
// call it, also under a Resident's lock.
class DecisionLog {
 public:
  static constexpr size_t kMaxFound = 1000;
  static constexpr size_t kMaxKept = 64;
  static constexpr size_t kBytesOfAKept = size_t{4} << 20;

  // With 0 it logs only the NPCs that it is told to keep.
  explicit DecisionLog(size_t bytes);

  static uint64_t Now();  // As LogEntry::number.
  bool on() const { return !shards_.empty() || any_kept_.load(std::memory_order_relaxed); }

  void Append(LogEntry entry, absl::FunctionRef<std::string()> rules);

  // Has the last `entries` decisions of this NPC, or of this brain's members, outlast the rest; 0
  // ends that. The id need not exist yet. Fails past kMaxFound or kMaxKept.
  absl::Status Keep(std::string_view id, size_t entries);
  // How many decisions a query gives at most.
  size_t LimitOf(const v1::GetBrainHistoryRequest& query) const;

  // Those that match: the newest first, or the oldest if the query asks for those.
  std::vector<FoundEntry> Find(const v1::GetBrainHistoryRequest& query) const;

  size_t bytes() const;
  // For so many seconds back, it has every decision.
  double span_seconds() const;

 private:
  LogShard& ShardOf(std::string_view id) const;
  std::vector<std::shared_ptr<LogShard>> Kept() const;
  std::vector<FoundEntry> Search(const v1::GetBrainHistoryRequest& query, size_t limit) const;

  const uint64_t began_ = Now();
  std::vector<std::unique_ptr<LogShard>> shards_;
  std::atomic<bool> any_kept_ = false;
  mutable Mutex mutex_;
  uint64_t last_kept_number_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<std::string, std::shared_ptr<LogShard>, std::less<>> kept_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DECISIONS_DECISION_LOG_H_
