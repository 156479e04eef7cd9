// Hill climbing on whole decision lists: rules are added, grown anew, moved and deleted for as long
// as that lowers the loss plus a price for every rule and condition.

#ifndef MHICS_TOOLS_TRAIN_LIST_SEARCH_H_
#define MHICS_TOOLS_TRAIN_LIST_SEARCH_H_

#include "mhics/tools/train/decision_list.h"

namespace mhics::train {

// Entries that go on do not count as rules.
DecisionList SearchList(const Dataset& data, int max_rules);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_LIST_SEARCH_H_
