// Patches that say what they drop, and can be undone. docs/patching.md states the guarantees. Any
// thread may call these, and they wait for the disk.

#ifndef MHICS_SERVER_SNAPSHOTS_PATCHING_H_
#define MHICS_SERVER_SNAPSHOTS_PATCHING_H_

#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/host.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/v1/steering.pb.h"

namespace mhics {

// Whether it goes back to an earlier version, which needs no consent. An export that once replaced
// what brains had learned does not count: it would do so again.
bool IsRollback(const Patch& patch);

// kFailedPrecondition, with the losses, if any of the patches needs an operator's consent and
// `discard_learning` does not give it.
absl::Status CheckConsent(std::span<const Patch> patches, bool discard_learning);

// What ApplyPatches would do, with the counts of brains and rules.
absl::StatusOr<v1::PatchOutcome> DryRunPatches(Host& host, Snapshots& snapshots,
                                               std::span<const Patch> patches,
                                               const Proceed& proceed);

// Publishes the patches of one family, all or none. If they drop learning and `snapshot` is set, it
// first takes one automatic snapshot of them all. It logs what is gone, and how to undo that.
// Returns the first one's outcome, with the others as its children.
absl::StatusOr<v1::PatchOutcome> ApplyPatches(Host& host, Snapshots& snapshots,
                                              std::span<const Patch> patches, bool snapshot,
                                              const Proceed& proceed);

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_PATCHING_H_
