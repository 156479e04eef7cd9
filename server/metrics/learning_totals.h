// What each archetype's NPCs have done since the server started, for metrics and learning curves.

#ifndef MHICS_SERVER_METRICS_LEARNING_TOTALS_H_
#define MHICS_SERVER_METRICS_LEARNING_TOTALS_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/archetypes/version.h"
#include "mhics/server/host/frames/frame_tally.h"

namespace mhics {

// The reward per NPC and game second between two readings is the rise of a motivation's
// `gain - loss`, divided by the rise of its group's `npc_seconds`.
struct ArchetypeTotals {
  std::shared_ptr<const Archetype> archetype;  // Names the motivations and actions.
  std::array<GroupCounts, 2> groups;           // At kLearningGroup and kControlGroup.
};

// Versions of one archetype share the counts of the names that they share. Any thread may call it,
// and no call touches a brain.
class LearningTotals {
 public:
  using Clock = std::chrono::steady_clock;

  void Record(const FrameTally& tally, Clock::time_point now);
  // All zero for an archetype that has yet to play.
  ArchetypeTotals Read(const ArchetypeVersion& version);

 private:
  struct Totals {
    GroupCounts counts;           // Its lists only grow, by a slot for each new name.
    std::vector<double> weights;  // By motivation: the NPC frames that its means stand for.
    Clock::time_point updated;
  };
  struct OfName {
    std::map<std::string, size_t> motivation_slots;
    std::map<std::string, size_t> action_slots;
    std::array<Totals, 2> groups;
  };
  struct OfVersion {
    OfName* named = nullptr;
    std::vector<size_t> motivation_slots;  // By position.
    std::vector<size_t> action_slots;
  };

  const OfVersion& Find(const ArchetypeVersion& version) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  static void Add(const GroupCounts& frame, const OfVersion& slots, Clock::time_point now,
                  Totals& totals);

  Mutex mutex_;
  std::map<std::string, OfName> names_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, OfVersion> versions_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_METRICS_LEARNING_TOTALS_H_
