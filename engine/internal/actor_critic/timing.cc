#include "mhics/engine/internal/actor_critic/timing.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal::actor_critic {
namespace {

// Where the phases end, in ticks from the end of the action. The last has no end.
constexpr std::array<int, kPhases - 1> kPhaseEnds = {-1, 0, 1, 3, 7, 15};
constexpr int kLastTickPhase = 1;

// Until there is evidence, effects are expected soon after the end.
constexpr Phases kPriorWeights = {0.3, 1, 1, 1, 0.5, 0.7, 0.15};
// A phase whose effect is this share of the greatest counts in full.
constexpr double kFullShare = 0.8;
// No phase is ignored: a late effect that the rules know nothing of yet must be able to show.
constexpr double kLeastWeight = 0.24;
// How many times its squared standard error counts against the evidence on a phase.
constexpr double kDoubt = 7;
constexpr uint32_t kLeastSamples = 50;
constexpr uint32_t kTimingMemory = 2000;

}  // namespace

Phases SumPhases(const Aftermath& aftermath) {
  Phases phases = {};
  const int end = std::min(aftermath.end, aftermath.ticks);
  double weight = 1;
  double counted = aftermath.before_start;  // The part of this tick that is not to be added.
  for (int tick = 0, phase = 0; tick < aftermath.ticks; ++tick) {
    while (phase < kPhases - 1 && tick >= end + kPhaseEnds[phase]) ++phase;
    if (tick == end) {
      phases[kLastTickPhase] += weight * (aftermath.before_end - counted);
      counted = aftermath.before_end;
    }
    phases[phase] +=
        weight * (aftermath.errors[static_cast<ptrdiff_t>(tick) * aftermath.stride] - counted);
    counted = 0;
    weight *= aftermath.fade;
  }
  return phases;
}

Phases PhaseWeights(const ChannelCritic& critic) {
  Phases weights = kPriorWeights;
  double full = 0;
  for (const double effect : critic.effects) full = std::max(full, kFullShare * std::abs(effect));
  if (full * full == 0 || critic.timed < kLeastSamples) return weights;
  for (int phase = 0; phase < kPhases; ++phase) {
    const double share = std::min(1.0, std::abs(critic.effects[phase]) / full);
    const double trust = 1 / (1 + kDoubt * critic.squares[phase] / critic.timed / (full * full));
    weights[phase] = std::max(kLeastWeight, std::lerp(weights[phase], share, trust));
  }
  return weights;
}

void LearnTiming(const Phases& phases, double expectation, ChannelCritic& critic) {
  if (expectation == 0) return;
  if (critic.timed < kTimingMemory) ++critic.timed;
  const double rate = 1.0 / critic.timed;
  for (int phase = 0; phase < kPhases; ++phase) {
    const double effect = std::clamp(expectation, -1.0, 1.0) * phases[phase];
    critic.effects[phase] += rate * (effect - critic.effects[phase]);
    critic.squares[phase] += rate * (effect * effect - critic.squares[phase]);
  }
}

}  // namespace mhics::internal::actor_critic
