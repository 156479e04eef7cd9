// The life of an action, from the reply that starts it to its end and its cooldown. A running
// sequence is an entry of NpcState::running, and so is its current step, at every depth.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_RUNNING_ACTIONS_H_
#define MHICS_ENGINE_INTERNAL_FRAME_RUNNING_ACTIONS_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// Ends the actions that the game reports finished or refused, and moves their sequences on. Returns
// whether any was running.
bool EndReported(const Context& context, const Observation& observation, NpcState& npc);

// Stops the actions that have run for their `timeout`. Returns whether there were any.
bool StopTimedOut(const Context& context, NpcState& npc, Decision& decision);

// Stops every action, and forgets held noise.
void StopAll(const Context& context, NpcState& npc, Decision& decision);

// Starts an action's cooldown at `time`, if it has one.
void StartCooldown(const Layout& layout, int action, double time, NpcState& npc);

// Stops the actions that are masked or whose target is gone, drops the cooldowns that are over, and
// makes the actions that remain the incumbents of the coming decision.
void StopImpossible(const Context& context, NpcState& npc, Decision& decision);

// Makes scratch.picks the running actions, and sets the time of the next decision.
void StartPicks(const Context& context, NpcState& npc, Decision& decision);

// Lists in `decision` what the game is to run.
void ReportRunning(const Layout& layout, NpcState& npc, Decision& decision);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_RUNNING_ACTIONS_H_
