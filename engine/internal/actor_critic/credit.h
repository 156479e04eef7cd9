// Each free choice is remembered with the odds that its rivals had. Once its consequences are in,
// it goes into the brain's log.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CREDIT_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CREDIT_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Remembers the picks that newly drawn noise could have made otherwise.
void OpenCreditForPicks(const Context& context, const Knowledge& knowledge, NpcState& npc);

// Logs the choices that were three horizons old when the current round began.
void SettleDueCredit(const Context& context, Knowledge& knowledge, NpcState& npc);

// Logs every open choice, and leaves nothing of the past to be linked with what follows.
void SettleAllCredit(const Context& context, Knowledge& knowledge, NpcState& npc);

// Keeps the choices of an action that never started out of the log.
void MarkRefused(const Running& refused, OpenCredit& credit);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_CREDIT_H_
