// Bounds what one member can teach a shared brain. In each half minute its rewards count for no
// more than twice what most members report, so a few that report huge ones weigh about as much as
// any. What it leaves of that it saves, for a rare large reward.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REWARD_CAP_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REWARD_CAP_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/npc_state.h"

namespace mhics::internal::actor_critic {

inline constexpr uint32_t kTicksInCapPeriod = 30;
inline constexpr size_t kClaimsRemembered = 64;

// The part of `reward` that is within the member's cap. The claim grows by all of it.
double CapReward(double reward, const RewardCap& reward_cap, Claim& claim);

// Ends a member's period, and updates the cap from its claim.
void EndPeriod(Claim& claim, RewardCap& reward_cap);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REWARD_CAP_H_
