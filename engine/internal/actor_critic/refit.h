// The actor. Now and then the advantages of the logged choices are regressed on the rules that
// matched, and each rule's strength becomes its authored one plus a gain times its effect.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REFIT_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REFIT_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Appends to a group's log, unless that is waiting to be cut, and to the context's experience.
void LogChoice(const Context& context, int group, const LoggedChoice& choice, Knowledge& knowledge);

// Refits the rules of one motivation in one group, and returns false if none are due. The work is
// bounded by the size of a log and a fixed number of rules, however long the brain has lived.
bool RefitIfDue(const Context& context, Knowledge& knowledge);

// Logs an even sample of at most so many of a group's choices, and refits as that needs.
void LogSample(const Context& context, std::span<const Experience* const> all, int group,
               uint32_t most, Knowledge& knowledge);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REFIT_H_
