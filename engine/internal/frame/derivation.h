// The perceptions that no frame sends: memory, timers, thresholds and picks. These work on
// scratch.percept, before the NPC perceives it.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_DERIVATION_H_
#define MHICS_ENGINE_INTERNAL_FRAME_DERIVATION_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// Sets the memories and restarts the timers of an action that has just finished.
void NoteFinish(const Context& context, int action);

// Takes on a blackboard's memory and timers.
void Recall(const Context& context, const Blackboard& board);

// Puts memory and timers back as they were at birth.
void ClearMemory(const Context& context);

// Works out thresholds and picks. Only if Layout::derives.
void Derive(const Context& context, const NpcState& npc);

// Game seconds since a timer started at `since`, which is kNoNumber if it never has.
double TimerValue(double since, double now);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_DERIVATION_H_
