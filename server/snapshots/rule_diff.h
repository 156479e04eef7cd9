#ifndef MHICS_SERVER_SNAPSHOTS_RULE_DIFF_H_
#define MHICS_SERVER_SNAPSHOTS_RULE_DIFF_H_

#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

// How the rules of `after` differ from those of `before`: by motivation, the largest change first.
// Rules are paired by what they say. DiffSnapshotsRequest explains `min_change`. Any thread may
// call it.
std::vector<v1::RuleDiff> DiffRules(const Brain& before, const Brain& after, double min_change);

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_RULE_DIFF_H_
