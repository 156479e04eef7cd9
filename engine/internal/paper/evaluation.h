// The paper's "Rule learning". A rule is active while it is eligible and its action runs. Eval
// seconds after it becomes active it is judged by the slope of its motivation.

#ifndef MHICS_ENGINE_INTERNAL_PAPER_EVALUATION_H_
#define MHICS_ENGINE_INTERNAL_PAPER_EVALUATION_H_

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal::paper {

// Moves `estimate` towards `sample`. The paper updates both Eval and strengths so.
constexpr double WidrowHoff(double estimate, double sample, double rate) {
  return estimate + rate * (sample - estimate);
}

// The paper's New_Strgth: positive when the motivation fell.
constexpr double Slope(double level_before, double level_now, double time_before, double time_now) {
  return (level_before - level_now) / (time_now - time_before);
}

// After a decision: ends the activations that are over, learning their Eval, and starts new ones.
void TrackActivations(const Context& context, Knowledge& knowledge, NpcState& npc);

// Evaluates the rules whose time has come. Returns whether there were any.
bool EvaluateDue(const Context& context, Knowledge& knowledge, NpcState& npc);
// Evaluates every waiting rule early, and forgets all activations.
void EvaluateAll(const Context& context, Knowledge& knowledge, NpcState& npc);

// Starts every slope from the present, since a signal's first value is no reward.
void RestartSlopes(const Context& context, NpcState& npc);
// Forgets the activations of an action that the game never started.
void WithdrawCredit(int action, NpcState& npc);

}  // namespace mhics::internal::paper

#endif  // MHICS_ENGINE_INTERNAL_PAPER_EVALUATION_H_
