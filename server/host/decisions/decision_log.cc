#include "mhics/server/host/decisions/decision_log.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/history/moment.h"

namespace mhics {
namespace {

// An NPC's decisions are all in one, so a search by id reads only that, and threads seldom meet.
constexpr size_t kShards = 16;
constexpr size_t kUsuallyFound = 100;

bool HasPart(std::string_view text, std::string_view part) {
  return !std::ranges::search(text, part, {}, absl::ascii_tolower, absl::ascii_tolower).empty();
}

bool Starts(const LogEntry& entry, const std::string& action, Outcome& outcome) {
  const std::vector<ActionSpec>& actions = entry.version->archetype->spec().actions;
  ReadOutcome(entry.moment, outcome);
  for (size_t i = 0; i < outcome.origins.size(); ++i) {
    const auto [ref, started] = outcome.decision.actions[i];
    const int chosen = outcome.origins[i].sequence.value_or(ref.action);
    if (started && (actions[ref.action].name == action || actions[chosen].name == action)) {
      return true;
    }
  }
  return false;
}

bool Matches(const v1::GetBrainHistoryRequest& query, const LogEntry& entry, Outcome& scratch) {
  return (query.id().empty() || entry.id == query.id()) &&
         (query.shared_brain().empty() || entry.shared_brain == query.shared_brain()) &&
         (!query.has_from_time() || entry.time >= query.from_time()) &&
         (!query.has_to_time() || entry.time <= query.to_time()) &&
         (query.archetype().empty() || entry.version->archetype->name() == query.archetype()) &&
         (query.id_part().empty() || HasPart(entry.id, query.id_part())) &&
         (query.action().empty() || Starts(entry, query.action(), scratch));
}

}  // namespace

DecisionLog::DecisionLog(size_t bytes) {
  while (bytes > 0 && shards_.size() < kShards) {
    shards_.push_back(std::make_unique<LogShard>(bytes / kShards));
  }
}

uint64_t DecisionLog::Now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

LogShard& DecisionLog::ShardOf(std::string_view id) const {
  return *shards_[std::hash<std::string_view>()(id) % kShards];
}

void DecisionLog::Append(LogEntry entry, absl::FunctionRef<std::string()> rules) {
  const auto append = [&] {
    if (!shards_.empty()) ShardOf(entry.id).Append(entry, rules);
  };
  if (!any_kept_.load(std::memory_order_relaxed)) return append();
  MutexLock lock(mutex_);
  const std::array kept = {kept_.find(entry.id), kept_.find(entry.shared_brain)};
  if (kept[0] == kept_.end() && kept[1] == kept_.end()) {
    lock.Unlock();
    return append();
  }
  // Each copy must have the same number, so no shard but the first may need to raise it.
  entry.number = std::max(entry.number, last_kept_number_ + 1);
  append();
  last_kept_number_ = entry.number;
  for (const auto& one : kept) {
    if (one != kept_.end()) one->second->Append(entry, rules);
  }
}

absl::Status DecisionLog::Keep(std::string_view id, size_t entries) {
  RETURN_IF_ERROR(CheckNpcId(id));
  if (entries > kMaxFound) {
    return absl::InvalidArgumentError(
        absl::StrCat("a history keeps at most ", kMaxFound, " decisions, not ", entries));
  }
  const MutexLock lock(mutex_);
  if (const auto kept = kept_.find(id); kept != kept_.end()) {
    kept->second->set_wanted_entries(entries);
    if (entries == 0) kept_.erase(kept);
  } else if (entries > 0 && kept_.size() == kMaxKept) {
    return absl::ResourceExhaustedError(absl::StrCat(
        kMaxKept, " histories are being kept already; switch one off, such as that of ",
        Quoted(kept_.begin()->first)));
  } else if (entries > 0) {
    kept_.emplace(id, std::make_shared<LogShard>(kBytesOfAKept, entries));
  }
  any_kept_ = !kept_.empty();
  return absl::OkStatus();
}

size_t DecisionLog::LimitOf(const v1::GetBrainHistoryRequest& query) const {
  if (query.limit() > 0) return std::min<size_t>(query.limit(), kMaxFound);
  const MutexLock lock(mutex_);
  const auto kept = kept_.find(query.id());
  return kept != kept_.end() ? kept->second->wanted_entries() : kUsuallyFound;
}

std::vector<FoundEntry> DecisionLog::Find(const v1::GetBrainHistoryRequest& query) const {
  std::vector<FoundEntry> found = Search(query, LimitOf(query));
  if (!found.empty() || query.id().empty() || !query.or_members()) return found;
  v1::GetBrainHistoryRequest of_members = query;
  of_members.set_shared_brain(query.id());
  of_members.clear_id();
  return Search(of_members, LimitOf(query));
}

std::vector<FoundEntry> DecisionLog::Search(const v1::GetBrainHistoryRequest& query,
                                            size_t limit) const {
  std::vector<FoundEntry> found;  // The most wanted first.
  Outcome scratch;
  const auto matches = [&](const LogEntry& one) { return Matches(query, one, scratch); };
  const auto key = [](const FoundEntry& one) { return std::pair(one.entry.number, one.entry.id); };
  const auto precedes = [&](const auto& a, const auto& b) {
    return query.oldest() ? a < b : b < a;
  };
  uint64_t first = query.first_number();
  uint64_t last = query.has_last_number() ? query.last_number() : UINT64_MAX;
  const auto add = [&](const LogShard& shard) {
    std::ranges::move(shard.Find(first, last, limit, query.oldest(), matches),
                      std::back_inserter(found));
    std::ranges::sort(found, precedes, key);
    found.resize(
        std::min<size_t>(limit, std::ranges::unique(found, {}, key).begin() - found.begin()));
    if (found.size() == limit) (query.oldest() ? last : first) = found.back().entry.number;
  };
  for (const auto& shard : shards_) {
    if (query.id().empty() || shard.get() == &ShardOf(query.id())) add(*shard);
  }
  for (const auto& shard : Kept()) add(*shard);
  return found;
}

std::vector<std::shared_ptr<LogShard>> DecisionLog::Kept() const {
  const MutexLock lock(mutex_);
  std::vector<std::shared_ptr<LogShard>> all;
  all.reserve(kept_.size());
  for (const auto& [id, shard] : kept_) all.push_back(shard);
  return all;
}

size_t DecisionLog::bytes() const {
  size_t bytes = 0;
  for (const auto& shard : shards_) bytes += shard->bytes();
  for (const auto& shard : Kept()) bytes += shard->bytes();
  return bytes;
}

double DecisionLog::span_seconds() const {
  uint64_t whole_since = began_;
  for (const auto& shard : shards_) whole_since = std::max(whole_since, shard->dropped_until());
  return shards_.empty() ? 0
                         : static_cast<double>(std::max(Now(), whole_since) - whole_since) / 1e6;
}

}  // namespace mhics
