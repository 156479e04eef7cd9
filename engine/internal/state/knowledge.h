// What a brain has learned, as opposed to what its NPC is doing.

#ifndef MHICS_ENGINE_INTERNAL_STATE_KNOWLEDGE_H_
#define MHICS_ENGINE_INTERNAL_STATE_KNOWLEDGE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/state/classifier_system.h"
#include "mhics/engine/internal/state/layout.h"

namespace mhics::internal {

// A mean over all samples at first, and later over a fixed number of recent ones.
struct RunningMean {
  double mean = 0;
  uint32_t samples = 0;

  void Add(double sample, uint32_t memory) {
    if (samples < memory) ++samples;
    mean += (sample - mean) / samples;
  }
  bool operator==(const RunningMean&) const = default;
};

// A CUSUM test for a lasting fall in a motivation's reward.
struct DropDetector {
  double block = 0;  // Reward so far in the current block of ticks.
  uint32_t block_ticks = 0;
  bool eventful = false;  // The block has had a reward.
  RunningMean level;      // Of blocks.
  RunningMean variance;   // Of blocks.
  double alarm = 0;

  bool operator==(const DropDetector&) const = default;
};

inline constexpr int kPhases = 7;

// What is known about how the choices on one channel bear on one motivation.
struct ChannelCritic {
  // By phase after a choice: the mean of its errors times the choice's expectation, and of the
  // square of that.
  std::array<double, kPhases> effects = {};
  std::array<double, kPhases> squares = {};
  uint32_t timed = 0;    // How many choices those means stand for.
  uint32_t choices = 0;  // Learned from since the last reheat.
  RunningMean variance;  // Of advantages.
  // Recent means, whose ratio tells how far apart the votes for rivals are.
  double squared_expectation = 0;
  double squared_shares = 0;

  bool operator==(const ChannelCritic&) const = default;
};

// How much reward one member of a shared brain may report in a period.
struct RewardCap {
  std::vector<double> claims;  // What members reported in recent periods, oldest first.
  double limit = 0;

  bool operator==(const RewardCap&) const = default;
};

// One literal's parts in the value of a situation. See actor_critic/value.h.
struct LiteralValue {
  float always = 0;
  float with_pivot = 0;

  bool operator==(const LiteralValue&) const = default;
};

// One value of one of the NPC's own perceptions.
struct Pivot {
  uint16_t perception = 0;
  Sensed value = kUnknown;  // kUnknown: there is no pivot.

  bool operator==(const Pivot&) const = default;
};

// What the actor_critic learner knows about one motivation's reward.
struct Critic {
  // These two are empty until learning starts.
  std::vector<LiteralValue> values;  // By own literal.
  std::vector<ChannelCritic> channels;
  RunningMean reward;  // In a tick.
  double peak = 0;     // The largest reward so far; it at most doubles at a time.
  uint32_t updates = 0;
  Pivot pivot;
  DropDetector drop;
  RewardCap reward_cap;

  bool operator==(const Critic&) const = default;
};

// Forgets the parts that were learned for the last pivot.
inline void SetPivot(Pivot pivot, Critic& critic) {
  critic.pivot = pivot;
  for (LiteralValue& parts : critic.values) parts.with_pivot = 0;
}

struct MotivationKnowledge {
  ClassifierSystem rules;
  Critic critic;

  bool operator==(const MotivationKnowledge&) const = default;
};

struct Knowledge {
  std::vector<MotivationKnowledge> motivations;
  // By action, idling included: the seed of its noise. An action keeps it
  // through renaming and reordering, and so makes the same choices.
  std::vector<uint64_t> noise_seeds;
  // It was trained when every action was tried anywhere, and its skill may rest on that. So it goes
  // on leaving its rules where that has clearly paid, unless the archetype gives `explore`.
  bool trained_anywhere = false;
  bool covered = false;  // Caches that actor_critic has made its covering rules.

  size_t HeapBytes() const;
  bool operator==(const Knowledge&) const = default;
};

// No rules, and the noise seeds of a new brain.
Knowledge EmptyKnowledge(const ArchetypeSpec& spec, const Layout& layout);
// The archetype's rules.
Knowledge InitialKnowledge(const ArchetypeSpec& spec, const Layout& layout);

// Adds the rule at position `listed` among the archetype's rules for `motivation`.
int AddListedRule(const ArchetypeSpec& spec, const Layout& layout, int motivation, int listed,
                  ClassifierSystem& rules);

// Works out the noise seeds of idling from those of the actions.
void SeedIdling(const Layout& layout, Knowledge& knowledge);

// The number of rules at which deletion starts: `max_rules`, or more if too few could be deleted.
int RuleLimit(const LearningSpec& learning, const ClassifierSystem& rules);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_KNOWLEDGE_H_
