// The paper's "Rule discovery": specialization and covering.

#ifndef MHICS_ENGINE_INTERNAL_PAPER_DISCOVERY_H_
#define MHICS_ENGINE_INTERNAL_PAPER_DISCOVERY_H_

#include <span>
#include <vector>

#include "mhics/engine/internal/knowledge.h"
#include "mhics/engine/internal/scratch.h"

namespace mhics::internal::paper {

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

}  // namespace mhics::internal::paper

#endif  // MHICS_ENGINE_INTERNAL_PAPER_DISCOVERY_H_
