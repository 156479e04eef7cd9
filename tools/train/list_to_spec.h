#ifndef MHICS_TOOLS_TRAIN_LIST_TO_SPEC_H_
#define MHICS_TOOLS_TRAIN_LIST_TO_SPEC_H_

#include "mhics/tools/train/decision_list.h"

namespace mhics::train {

// The probe's base with the list as the rules of every motivation, so that it plays the same
// whichever is the most intense.
ArchetypeSpec ListToSpec(const Probe& probe, const Dataset& data, const DecisionList& list);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_LIST_TO_SPEC_H_
