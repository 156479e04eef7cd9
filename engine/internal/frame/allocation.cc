#include <algorithm>
#include <numeric>

#include "mhics/engine/internal/frame/selection.h"

namespace mhics::internal {

bool Precedes(const Candidate& a, const Candidate& b) {
  if (a.committed != b.committed) return a.committed;
  if (a.priority != b.priority) return a.priority > b.priority;
  if (a.midway != b.midway) return a.midway;
  const double a_score = a.executable_intensity + a.noise;
  const double b_score = b.executable_intensity + b.noise;
  if (a_score != b_score) return a_score < b_score;
  if (a.draw != b.draw) return a.draw < b.draw;
  return a.incumbent && !b.incumbent;
}

void Allocate(const Layout& layout, Scratch& scratch) {
  const std::vector<Candidate>& candidates = scratch.candidates;
  std::vector<int>& possible = scratch.order;
  possible.resize(candidates.size());
  std::iota(possible.begin(), possible.end(), 0);
  scratch.picks.clear();
  scratch.rivals.clear();
  while (!possible.empty()) {
    const int best = *std::min_element(possible.begin(), possible.end(), [&](int a, int b) {
      return Precedes(candidates[a], candidates[b]);
    });
    const int first_rival = static_cast<int>(scratch.rivals.size());
    std::erase_if(possible, [&](int other) {
      if (!layout.Conflict(candidates[best].action, candidates[other].action)) return false;
      scratch.rivals.push_back(other);
      return true;
    });
    scratch.picks.push_back(
        {best, first_rival, static_cast<int>(scratch.rivals.size()) - first_rival});
  }
}

}  // namespace mhics::internal
