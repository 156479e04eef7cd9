#include "mhics/tools/arena/dungeon/dynamic_scripting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mhics::arena::dungeon {

std::vector<int> RuleWeights::Draw(int size, Rng& rng) const {
  std::vector<double> left = weights_;
  std::vector<int> script;
  while (std::ssize(script) < size) {
    double draw = rng.Uniform() * std::accumulate(left.begin(), left.end(), 0.0);
    const auto drawn = std::ranges::find_if(left, [&](double w) { return (draw -= w) < 0; });
    if (drawn == left.end()) break;
    script.push_back(static_cast<int>(drawn - left.begin()));
    *drawn = 0;
  }
  return script;
}

void RuleWeights::Update(const std::vector<bool>& fired, double fitness, double break_even) {
  const auto count = static_cast<double>(weights_.size());
  const auto active = static_cast<double>(std::count(fired.begin(), fired.end(), true));
  if (active == 0 || active == count || fitness == break_even) return;
  const double change = fitness < break_even
                            ? settings_.max_penalty * (fitness - break_even) / break_even
                            : settings_.max_reward * (fitness - break_even) / (1 - break_even);
  for (size_t rule = 0; rule < weights_.size(); ++rule) {
    weights_[rule] += fired[rule] ? change : -change * active / (count - active);
  }
  // What the limits cut off is spread over all the rules, until next to nothing is left.
  for (double remainder = 0;;) {
    const double share = std::exchange(remainder, 0) / count;
    for (double& weight : weights_) {
      const double wanted = weight + share;
      weight = std::clamp(wanted, settings_.min_weight, settings_.max_weight);
      remainder += wanted - weight;
    }
    if (std::abs(remainder) < 1e-6) return;
  }
}

}  // namespace mhics::arena::dungeon
