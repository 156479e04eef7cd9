// Level III's noise. Drawn anew in every frame it would make an NPC dither, and no action would run
// to its end, so each channel holds its draw.

#ifndef MHICS_ENGINE_INTERNAL_NOISE_H_
#define MHICS_ENGINE_INTERNAL_NOISE_H_

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal {

// The longest time for which a draw is held, in game seconds.
double NoiseHold(const LearningSpec& learning);

// Draws anew, and marks in scratch.redrawn, each channel whose action has ended or whose hold has
// run out. With actor_critic, so does a change in what the NPC perceives, at most once a second, on
// a channel that is unused or on which the game has never reported an end.
void Redraw(const Context& context, bool situation_changed, NpcState& npc);

// Sets each candidate's noise: Gaussian, in deviations of the Executable Intensities, for the paper
// learner; Gumbel for actor_critic, which makes the choice a softmax.
void AddNoise(const Context& context, const Knowledge& knowledge, const NpcState& npc);

// Whether any pick in the scratch has a rival that would have preceded it without noise.
bool NoiseDecided(const Scratch& scratch);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_NOISE_H_
