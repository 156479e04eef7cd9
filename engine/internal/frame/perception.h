// Checks an observation and turns its numbers into values.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_PERCEPTION_H_
#define MHICS_ENGINE_INTERNAL_FRAME_PERCEPTION_H_

#include "absl/status/status.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// Checks all of `observation` and fills scratch.percept. Changes no brain.
absl::Status Sense(const Archetype& archetype, const Observation& observation, const NpcState& npc,
                   Scratch& scratch);

// Neither of these is about Percept::numbers.
bool SeesTheSame(const Percept& percept, const NpcState& npc);
void Perceive(const Percept& percept, NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_PERCEPTION_H_
