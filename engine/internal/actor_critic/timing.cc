#include "mhics/engine/internal/actor_critic/timing.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal::actor_critic {
namespace {

enum Phase { kDuring, kLastTick, kSoonAfter, kShortTail, kLongTail };
constexpr int kTicksSoonAfter = 3;
constexpr float kShortFade = 0.82F;  // A tick.
// The phases' weights until the choices show where their effects lie.
constexpr Phases kPriorBlend = {0.25F, 0.98F, 0.9F, 0.3F, 0.2F};

}  // namespace

Phases SumPhases(const TdErrors& td) {
  Phases phases = {};
  const int end = std::min(td.end, td.ticks);
  float short_tail = 1;
  float long_tail = 1;
  for (int tick = 0; tick < td.ticks; ++tick) {
    float error = td.errors[static_cast<ptrdiff_t>(tick) * td.stride];
    const float earlier = tick == 0 ? td.before_start : 0;
    if (tick < end) {
      phases[tick + 1 < end ? kDuring : kLastTick] += error - earlier;
    } else if (tick < end + kTicksSoonAfter) {
      if (tick == end) {
        phases[kLastTick] += td.before_end - earlier;
        error -= td.before_end;
      }
      phases[kSoonAfter] += error;
    } else {
      long_tail *= td.fade;
      short_tail = std::min(long_tail, short_tail * kShortFade);
      phases[kShortTail] += short_tail * error;
      phases[kLongTail] += (long_tail - short_tail) * error;
    }
  }
  return phases;
}

Phases WeighPhases(Signal signal, const Phases& explained, double freedom, double unexplained) {
  // A need that has been met is neglected for a while, and grows back. That shows in the tails, and
  // would cancel the relief. It cannot show more clearly than the relief itself.
  const float regrowth =
      signal == Signal::kNeed ? *std::max_element(&explained[kDuring], &explained[kShortTail]) : 0;
  // Noise alone explains `freedom`. It takes an excess of `doubt` to outweigh the prior, which
  // also gives way once the rules explain a fair part of the errors.
  const double doubt = 12 * freedom + 5;
  Phases weights = {};
  for (int phase = 0; phase < kPhases; ++phase) {
    const double excess =
        std::max(0.0, explained[phase] - freedom - (phase >= kShortTail ? regrowth : 0));
    const double prior = kPriorBlend[phase] * std::pow(unexplained, 10);
    weights[phase] = static_cast<float>((excess + doubt * prior) / (excess + doubt));
  }
  return weights;
}

Phases BlendOf(const Fit& fit) { return fit.deviation > 0 ? fit.blend : kPriorBlend; }

}  // namespace mhics::internal::actor_critic
