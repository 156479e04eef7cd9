// One part of the decision log: a bounded queue of entries, and the rules that they went by.

#ifndef MHICS_SERVER_HOST_DECISIONS_LOG_SHARD_H_
#define MHICS_SERVER_HOST_DECISIONS_LOG_SHARD_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/archetypes/version.h"

namespace mhics {

struct LogEntry {
  // Microseconds of Unix time, made to ascend for each NPC. With the id it names the decision.
  uint64_t number = 0;
  double time = 0;
  const ArchetypeVersion* version = nullptr;
  uint64_t rules = 0;  // Their key.
  bool died = false;
  std::string_view id;
  std::string_view shared_brain;  // Empty unless it is a member.
  std::string_view moment;        // From WriteMoment.
};

// An entry that has been found, with what keeps it readable.
struct FoundEntry {
  LogEntry entry;
  std::shared_ptr<const void> memory;
  std::shared_ptr<const std::string> rules;  // From WriteRules.
};

// Any thread may call it. No call holds its lock while it reads entries.
class alignas(64) LogShard {
 public:
  // It drops its oldest entries to stay within `bytes`, and may drop all but the last `entries`.
  explicit LogShard(size_t bytes, size_t entries = std::numeric_limits<size_t>::max())
      : most_bytes_(bytes), wanted_entries_(entries) {}

  // Raises entry.number above the last one's. `rules` is called only if they are new here.
  void Append(LogEntry& entry, absl::FunctionRef<std::string()> rules);
  // Gives up to `limit` entries that match, whose numbers are from `first` to `last`: the newest,
  // or else the `oldest`, and those first.
  std::vector<FoundEntry> Find(uint64_t first, uint64_t last, size_t limit, bool oldest,
                               absl::FunctionRef<bool(const LogEntry&)> matches) const;

  void set_wanted_entries(size_t entries);
  size_t wanted_entries() const;
  size_t bytes() const;
  // The number of the newest entry that it has dropped; 0 if none.
  uint64_t dropped_until() const;

 private:
  // Entries are only appended, so those that a reader has counted never change.
  struct Segment {
    std::shared_ptr<char[]> memory;
    size_t room = 0;
    size_t size = 0;
    size_t entries = 0;
    uint64_t first_number = 0;
    uint64_t last_number = 0;
  };
  struct Rules {
    std::shared_ptr<const std::string> image;
    uint64_t last_segment = 0;  // That uses them, counting from the first that there ever was.
  };

  void DropOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t most_bytes_;
  mutable Mutex mutex_;
  size_t wanted_entries_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t entries_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t newest_rule_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // Added during the newest segment.
  uint64_t last_number_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t dropped_until_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t dropped_segments_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<Segment> segments_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<uint64_t, Rules> rules_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_DECISIONS_LOG_SHARD_H_
