// Bounds what one member can teach a shared brain. In each half minute its rewards count for no
// more than twice what most members report, so a few that report huge ones weigh about as much as
// any.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_INFLUENCE_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_INFLUENCE_H_

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/npc_state.h"

namespace mhics::internal::actor_critic {

inline constexpr uint32_t kTicksInAllowance = 30;
inline constexpr size_t kClaimsRemembered = 64;

// The part of `reward` that is within the member's allowance. `claimed` is the size of all its
// rewards in this period, and grows by this one.
double WithinAllowance(double reward, const Allowance& allowance, double& claimed);

// Ends a member's period, and takes its claim into what is usual.
void EndPeriod(double& claimed, Allowance& allowance);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_INFLUENCE_H_
