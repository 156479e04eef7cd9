// What a patch does to the archetypes that extend the patched one. Any thread may call it.

#ifndef MHICS_SERVER_SNAPSHOTS_FAMILY_PLAN_H_
#define MHICS_SERVER_SNAPSHOTS_FAMILY_PLAN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/catalog.h"

namespace mhics {

struct FamilyPlan {
  // Each has the patches under one topmost base, with every base before its children.
  std::vector<std::vector<Patch>> families;
  std::vector<std::string> left_behind;  // A sentence for each child that cannot follow its base.
};

struct FamilyOptions {
  bool applied = true;  // Of the given archetypes. A child that follows stays as it was.
  bool discard_learning = false;
  bool mend = false;  // Also look at the children of other bases, which may be out of date.
};

// Plans a patch for each of `given`, and for each descendant that then changes. A child is merged
// with the server's base, unless that has lost its file or was never there.
//
// It fails if one of `given`, or a served child that they change, does not resolve or lacks
// consent. Any other such child is left behind, so that it can never block a patch, an undo or a
// start.
absl::StatusOr<FamilyPlan> PlanFamilies(const Catalog& catalog, Catalog::Archetypes given,
                                        FamilyOptions options);

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_FAMILY_PLAN_H_
