// The paper's "Rule discovery" and "Deletion mechanism".

#ifndef MHICS_ENGINE_INTERNAL_PAPER_DISCOVERY_H_
#define MHICS_ENGINE_INTERNAL_PAPER_DISCOVERY_H_

#include <span>
#include <vector>

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::paper {

// Moves `estimate` towards `sample`. The paper updates both Eval and strengths so.
constexpr double WidrowHoff(double estimate, double sample, double rate) {
  return estimate + rate * (sample - estimate);
}

// A tally has two words for each literal: 1 once that specialization has been recorded, and the
// bits of its strength.
inline int TallySize(const Vocabulary& vocabulary) { return 2 * vocabulary.literals(); }

// The strength above which a specialization is "significantly higher": the third quartile plus the
// interquartile distance. Quartiles are interpolated linearly. Sorts `strengths`, which is not
// empty.
double SpecializationThreshold(std::vector<float>& strengths);

// Credits `slope` to each specialization of `rule` that held in `perceptions`, and creates the
// strongest new one that passes the threshold. Returns whether it did.
bool Specialize(const Context& context, ClassifierSystem& rules, int rule,
                std::span<const Sensed> perceptions, double slope);

// Gives a motivation a rule without conditions for each possible action that it has just failed to
// propose. Returns whether it made any.
bool Cover(const Context& context, Knowledge& knowledge);

// The rules to keep, ascending: `places` of them, or all the authored and covering ones if those
// are more. A quarter of the places go to the strongest rules. The rest are divided evenly among
// the actions, and an action's places go by halves to its strongest rules with one condition, with
// two, and so on. Quotas are rounded to nearest; places left over go by strength.
std::vector<int> Survivors(const ClassifierSystem& rules, int action_count, int places);

}  // namespace mhics::internal::paper

#endif  // MHICS_ENGINE_INTERNAL_PAPER_DISCOVERY_H_
