#include "mhics/tools/arena/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mhics::arena {
namespace {

// Equal counts can differ in their last bits once they are turned into rates and subtracted.
constexpr double kTieTolerance = 1e-9;

}  // namespace

Spread SpreadOf(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return {.median = median, .min = values.front(), .max = values.back()};
}

SignedRankTest Wilcoxon(std::span<const double> differences) {
  std::vector<double> sorted(differences.begin(), differences.end());
  std::erase(sorted, 0.0);
  std::sort(sorted.begin(), sorted.end(),
            [](double a, double b) { return std::abs(a) < std::abs(b); });

  // Ranks are doubled, so that shared ones are whole numbers too. chance[s] is the probability that
  // the positive ones among the ranks so far sum to s.
  const size_t pairs = sorted.size();
  const size_t all = pairs * (pairs + 1);
  std::vector<double> chance(all + 1);
  chance[0] = 1;
  size_t positive = 0;
  size_t reach = 0;
  for (size_t first = 0, end = 0; first < pairs; first = end) {
    const double size = std::abs(sorted[first]) * (1 + kTieTolerance);
    while (end < pairs && std::abs(sorted[end]) <= size) ++end;
    const size_t rank = first + 1 + end;
    for (size_t i = first; i < end; ++i) {
      if (sorted[i] > 0) positive += rank;
      reach += rank;
      for (size_t sum = reach + 1; sum-- > 0;) {
        chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
      }
    }
  }
  const auto tail = static_cast<std::ptrdiff_t>(std::min(positive, all - positive));
  const double one_sided = std::accumulate(chance.begin(), chance.begin() + tail + 1, 0.0);
  return {.pairs = static_cast<int>(pairs),
          .w = static_cast<double>(positive) - static_cast<double>(all) / 2,
          .p = std::min(1.0, 2 * one_sided),
          .p_one_sided = one_sided};
}

}  // namespace mhics::arena
