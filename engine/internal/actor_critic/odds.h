// How likely the noise just drawn was to pick each candidate.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_ODDS_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_ODDS_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Whether any channel of the action has just drawn anew.
bool Redrawn(const Context& context, int action);

// Fills scratch.numbers with each candidate's share: 1 if it was picked, less the probability of
// that. It is 0 for picks whose noise was held, and for what they rule out. `calm` says that the
// noise had its tails cut.
void ComputeShares(const Context& context, bool calm);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_ODDS_H_
