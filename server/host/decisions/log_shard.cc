#include "mhics/server/host/decisions/log_shard.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace mhics {
namespace {

constexpr size_t kLargestSegment = size_t{64} << 10;
constexpr size_t kFewestSegments = 8;  // So that dropping one loses little.
constexpr size_t kBytesBesideRules = 160;

// In a segment it is followed by the id, the shared brain's and the moment.
struct EntryHeader {
  uint64_t number;
  double time;
  const ArchetypeVersion* version;
  uint64_t rules;
  uint32_t moment_size : 31;
  uint32_t died : 1;
  uint16_t id_size;
  uint16_t shared_brain_size;
};

void WriteEntry(const LogEntry& entry, char* at) {
  const EntryHeader header = {entry.number,
                              entry.time,
                              entry.version,
                              entry.rules,
                              static_cast<uint32_t>(entry.moment.size()),
                              static_cast<uint32_t>(entry.died),
                              static_cast<uint16_t>(entry.id.size()),
                              static_cast<uint16_t>(entry.shared_brain.size())};
  std::memcpy(at, &header, sizeof(header));
  at += sizeof(header);
  for (const std::string_view part : {entry.id, entry.shared_brain, entry.moment}) {
    at = std::copy(part.begin(), part.end(), at);
  }
}

template <typename Visit>
void ForEachEntry(const char* at, size_t size, Visit visit) {
  for (const char* const end = at + size; at < end;) {
    EntryHeader header{};
    std::memcpy(&header, at, sizeof(header));
    at += sizeof(header);
    const auto next = [&](size_t bytes) {
      return std::string_view(std::exchange(at, at + bytes), bytes);
    };
    visit(LogEntry{header.number, header.time, header.version, header.rules, header.died != 0,
                   next(header.id_size), next(header.shared_brain_size), next(header.moment_size)});
  }
}

}  // namespace

void LogShard::Append(LogEntry& entry, absl::FunctionRef<std::string()> rules) {
  const size_t size =
      sizeof(EntryHeader) + entry.id.size() + entry.shared_brain.size() + entry.moment.size();
  const size_t share = most_bytes_ / kFewestSegments;
  const MutexLock lock(mutex_);
  entry.number = last_number_ = std::max(entry.number, last_number_ + 1);
  rules_.prefetch(entry.rules);
  if (segments_.empty() || segments_.back().size + size > segments_.back().room ||
      newest_rule_bytes_ > share) {
    const size_t room = std::max(size, std::min(share, kLargestSegment));
    segments_.push_back({.memory = std::shared_ptr<char[]>(new char[room]),
                         .room = room,
                         .first_number = entry.number});
    bytes_ += room;
    newest_rule_bytes_ = 0;
  }
  Segment& segment = segments_.back();
  WriteEntry(entry, segment.memory.get() + segment.size);
  segment.size += size;
  segment.last_number = entry.number;
  ++segment.entries;
  ++entries_;
  // For the next entry, as nothing has touched that memory for a whole round of the log.
  for (size_t at = segment.size; at < std::min(segment.size + size, segment.room); at += 64) {
    __builtin_prefetch(segment.memory.get() + at, /*rw=*/1);
  }

  Rules& known = rules_[entry.rules];
  known.last_segment = dropped_segments_ + segments_.size() - 1;
  if (known.image == nullptr) {
    known.image = std::make_shared<const std::string>(rules());
    bytes_ += known.image->size() + kBytesBesideRules;
    newest_rule_bytes_ += known.image->size() + kBytesBesideRules;
  }
  while (!segments_.empty() &&
         (bytes_ > most_bytes_ || (entries_ > wanted_entries_ &&
                                   entries_ - segments_.front().entries >= wanted_entries_))) {
    DropOldest();
  }
}

void LogShard::DropOldest() {
  const Segment& oldest = segments_.front();
  std::vector<uint64_t> keys;
  keys.reserve(oldest.entries);
  ForEachEntry(oldest.memory.get(), oldest.size,
               [&](const LogEntry& entry) { keys.push_back(entry.rules); });
  for (const uint64_t key : keys) rules_.prefetch(key);
  for (const uint64_t key : keys) {
    const auto known = rules_.find(key);
    if (known == rules_.end() || known->second.last_segment != dropped_segments_) continue;
    bytes_ -= known->second.image->size() + kBytesBesideRules;
    rules_.erase(known);
  }
  bytes_ -= oldest.room;
  entries_ -= oldest.entries;
  dropped_until_ = oldest.last_number;
  ++dropped_segments_;
  segments_.pop_front();
}

std::vector<FoundEntry> LogShard::Find(uint64_t first, uint64_t last, size_t limit, bool oldest,
                                       absl::FunctionRef<bool(const LogEntry&)> matches) const {
  MutexLock copying(mutex_);
  std::vector<Segment> segments(segments_.begin(), segments_.end());
  copying.Unlock();
  if (!oldest) std::ranges::reverse(segments);

  std::vector<FoundEntry> found;
  for (const Segment& segment : segments) {
    if (found.size() >= limit) break;
    if (segment.last_number < first || segment.first_number > last) continue;
    const auto before = static_cast<ptrdiff_t>(found.size());
    ForEachEntry(segment.memory.get(), segment.size, [&](const LogEntry& entry) {
      if (entry.number >= first && entry.number <= last && matches(entry)) {
        found.push_back({entry, segment.memory});
      }
    });
    if (!oldest) std::reverse(found.begin() + before, found.end());
  }
  found.resize(std::min(found.size(), limit));

  const MutexLock lock(mutex_);
  // Some may have been dropped meanwhile.
  std::erase_if(found,
                [until = dropped_until_](const auto& one) { return one.entry.number <= until; });
  for (FoundEntry& one : found) one.rules = rules_.at(one.entry.rules).image;
  return found;
}

void LogShard::set_wanted_entries(size_t entries) {
  const MutexLock lock(mutex_);
  wanted_entries_ = entries;
}

size_t LogShard::wanted_entries() const {
  const MutexLock lock(mutex_);
  return wanted_entries_;
}

size_t LogShard::bytes() const {
  const MutexLock lock(mutex_);
  return bytes_;
}

uint64_t LogShard::dropped_until() const {
  const MutexLock lock(mutex_);
  return dropped_until_;
}

}  // namespace mhics
