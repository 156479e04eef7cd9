// Where actor_critic's new rules come from. Whether one is kept is up to stepwise.h.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_DISCOVERY_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_DISCOVERY_H_

#include <span>

#include "mhics/engine/internal/actor_critic/examples.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Gives each motivation a fallback rule without conditions for every action that could need one.
void Cover(const Context& context, Knowledge& knowledge);

// Appends rules to be tried: variations of the `fitted` rules, with a condition less or another
// action, and the specializations of both kinds that go best with what the last fit left
// unexplained.
void AddCandidates(const ArchetypeSpec& spec, const Subject& subject, std::span<const int> fitted,
                   ClassifierSystem& rules);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_DISCOVERY_H_
