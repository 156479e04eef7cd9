// Grows one rule for one place in a decision list, a condition at a time, by a beam search on what
// it would mend and spoil there.

#ifndef MHICS_TOOLS_TRAIN_RULE_GROWTH_H_
#define MHICS_TOOLS_TRAIN_RULE_GROWTH_H_

#include <vector>

#include "mhics/tools/train/decision_list.h"

namespace mhics::train {

class RuleGrower {
 public:
  // For a rule of `action` that would go before the entry at `position`. `play` is the list's. It
  // reads no feature that costs more than `most_cost`.
  RuleGrower(const Dataset& data, const DecisionList& list, const Play& play, int action,
             int position, double most_cost);

  // The best conditions that include `start`. Each costs `price` times its feature's cost. Only
  // with `sees_running` may one read Feature::Kind::kRunning.
  std::vector<Literal> Grow(const std::vector<Literal>& start, double price,
                            bool sees_running) const;

 private:
  // How the loss would fall in one example, by which of its options the rule matches.
  struct Stake {
    int example = 0;
    float alone = 0;   // Only the AI's.
    float shared = 0;  // That and others.
    float other = 0;   // Only others.
  };
  struct Tally;
  struct Candidate;

  void Extend(const Candidate& parent, double before, bool sees_running,
              std::vector<Candidate>& children) const;

  const OptionTable& table_;
  double most_cost_;
  std::vector<Stake> stakes_;
};

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_RULE_GROWTH_H_
