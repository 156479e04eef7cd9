// Learns when a choice's effects show. The critic's errors after a choice are mostly noise from
// other choices; they are summed in phases around the end of the chosen action, and a phase counts
// for less once it is seen to say little about the choice.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TIMING_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TIMING_H_

#include <array>
#include <span>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/npc_state.h"

namespace mhics::internal::actor_critic {

// The action but for its last tick; that tick; then runs of 1, 2, 4 and 8 ticks; then the rest.
using Phases = std::array<double, kPhases>;

// One motivation's TD errors since a choice.
struct TdErrors {
  const float* errors = nullptr;  // One for each tick from the choice's own, `stride` apart.
  int stride = 1;
  int ticks = 0;           // Up to kMaxTicksWaited.
  int end = 0;             // The tick in which the action ended; `ticks` or more if it did not.
  float before_start = 0;  // The part of the first tick's error that came before the choice.
  float before_end = 0;    // The part of the last tick's error that came before the end.
  double fade = 1;         // From one tick to the next.
};

Phases SumPhases(const TdErrors& td);

Phases PhaseWeights(const ChannelCritic& critic);

// `expectation` is how much better the rules thought the choice than its rivals. Choices are random
// given the rules, so a phase that goes with it carries the choice's effect.
void LearnTiming(const Phases& phases, double expectation, ChannelCritic& critic);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TIMING_H_
