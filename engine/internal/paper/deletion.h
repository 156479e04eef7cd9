// The paper's "Deletion mechanism".

#ifndef MHICS_ENGINE_INTERNAL_PAPER_DELETION_H_
#define MHICS_ENGINE_INTERNAL_PAPER_DELETION_H_

#include <vector>

#include "mhics/engine/internal/classifier_system.h"

namespace mhics::internal::paper {

// The rules to keep, ascending: `places` of them, or all the authored and covering ones if those
// are more. A quarter of the places go to the strongest rules. The rest are divided evenly among
// the actions, and an action's places go by halves to its strongest rules with one condition, with
// two, and so on. Quotas are rounded to nearest; places left over go by strength.
std::vector<int> Survivors(const ClassifierSystem& rules, int action_count, int places);

}  // namespace mhics::internal::paper

#endif  // MHICS_ENGINE_INTERNAL_PAPER_DELETION_H_
