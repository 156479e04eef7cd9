// How actor_critic makes and deletes rules.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_DISCOVERY_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_DISCOVERY_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Gives each motivation a fallback rule without conditions for every action that could need one.
void Cover(const Context& context, Knowledge& knowledge);

// A rule that could be made by adding one condition to another.
struct Specialization {
  int parent = -1;
  int perception = 0;
  Sensed value = kUnknown;
  float significance = 0;  // The square of its standard errors.
  float strength = 0;
  int weight = 0;  // As in a tally.
};

// Replaces `best` if the rule's tally shows a new specialization that is more significant.
void FindSpecialization(const Layout& layout, const ClassifierSystem& rules, int rule,
                        Specialization& best);

// Ends an update: makes `best` if there is one, and deletes rules past the limit. Now and then it
// reviews the rules: it prunes them, and hands the tallies to the busiest.
void Discover(const Context& context, const Specialization& best, MotivationKnowledge& known,
              MotivationActivity& activity);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_DISCOVERY_H_
