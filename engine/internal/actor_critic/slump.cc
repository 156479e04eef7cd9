#include "mhics/engine/internal/actor_critic/slump.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal::actor_critic {
namespace {

// In stints.
constexpr uint32_t kLevelMemory = 16;
constexpr uint32_t kSpreadMemory = 48;
constexpr uint32_t kFewestSeen = 6;
// A silence is unusual if its chance was below this.
constexpr double kUnusual = 0.05;
// A cumulative sum test, in standard deviations: the most that one stint adds, what each takes
// off, and where the alarm goes.
constexpr double kMaxFall = 5;
constexpr double kDrift = 1;
constexpr double kAlarm = 8;

}  // namespace

bool IsSilent(const Slump& slump) {
  const RunningMean& unrewarded = slump.unrewarded;
  const double chance = (unrewarded.mean * unrewarded.samples + 0.5) / (unrewarded.samples + 1);
  return slump.silence > 0 && unrewarded.samples >= kFewestSeen &&
         std::pow(chance, slump.silence) < kUnusual;
}

void WatchForSlump(double outcome, double fullness, bool baseline, Slump& slump) {
  const bool was_silent = IsSilent(slump);
  if (baseline) {
    slump.baseline_pays = was_silent && outcome != 0;
    return;
  }
  slump.silence = outcome != 0 ? 0 : slump.silence + (was_silent ? 0 : 1);
  if (!IsSilent(slump)) {
    slump.unrewarded.Add(outcome == 0 ? 1 : 0, kSpreadMemory);
    slump.baseline_pays = false;
  } else if (!was_silent) {
    slump.alarm = 0;  // The last stints may have been cut short by the players' leaving.
  }
  if (outcome == 0 && !slump.baseline_pays) return;

  const double deviation = std::sqrt(slump.variance.mean);
  double fall = (slump.level.mean - outcome) * (slump.level.samples > 0 ? std::sqrt(fullness) : 1);
  if (slump.level.samples >= kFewestSeen && fall != 0) {
    const double deviations = fall / std::max(deviation, std::abs(fall) / kMaxFall);
    slump.alarm = std::max(0.0, slump.alarm + deviations - kDrift);
    // Or the first bad stint would make the next look usual.
    if (deviation > 0) fall = std::min(fall, 3 * deviation);
  }
  if (slump.level.samples > 0) slump.variance.Add(fall * fall, kSpreadMemory);
  slump.level.Add(slump.level.mean - fall, kLevelMemory);
}

void ReheatAfterSlump(const Context& context, Knowledge& knowledge) {
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    if (knowledge.motivations[motivation].critic.slump.alarm <= kAlarm) continue;
    context.layout.learner->Reheat(context.layout, motivation, knowledge);
    ++context.scratch.activity.motivations[motivation].reheats;
  }
}

}  // namespace mhics::internal::actor_critic
