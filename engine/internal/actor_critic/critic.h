// The critic learns what reward each situation leads to. Choices get credit for its
// temporal-difference (TD) errors.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CRITIC_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CRITIC_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// After so many ticks without reward an NPC's choices teach that motivation nothing. They would
// only decay its rules while there is no one to play with.
inline constexpr uint32_t kMaxQuietTicks = 600;

// A brain that has never learned has no values, and nor has a motivation that a patch added.
void PrepareCritics(const Context& context, Knowledge& knowledge);

// Adds the frame's rewards from scratch.activity to the current tick, or begins the first.
void TakeRewards(const Context& context, Knowledge& knowledge, NpcState& npc);

// Closes the ticks that have ended by `time`, on what the NPC perceives now.
void CloseTicks(const Context& context, double time, Knowledge& knowledge, NpcState& npc);

// Closes the current tick, however short it was, when no more will follow. What the last situation
// promised is then lost.
void CloseLastTick(const Context& context, Knowledge& knowledge, NpcState& npc);

// Fills scratch.target_counts: by target literal, how many targets have it, up to a few.
void CountTargets(const Context& context, const NpcState& npc);

// The error that has built up in the current tick. It comes after CountTargets.
float ErrorSoFar(const Context& context, const Critic& critic, const NpcState& npc, int motivation);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CRITIC_H_
