// The critic learns what reward each situation leads to. Its errors, the reward that it did not
// foresee, are what choices get credit for.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CRITIC_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CRITIC_H_

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal::actor_critic {

// After so many ticks without reward an NPC's choices teach that motivation nothing. They would
// only wear its rules away while there is no one to play with.
inline constexpr uint32_t kLull = 600;

// A brain that has never learned has no values, and nor has a motivation that a patch added.
void PrepareCritics(const Layout& layout, Knowledge& knowledge);

// Takes in the frame's rewards from scratch.activity, and closes the ticks that have passed.
void Criticize(const Context& context, Knowledge& knowledge, NpcState& npc);

// Closes the current tick, however short it was, when no more will follow.
void Conclude(const Context& context, Knowledge& knowledge, NpcState& npc);

// The error that has built up in the current tick.
float ErrorSoFar(const Context& context, const Critic& critic, const NpcState& npc, int motivation);

// Weakens the rules of each motivation whose reward has fallen for good, so that it explores again.
void ReheatAfterSlump(const Context& context, Knowledge& knowledge);
void Reheat(MotivationKnowledge& known);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CRITIC_H_
