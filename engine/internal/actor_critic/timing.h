// When a choice's effects show. The critic's errors after a choice are mostly noise from other
// choices, so they are summed in phases around the end of the chosen action, and a phase counts in
// the advantage by as much as the rules explain of it.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TIMING_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TIMING_H_

#include "mhics/engine/internal/state/knowledge.h"

namespace mhics::internal::actor_critic {

// One motivation's TD errors since a choice.
struct TdErrors {
  const float* errors = nullptr;  // One for each tick from the choice's own, `stride` apart.
  int stride = 1;
  int ticks = 0;
  int end = 0;             // The tick in which the action ended; `ticks` or more if it did not.
  float before_start = 0;  // The part of the first tick's error that came before the choice.
  float before_end = 0;    // The part of the last tick's error that came before the end.
  float fade = 1;          // Of the long tail, from one tick to the next.
};

// The action but for its last tick; that tick; the next three; a short tail; and what a long tail
// adds to that.
Phases SumPhases(const TdErrors& td);

// From the chi-square that the rules explain of each phase, and their degrees of freedom. A phase
// of which they explain nothing keeps a prior weight. That matters where effects are faint, as it
// puts the critic's mistakes right; so it falls with the share of the advantage that is
// `unexplained`.
Phases WeighPhases(Signal signal, const Phases& explained, double freedom, double unexplained);

// The weights of the last fit, or those to start from.
Phases BlendOf(const Fit& fit);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TIMING_H_
