// For when a brain takes the place of another in a game that goes on, or is patched under it. Two
// brains given to one call must be of one archetype version.

#ifndef MHICS_ENGINE_SUCCESSION_H_
#define MHICS_ENGINE_SUCCESSION_H_

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// Whether both have last been told the same time, perceptions and signals, and run the same
// actions.
bool AtSameMoment(const Brain& a, const Brain& b);

// Settles the brain's open credit on what it knows so far, forgets its actions, and gives it the
// perceptions and signals of `predecessor`, which the game may never send again, and its memory,
// timers and cooldowns. Its next frame must resume.
void Succeed(Brain& brain, const Brain& predecessor, Workspace& workspace);

// Copies what SetMode, SetExploration and SetPersonality set.
void CopySettings(const Brain& from, Brain& to);

// Gives `to` the mode and the exploration that have been set on `from`, which may be of any
// version. If it has them already, or none has been set, it stays exactly as it is.
void KeepSteering(const Brain& from, Brain& to);

// Makes one of the NPC's own perceptions as if it had never been sent.
void ForgetPerception(Brain& brain, int perception);
void ForgetPerception(Member& member, int perception);

}  // namespace mhics

#endif  // MHICS_ENGINE_SUCCESSION_H_
