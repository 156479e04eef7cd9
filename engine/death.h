// An NPC's last frame. Its signals are taken in, all open credit is settled, and `decision` has no
// actions and stops everything that ran. Bad input fails as in Brain::Decide and changes nothing.
// Workspace::activity covers the whole call.

#ifndef MHICS_ENGINE_DEATH_H_
#define MHICS_ENGINE_DEATH_H_

#include "absl/status/status.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/observation.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// The brain keeps what it learned, and may be given further frames.
absl::Status Die(Brain& brain, const Observation& last, Workspace& workspace, Decision& decision);

// The member has nothing more to give the brain: discard it.
absl::Status Die(Brain& brain, Member& member, const Observation& last, Workspace& workspace,
                 Decision& decision);

// For a member that goes without a last frame: it dies at the time of the one before, perceiving
// nothing new. A recording can then say so with a frame. False if it never had one.
bool Leave(Brain& brain, Member& member, Workspace& workspace);

}  // namespace mhics

#endif  // MHICS_ENGINE_DEATH_H_
