#include "mhics/engine/internal/actor_critic/reward_cap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace mhics::internal::actor_critic {
namespace {

// With fewer, a wild claim could well be the median; until then nothing is allowed.
constexpr size_t kMinClaims = 9;
constexpr double kTimesUsual = 2;

}  // namespace

double CapReward(double reward, const RewardCap& reward_cap, double& claimed) {
  const double left = std::max(0.0, reward_cap.limit - claimed);
  claimed += std::abs(reward);
  return std::clamp(reward, -left, left);
}

void EndPeriod(double& claimed, RewardCap& reward_cap) {
  if (claimed == 0) return;
  std::vector<double>& claims = reward_cap.claims;
  if (claims.size() == kClaimsRemembered) claims.erase(claims.begin());
  claims.push_back(std::exchange(claimed, 0));
  if (claims.size() < kMinClaims) return;
  // The median at first, and the 70th percentile once a minority is unlikely to reach it.
  const size_t rank =
      claims.size() < kClaimsRemembered ? claims.size() / 2 : claims.size() * 7 / 10;
  std::array<double, kClaimsRemembered> ranked;
  double* const end = std::copy(claims.begin(), claims.end(), ranked.data());
  std::nth_element(ranked.data(), &ranked[rank], end);
  reward_cap.limit = kTimesUsual * ranked[rank];
}

}  // namespace mhics::internal::actor_critic
