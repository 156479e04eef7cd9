// The actor. Now and then the advantages of the logged choices are regressed on the rules that
// matched, and each rule's strength becomes its authored one plus a gain times its effect.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REFIT_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REFIT_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Appends to a group's log, unless that is waiting to be cut.
void LogChoice(const Layout& layout, int group, const LoggedChoice& choice, Knowledge& knowledge);

// Refits the rules of one motivation in one group, if any are due. The work is bounded by the size
// of a log and a fixed number of rules, however long the brain has lived.
void RefitIfDue(const Context& context, Knowledge& knowledge);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REFIT_H_
