// The tables that are worked out once from an archetype's spec, for all of its brains.

#ifndef MHICS_ENGINE_INTERNAL_STATE_LAYOUT_H_
#define MHICS_ENGINE_INTERNAL_STATE_LAYOUT_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/base/condition_index.h"
#include "mhics/engine/internal/base/vocabulary.h"
#include "mhics/engine/internal/state/learning_algorithm.h"
#include "mhics/engine/scope.h"

namespace mhics::internal {

struct Knowledge;

// Of a rule whose strength says what it is worth. It is above every real prior.
inline constexpr float kNoPrior = 2;

// A channel is what actions compete for: a resource, or a private one for an action that uses none.
// A resource gets no channel when all its users also share another, as it then decides nothing.
// Channels that some action joins form a group, whose picks are one choice.
struct Layout {
  struct Action {
    bool takes_target = false;
    double commit = 0;
    double cooldown = 0;
    double timeout = 0;
    bool is_sequence = false;
    Scope scope = Scope::kAnywhere;
    std::vector<int> channels;
    int group = 0;
    std::vector<int> timers;  // The perceptions that its finish restarts.
  };

  // What selection reads of a rule in the archetype's lists.
  struct ListedRule {
    float strength = 0;  // At the start.
    float prior = kNoPrior;
    int priority = 0;
  };

  explicit Layout(const ArchetypeSpec& spec);

  // Leaving a channel unused competes like an action, and is numbered after the real ones.
  int IdleOn(int channel) const { return action_count + channel; }
  bool IsIdle(int action) const { return action >= action_count; }
  int channel_count() const { return static_cast<int>(channel_users.size()); }

  // Whether two actions, idling included, cannot run together. An action conflicts with itself.
  bool Conflict(int a, int b) const { return conflicts.Get(a, b); }

  Vocabulary vocabulary;
  int action_count;
  int motivation_count;
  std::unique_ptr<const LearningAlgorithm> learner;
  LearnerTraits traits;
  // By perception: how many values a frame can name by position, which is 0 for a number, and -1
  // for what no frame may send.
  std::vector<double> positions;
  std::vector<Action> actions;  // Idling included.
  std::vector<std::vector<int>> channel_users;
  BitMatrix conflicts;
  int group_count = 0;

  // Every `never` clause, and the action that each forbids.
  ConditionIndex never;
  std::vector<int> never_actions;

  std::vector<std::vector<ListedRule>> listed;  // By motivation.
  int lowest_priority = 0;                      // Of a candidate that no authored rule proposes.
  bool ranks_claims = false;    // Priorities or intensities can tell authored candidates apart.
  bool derives = false;         // It has memory, timers, plain numbers, thresholds or picks.
  bool has_blackboard = false;  // It has memory, timers or sequences.
  bool has_timeouts = false;
  std::vector<int> sequences;  // Innermost first.
  std::vector<int> guarded;    // The actions that have `requires`.

  // What a new brain knows.
  std::shared_ptr<const Knowledge> initial;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_LAYOUT_H_
