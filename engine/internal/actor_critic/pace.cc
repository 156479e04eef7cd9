#include "mhics/engine/internal/actor_critic/pace.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal::actor_critic {
namespace {

constexpr double kTicksPerHorizon = 15;
constexpr double kHorizonsWaited = 3;
constexpr uint32_t kRoundsInWait = 8;
// Errors fade by a factor of e in this many horizons.
constexpr double kHorizonsToFade = 2.5;
constexpr double kLeastImportance = 0.1;
constexpr int kMostCubeRoots = 128;

}  // namespace

Pace::Pace(const ArchetypeSpec& spec) {
  const double horizon = spec.learning.horizon;
  tick_length = std::max(1.0, horizon / kTicksPerHorizon);
  ticks_waited =
      static_cast<uint32_t>(std::max(2.0, std::ceil(kHorizonsWaited * horizon / tick_length)));
  ticks_in_round = 1 + ticks_waited / kRoundsInWait;
  trace_fade = static_cast<float>(std::exp(-tick_length / horizon));
  error_fade = std::exp(-tick_length / (kHorizonsToFade * horizon));

  double greatest = 0;
  for (const MotivationSpec& motivation : spec.motivations) {
    greatest = std::max(greatest, motivation.personality);
  }
  for (const MotivationSpec& motivation : spec.motivations) {
    const double relative = greatest == 0 ? 1 : motivation.personality / greatest;
    importances.push_back(std::max(kLeastImportance, relative * std::sqrt(relative)));
  }
  for (int rules = 0; rules < std::min(spec.learning.max_rules, kMostCubeRoots); ++rules) {
    cube_roots.push_back(std::cbrt(static_cast<float>(rules)));
  }
}

}  // namespace mhics::internal::actor_critic
