// What a motivation's choices say about some of its rules, as normal equations.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_EVIDENCE_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_EVIDENCE_H_

#include <array>
#include <span>
#include <vector>

#include "mhics/engine/internal/actor_critic/examples.h"
#include "mhics/engine/internal/actor_critic/regression.h"
#include "mhics/engine/internal/actor_critic/stepwise.h"

namespace mhics::internal::actor_critic {

struct Evidence {
  // Of the advantage, if the phases were blended so.
  double Variance(const Phases& blend) const;

  NormalEquations all;
  NormalEquations old;   // Of the choices that have left the log, or are about to.
  uint32_t leaving = 0;  // How many are about to.
  std::array<std::array<double, kPhases>, kPhases> covariances = {};
  double unexplained = 1;   // The share of the variance that the last fit left.
  double inflation = 1;     // By how much thinning has raised the variance of the sums.
  std::vector<float> uses;  // By rule: the size of its features, summed over the log.
};

// The choices before the position `cut` are about to leave the log. The first term is for going on.
Evidence GatherEvidence(const Subject& subject, const ClassifierSystem& rules,
                        std::span<const Term> terms, uint32_t cut);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_EVIDENCE_H_
