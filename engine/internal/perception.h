// Checks an observation and turns its numbers into values.

#ifndef MHICS_ENGINE_INTERNAL_PERCEPTION_H_
#define MHICS_ENGINE_INTERNAL_PERCEPTION_H_

#include "absl/status/status.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal {

// The band of `number`, for a perception that was in band `previous`.
Sensed BandOf(const PerceptionSpec& perception, double number, Sensed previous);

// Checks all of `observation` and fills scratch.percept. Changes no brain.
absl::Status Sense(const Context& context, const Observation& observation, const NpcState& npc);

// Makes scratch.percept what the NPC perceives. Returns whether that is a change.
bool Perceive(const Percept& percept, NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_PERCEPTION_H_
