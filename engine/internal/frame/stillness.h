// A still frame repeats the NPC's last one before anything is due. It moves the NPC's clock and
// changes nothing else, so it makes no difference whether a game sends it.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_STILLNESS_H_
#define MHICS_ENGINE_INTERNAL_FRAME_STILLNESS_H_

#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/observation.h"

namespace mhics::internal {

// Whether the observation has no event, and no signal or circumstance that differs from the last.
bool RepeatsAllButPerceptions(const Observation& observation, const NpcState& npc);

// The game time at which something is next due, if nothing changes. Needs an earlier frame.
double QuietUntil(const BrainState& brain, const NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_STILLNESS_H_
