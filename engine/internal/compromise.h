// Level III: each candidate's distance from the zenith, the point at which every motivation would
// have its own favourite.

#ifndef MHICS_ENGINE_INTERNAL_COMPROMISE_H_
#define MHICS_ENGINE_INTERNAL_COMPROMISE_H_

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal {

// What actor_critic takes off a candidate's Executable Intensity. One unit is a factor of e in its
// odds at exploration 1.
double AuthoredBonus(const Context& context, const Candidate& candidate);
double IncumbentBonus(const Context& context, const Candidate& candidate);

// Sets the weights, the zenith and each candidate's Executable Intensity. For actor_critic it also
// appends idling as a candidate, on the channels where that could be the better choice.
void Compromise(const Context& context, const Knowledge& knowledge, const NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_COMPROMISE_H_
