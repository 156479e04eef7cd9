#ifndef MHICS_STORAGE_WALK_H_
#define MHICS_STORAGE_WALK_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "mhics/storage/store.h"

namespace mhics {

// Keys of a table that damage hides: from `first` up to and including `last`.
struct Gap {
  std::string first;
  std::string last;
  absl::Status cause;
};

// Gives `take` every row of a table that can be read, in order, and steps over damage; a gap may
// also cover intact rows between two damaged ones. Any other failure, or one of `take`, ends the
// walk. Nothing may write to the store meanwhile.
absl::Status WalkTable(Store& store, Table table, const std::function<absl::Status(Row)>& take,
                       const std::function<void(const Gap&)>& skipped);

}  // namespace mhics

#endif  // MHICS_STORAGE_WALK_H_
