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
constexpr double kPeriodsSaved = 20;

}  // namespace

double CapReward(double reward, const RewardCap& reward_cap, Claim& claim) {
  const double left = std::max(0.0, reward_cap.limit + claim.saved - claim.size);
  claim.size += std::abs(reward);
  return std::clamp(reward, -left, left);
}

void EndPeriod(Claim& claim, RewardCap& reward_cap) {
  claim.saved = std::clamp(claim.saved + reward_cap.limit - claim.size, 0.0,
                           kPeriodsSaved * reward_cap.limit);
  const double size = std::exchange(claim.size, 0);
  const uint32_t crowd = reward_cap.count - std::exchange(claim.began, reward_cap.count);
  if (size == 0) return;
  std::vector<double>& claims = reward_cap.claims;
  // The claims that are remembered span two periods, however large the crowd. Or a few members
  // whose frames come one after another would fill the list.
  if (++reward_cap.count % (1 + 2 * crowd / kClaimsRemembered) != 0) return;
  if (claims.size() == kClaimsRemembered) claims.erase(claims.begin());
  claims.push_back(size);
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
