// Checks and salvages a store that no server has open. For one thread.

#ifndef MHICS_SERVER_SNAPSHOTS_STORE_CHECK_H_
#define MHICS_SERVER_SNAPSHOTS_STORE_CHECK_H_

#include <cstddef>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/storage/store.h"

namespace mhics {

// Told of each fault, in a sentence.
using FaultReport = std::function<void(const std::string&)>;

// What is sound.
struct StoreCounts {
  size_t brains = 0;
  size_t archetype_versions = 0;
  size_t snapshots = 0;
};

// Decodes every archetype version, brain and snapshot. It fails if a server would not start on the
// store, which should be open for reading only.
absl::StatusOr<StoreCounts> VerifyStore(Store& store, const FaultReport& report);

// Copies what can be read into an empty store, which no server accepts until the copy is whole. A
// brain that cannot be read stays a damaged brain there, so that no game is given a new one for it.
absl::Status SalvageStore(Store& from, Store& to, const FaultReport& report);

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_STORE_CHECK_H_
