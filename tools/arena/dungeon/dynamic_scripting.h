// Dynamic Scripting (Spronck, Ponsen, Sprinkhuizen-Kuyper and Postma, 2006), as a contender. Before
// each encounter a script is drawn from a rulebase by weight. Afterwards the rules that fired gain
// or lose weight by how it went, and the others make up the difference.

#ifndef MHICS_TOOLS_ARENA_DUNGEON_DYNAMIC_SCRIPTING_H_
#define MHICS_TOOLS_ARENA_DUNGEON_DYNAMIC_SCRIPTING_H_

#include <utility>
#include <vector>

#include "mhics/tools/arena/rng.h"

namespace mhics::arena::dungeon {

// For one thread.
class RuleWeights {
 public:
  struct Settings {
    double max_weight;
    double min_weight;
    double max_reward;
    double max_penalty;
  };

  RuleWeights(std::vector<double> weights, Settings settings)
      : weights_(std::move(weights)), settings_(settings) {}

  const std::vector<double>& weights() const { return weights_; }

  // Up to `size` different rules; fewer if no more have any weight.
  std::vector<int> Draw(int size, Rng& rng) const;

  // `fitness` and `break_even` are from 0 to 1. The sum of the weights stays as it is.
  void Update(const std::vector<bool>& fired, double fitness, double break_even);

 private:
  std::vector<double> weights_;
  Settings settings_;
};

}  // namespace mhics::arena::dungeon

#endif  // MHICS_TOOLS_ARENA_DUNGEON_DYNAMIC_SCRIPTING_H_
