// The rules that NPCs act by while the server cannot decide for them.

#ifndef MHICS_CLIENT_FALLBACK_RULES_H_
#define MHICS_CLIENT_FALLBACK_RULES_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "mhics/client/decider.h"
#include "mhics/client/frame_data.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/migration.h"

namespace mhics::internal {

// Members decide on `brain`, which does not change it.
struct FallbackRules {
  std::shared_ptr<const NamedVersion> version;
  Brain brain;
};

// Holds the rules last fetched for one brain. Any thread may call it.
class RulesSlot {
 public:
  // Null until the first fetch.
  std::shared_ptr<FallbackRules> rules() const;
  bool IsDue(SteadyTime now) const { return now >= due_.load(); }

  void FetchAgainAt(SteadyTime due) { due_ = due; }
  void Store(std::shared_ptr<FallbackRules> rules);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<FallbackRules> rules_;
  std::atomic<SteadyTime> due_ = SteadyTime::min();
};

// Makes one copy serve all the brains that have the same rules. One thread may call Decode, and any
// Newest.
class RulesDecoder {
 public:
  // Null if the bytes are no brain of that version.
  std::shared_ptr<FallbackRules> Decode(const std::shared_ptr<const NamedVersion>& sent,
                                        const std::string& bytes);

  // The version of the last rules of this archetype, or null. Equal versions are one object.
  std::shared_ptr<const NamedVersion> Newest(const std::string& archetype) const;

 private:
  std::shared_ptr<const NamedVersion> NoteNewest(const std::shared_ptr<const NamedVersion>& sent);

  // A copy keeps its version's address from being used again.
  using Key = std::pair<const NamedVersion*, size_t>;

  absl::flat_hash_map<Key, std::weak_ptr<FallbackRules>> copies_;
  size_t sweep_at_ = 0;
  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<const NamedVersion>> newest_;
};

// Brings rules from before a patch under its `never`. For one thread.
class RulesUpdater {
 public:
  std::shared_ptr<FallbackRules> Update(const FallbackRules& rules,
                                        const std::shared_ptr<const NamedVersion>& newest);

 private:
  std::optional<Migration> last_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_FALLBACK_RULES_H_
