// Chooses which discovered rules a motivation keeps: each must explain more of the choices'
// advantages than noise would.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_STEPWISE_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_STEPWISE_H_

#include <span>

#include "mhics/engine/internal/actor_critic/regression.h"

namespace mhics::internal::actor_critic {

struct Term {
  static constexpr int kGoingOn = -1;  // In place of a rule; see Fit::going_on.

  int rule = 0;
  bool optional = false;
  int conditions = 0;
};

// Adds, drops and swaps optional terms for as long as that pays, keeping at most `most` of them.
// `variance` is that of the noise in the response.
void SelectTerms(std::span<const Term> terms, const Phases& blend, double variance, int most,
                 Regression& regression);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_STEPWISE_H_
