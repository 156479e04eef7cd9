#ifndef MHICS_ENGINE_INTERNAL_FRAME_RESUMPTION_H_
#define MHICS_ENGINE_INTERNAL_FRAME_RESUMPTION_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// Takes on the actions, cooldowns and blackboard of an observation that resumes, and forgets held
// noise. Of two running actions that share a resource, as they may after a patch, the later listed
// is stopped.
void Adopt(const Context& context, const Observation& observation, NpcState& npc,
           Decision& decision);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_RESUMPTION_H_
