#ifndef MHICS_TOOLS_ARENA_STATISTICS_H_
#define MHICS_TOOLS_ARENA_STATISTICS_H_

#include <span>
#include <vector>

namespace mhics::arena {

struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
};

// `values` must not be empty.
Spread SpreadOf(std::vector<double> values);

struct SignedRankTest {
  int pairs = 0;           // Those whose difference is not 0; the others are left out.
  double w = 0;            // The sum of the signed ranks: the paper's W.
  double p = 1;            // Two-sided.
  double p_one_sided = 1;  // For the direction that was observed.
};

// Wilcoxon's test of whether paired differences centre on 0. Equal sizes share their mean rank. The
// probabilities are exact, from all the ways to sign those ranks.
SignedRankTest Wilcoxon(std::span<const double> differences);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_STATISTICS_H_
