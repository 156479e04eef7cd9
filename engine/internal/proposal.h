// Level II: what each motivation's rules propose, and which of it may be chosen.

#ifndef MHICS_ENGINE_INTERNAL_PROPOSAL_H_
#define MHICS_ENGINE_INTERNAL_PROPOSAL_H_

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal {

// Marks in scratch.proposals what `never` and `unavailable` rule out. It comes first.
void MaskForbidden(const Context& context, const NpcState& npc);

// Matches every motivation's rules. A cell's strength is the greatest among its eligible rules for
// the paper learner, and their sum for actor_critic.
void Propose(const Context& context, const Knowledge& knowledge, const NpcState& npc);

// Masks what is cooling down, then lists in scratch.candidates all that is proposed and not masked,
// and any incumbent that is committed. They ascend by action and then by target.
void ListCandidates(const Context& context, const NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_PROPOSAL_H_
