#include "mhics/engine/internal/actor_critic/influence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace mhics::internal::actor_critic {
namespace {

// With fewer, a wild claim could well be the median; until then nothing is allowed.
constexpr size_t kLeastClaims = 9;
constexpr double kTimesUsual = 2;

}  // namespace

double WithinAllowance(double reward, const Allowance& allowance, double& claimed) {
  const double left = std::max(0.0, allowance.limit - claimed);
  claimed += std::abs(reward);
  return std::clamp(reward, -left, left);
}

void EndPeriod(double& claimed, Allowance& allowance) {
  if (claimed == 0) return;
  std::vector<double>& claims = allowance.claims;
  if (claims.size() == kClaimsRemembered) claims.erase(claims.begin());
  claims.push_back(std::exchange(claimed, 0));
  if (claims.size() < kLeastClaims) return;
  // The median at first, and the 70th percentile once a minority is unlikely to reach it.
  const size_t rank =
      claims.size() < kClaimsRemembered ? claims.size() / 2 : claims.size() * 7 / 10;
  std::array<double, kClaimsRemembered> ranked;
  double* const end = std::copy(claims.begin(), claims.end(), ranked.data());
  std::nth_element(ranked.data(), &ranked[rank], end);
  allowance.limit = kTimesUsual * ranked[rank];
}

}  // namespace mhics::internal::actor_critic
