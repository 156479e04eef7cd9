// The life of an action, from the reply that starts it to its end and its cooldown.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_RUNNING_ACTIONS_H_
#define MHICS_ENGINE_INTERNAL_FRAME_RUNNING_ACTIONS_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// Drops the actions that the game reports finished or refused. Returns whether any was running.
bool EndReported(const Context& context, const Observation& observation, NpcState& npc);

// Stops every action, and forgets cooldowns and held noise.
void StopAll(NpcState& npc, Decision& decision);

// Takes on the actions and cooldowns of an observation that resumes, and forgets held noise. Of two
// running actions that share a resource, as they may after a patch, the later listed is stopped.
void Adopt(const Context& context, const Observation& observation, NpcState& npc,
           Decision& decision);

// Stops the actions that are masked or whose target is gone, drops the cooldowns that are over, and
// makes the actions that remain the incumbents of the coming decision.
void StopImpossible(const Context& context, NpcState& npc, Decision& decision);

// Makes scratch.picks the running actions, and sets the time of the next decision.
void StartPicks(const Context& context, NpcState& npc, Decision& decision);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_RUNNING_ACTIONS_H_
