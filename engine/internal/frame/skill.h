// Playing below one's best. With some draws of noise a channel *lapses*: it pauses for a moment, or
// slips to any action that the rules propose. A lapse only changes noise, so it crosses no
// priority, `commit` or `never`, and nothing is learned from it.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_SKILL_H_
#define MHICS_ENGINE_INTERNAL_FRAME_SKILL_H_

#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// What the game has set, or else what the brain's difficulty gives.
double SkillOf(const BrainState& brain, const NpcState& npc);

// For a draw that has just got its key.
void DrawLapse(double skill, Draw& draw);

// Gives the candidate that a lapse chooses the noise to win.
void AddLapses(const Context& context, const NpcState& npc);

// With a difficulty: takes in the frame's outcome, if any. A member keeps one skill for a whole
// encounter.
void NoteOutcome(const Context& context, const Observation& observation, BrainState& brain,
                 NpcState& npc);

// Moves the skill towards winning the share `target`, by stochastic approximation.
void Steer(double target, Encounter encounter, Difficulty& difficulty);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_SKILL_H_
