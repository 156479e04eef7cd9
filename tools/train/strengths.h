// The engine adds up the strengths of an action's rules, and knows no order. These are the least
// strengths at which it makes a decision list's choices, wherever the examples show them.

#ifndef MHICS_TOOLS_TRAIN_STRENGTHS_H_
#define MHICS_TOOLS_TRAIN_STRENGTHS_H_

#include <vector>

#include "mhics/tools/train/decision_list.h"

namespace mhics::train {

// By entry; for one that goes on, its action's persistence. Every motivation is to have the rules.
std::vector<double> StrengthsOf(const Dataset& data, const DecisionList& list,
                                const ArchetypeSpec& spec);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_STRENGTHS_H_
