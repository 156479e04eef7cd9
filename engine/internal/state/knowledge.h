// What a brain has learned, as opposed to what its NPC is doing.

#ifndef MHICS_ENGINE_INTERNAL_STATE_KNOWLEDGE_H_
#define MHICS_ENGINE_INTERNAL_STATE_KNOWLEDGE_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/state/choice_log.h"
#include "mhics/engine/internal/state/classifier_system.h"
#include "mhics/engine/internal/state/layout.h"
#include "mhics/engine/internal/state/running_mean.h"
#include "mhics/engine/internal/state/trials.h"

namespace mhics::internal {

// A test for a lasting fall in the outcomes of the learned play's stints. See actor_critic/slump.h.
struct Slump {
  RunningMean level;
  RunningMean variance;
  double alarm = 0;
  RunningMean unrewarded;      // The share of stints that have no reward.
  uint32_t silence = 0;        // So many in a row have had none.
  bool baseline_pays = false;  // Meanwhile, its last stint had one.

  bool operator==(const Slump&) const = default;
};

// How much reward one member of a shared brain may report in a period.
struct RewardCap {
  std::vector<double> claims;  // What members reported in recent periods, oldest first.
  double limit = 0;
  uint32_t count = 0;  // Of all claims so far. It wraps.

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
  std::vector<LiteralValue> values;  // By literal. Empty until learning starts.
  RunningMean reward;                // In a tick.
  double peak = 0;  // The largest reward so far; it grows by a bounded factor at a time.
  Pivot pivot;
  uint32_t ticks = 0;  // Since the pivot was last reviewed.
  Slump slump;
  RewardCap reward_cap;

  bool operator==(const Critic&) const = default;
};

// Forgets the parts that were learned for the last pivot.
inline void SetPivot(Pivot pivot, Critic& critic) {
  critic.pivot = pivot;
  for (LiteralValue& parts : critic.values) parts.with_pivot = 0;
}

// Takes over what another critic of the same brain has learned. The watch for a slump stays.
inline void AdoptCritic(const Critic& other, Critic& critic) {
  const Slump slump = critic.slump;
  const double peak = std::max(critic.peak, other.peak);
  critic = other;
  critic.slump = slump;
  critic.peak = peak;
}

// How far one motivation has got with one group's log. Counts are of choices.
struct Fit {
  uint32_t used_up = 0;     // The log's oldest, which it has folded or is to ignore.
  uint32_t logged = 0;      // Since the last reheat.
  float choices = 0;        // The same, with a part of those that were thinned out.
  uint32_t fresh = 0;       // Since the last fit.
  uint32_t unsearched = 0;  // Since the last search for rules.
  uint32_t grace = 0;       // No rule is deleted until so many are logged.
  // Of the last fit: each phase's weight in the advantage, and the deviation of that.
  Phases blend = {};
  float deviation = 0;
  // Going on with a running action is fitted as a rule is. Its strength adds to the incumbent's
  // bonus.
  Estimate going_on;
  Folded going_on_folded;
  float persistence = 0;

  bool operator==(const Fit&) const = default;
};

struct MotivationKnowledge {
  ClassifierSystem rules;
  Critic critic;
  std::vector<Fit> fits;  // By group, if LearnerTraits::fits.

  bool operator==(const MotivationKnowledge&) const = default;
};

// One motivation's outcomes in stints: its reward in a tick, or the negated level of its need.
struct Comparison {
  RunningMean level;  // Of the learned play, lately.
  double lead = 0;    // Of the learned play over the baseline.
  RunningMean variance;

  bool operator==(const Comparison&) const = default;
};

// How the learned play stands against the baseline. See actor_critic/floor.h.
struct Floor {
  std::vector<Comparison> comparisons;  // By motivation; empty before the first stint.
  uint32_t stints = 0;
  double weight = 0;     // Of the evidence: a lead's variance is that of a stint, over this.
  RunningMean fullness;  // The part of a stint that an NPC lives through.
  uint32_t round = 0;    // Counts restarts. A stint from before the last is ignored.
  bool fallen = false;   // The learned play has proved worse, and has not recovered.
  // It came with a skill that has yet to be compared, and is given the benefit of the doubt.
  bool trusted = false;
  uint32_t fallbacks = 0;
  std::optional<double> fell_at;  // The game time of the last.

  bool operator==(const Floor&) const = default;
};

struct Knowledge {
  std::vector<MotivationKnowledge> motivations;
  std::vector<ChoiceLog> logs;  // By group, if LearnerTraits::fits.
  Floor floor;
  Trials trials;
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

// Makes a motivation ignore a group's logged choices, and forget the folded ones. Its strengths
// stay, with their learned parts as carried ones.
void DropEvidence(const Layout& layout, int motivation, int group, Knowledge& knowledge);
// The same for all of them, which also empties the logs.
void DropEvidence(const Layout& layout, Knowledge& knowledge);

// An action's, as the archetype gives it and learning has added to it.
float Persistence(const ArchetypeSpec& spec, const Layout& layout, const Knowledge& knowledge,
                  int action);

// Turns a score's outcome in a stint into its reward in a game hour of play.
double HourlyScale(const Layout& layout, const Floor& floor);

// Works out the noise seeds of idling from those of the actions.
void SeedIdling(const Layout& layout, Knowledge& knowledge);

// The number of rules at which deletion starts: `max_rules`, or more if too few could be deleted.
int RuleLimit(const LearningSpec& learning, const ClassifierSystem& rules);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_KNOWLEDGE_H_
