#include "mhics/engine/internal/paper/deletion.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace mhics::internal::paper {

std::vector<int> Survivors(const ClassifierSystem& rules, int action_count, int places) {
  std::vector<int> waiting(rules.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::stable_sort(waiting.begin(), waiting.end(),
                   [&](int a, int b) { return rules.vote(a).strength > rules.vote(b).strength; });
  std::vector<int> kept;
  // Goes through the waiting rules, strongest first.
  const auto admit = [&](auto deserves) {
    std::erase_if(waiting, [&](int rule) {
      if (!deserves(rule)) return false;
      kept.push_back(rule);
      return true;
    });
  };
  const auto has_room = [&] { return std::ssize(kept) < places; };

  admit([&](int rule) { return rules.IsPermanent(rule); });
  auto strongest = std::lround(0.25 * places);
  admit([&](int) { return has_room() && strongest-- > 0; });
  const double per_action = 0.75 * places / action_count;
  std::map<std::pair<int, int>, int> taken;
  admit([&](int rule) {
    const int conditions = rules.record(rule).conditions;
    const auto quota = std::lround(std::ldexp(per_action, -conditions));
    return has_room() && taken[{rules.vote(rule).action, conditions}]++ < quota;
  });
  admit([&](int) { return has_room(); });
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace mhics::internal::paper
