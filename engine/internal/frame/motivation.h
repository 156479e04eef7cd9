// Level I: from the game's signals to Motivational Intensities and rewards.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_MOTIVATION_H_
#define MHICS_ENGINE_INTERNAL_FRAME_MOTIVATION_H_

#include <span>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/internal/state/brain_state.h"

namespace mhics::internal {

// 0.5 at a tie, falling as `own` pulls ahead. The paper's printed formula is 0.32 at a tie and
// divides by zero at the start; this is the curve that its text and figures describe.
double ScoreMotivationValue(double own, double rival);

double MotivationValue(const MotivationSpec& motivation, const LastSignals& received);
// The NPC's own, or else that of the brain that it shares, or else the archetype's.
double PersonalityFactor(const BrainState& brain, const NpcState& npc, int motivation);
double MotivationalIntensity(const BrainState& brain, const NpcState& npc, int motivation);

// What the NPC wants low, in the game's units: `rival - own`, or the need.
double Shortfall(const MotivationSpec& motivation, const LastSignals& received);

struct SignalChange {
  bool personality = false;
  bool baseline = false;  // A field arrived for the first time.
};

// Takes in checked signals, and adds each motivation's reward to `activity`.
SignalChange ReceiveSignals(const Readings& signals, std::span<LastSignals> last_signals,
                            std::vector<MotivationActivity>& activity);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_MOTIVATION_H_
