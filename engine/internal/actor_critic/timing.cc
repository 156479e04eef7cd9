#include "mhics/engine/internal/actor_critic/timing.h"

#include <algorithm>
#include <cmath>
#include <utility>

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
constexpr double kMinWeight = 0.24;
// How many times its squared standard error counts against the evidence on a phase.
constexpr double kShrinkage = 7;
constexpr uint32_t kMinSamples = 50;
constexpr uint32_t kTimingMemory = 2000;

}  // namespace

Phases SumPhases(const TdErrors& td) {
  // By tick: the faded errors before it.
  std::array<double, kMaxTicksWaited + 1> before;
  std::array<double, kMaxTicksWaited + 1> fades;
  before[0] = 0;
  fades[0] = 1;
  double sum = -td.before_start;
  double fade = 1;
  for (int tick = 0; tick < td.ticks; ++tick) {
    sum += fade * td.errors[static_cast<ptrdiff_t>(tick) * td.stride];
    fade *= td.fade;
    before[tick + 1] = sum;
    fades[tick + 1] = fade;
  }
  const int end = std::min(td.end, td.ticks);
  Phases phases;
  double counted = 0;
  for (int phase = 0; phase < kPhases - 1; ++phase) {
    double until = before[std::clamp(end + kPhaseEnds[phase], 0, td.ticks)];
    if (phase == kLastTickPhase && end < td.ticks) {
      until += fades[end] * td.before_end - (end == 0 ? td.before_start : 0);
    }
    phases[phase] = until - std::exchange(counted, until);
  }
  phases.back() = before[td.ticks] - counted;
  return phases;
}

Phases PhaseWeights(const ChannelCritic& critic) {
  Phases weights = kPriorWeights;
  double full = 0;
  for (const double effect : critic.effects) full = std::max(full, kFullShare * std::abs(effect));
  if (full * full == 0 || critic.timed < kMinSamples) return weights;
  const double scale = 1 / full;
  const double shrinkage = kShrinkage / critic.timed;
  for (int phase = 0; phase < kPhases; ++phase) {
    const double share = std::min(1.0, std::abs(critic.effects[phase]) * scale);
    const double trust = full * full / (full * full + shrinkage * critic.squares[phase]);
    weights[phase] = std::max(kMinWeight, weights[phase] + trust * (share - weights[phase]));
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
