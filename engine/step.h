// One frame of one NPC, whether it has a brain of its own or shares one, and whether it lives on.

#ifndef MHICS_ENGINE_STEP_H_
#define MHICS_ENGINE_STEP_H_

#include "absl/status/status.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/observation.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// As Brain::Decide, for `member`, or for the brain's own NPC if that is null.
//
// With `died` it is the NPC's last frame: its signals count, all open credit is settled, and
// `decision` stops everything. A brain may then be given further frames, but a member may not.
// Workspace::activity covers the whole call.
absl::Status Step(Brain& brain, Member* member, const Observation& observation, bool died,
                  Workspace& workspace, Decision& decision);

// For less than so many game milliseconds after the NPC's last frame, another with the same input
// and no event only repeats its running actions. Such frames can be left out, and the NPC goes on
// exactly as if it had had them, provided that its next one gives Observation::still_until. It no
// longer holds once the brain is steered, patched or replaced.
uint32_t QuietMilliseconds(const Brain& brain, const Member* member);

// Stands for such frames up to `time`, if no other follows. Does nothing unless they were still.
void KeepStill(Brain& brain, Member* member, double time);

// For a member that goes without a last frame: it dies at the time of the one before, perceiving
// nothing new. A recording can then say so with a frame. False if it never had one.
bool Leave(Brain& brain, Member& member, Workspace& workspace);

}  // namespace mhics

#endif  // MHICS_ENGINE_STEP_H_
