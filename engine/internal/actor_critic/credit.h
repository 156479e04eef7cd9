// The actor. Each free choice is remembered with the odds that its rivals had. Once its
// consequences are in, the rules of what was chosen move with its advantage, and the rules of what
// might have been chosen move against it.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CREDIT_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CREDIT_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Remembers the picks that newly drawn noise could have made otherwise.
void OpenCreditForPicks(const Context& context, const Knowledge& knowledge, NpcState& npc);

// Learns from the choices that were three horizons old when the current round began.
void SettleDueCredit(const Context& context, Knowledge& knowledge, NpcState& npc);

// Learns from every open choice, and leaves nothing of the past to be linked with what follows.
void SettleAllCredit(const Context& context, Knowledge& knowledge, NpcState& npc);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CREDIT_H_
