#ifndef MHICS_CODEC_WIRE_LASTING_INPUT_H_
#define MHICS_CODEC_WIRE_LASTING_INPUT_H_

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/v1/frame.pb.h"

namespace mhics {

// The perceptions and signals that `member`, or the brain's own NPC if that is null, remembers from
// its frames. Sent to that NPC they change nothing; sent to a new one, they put it in the same
// situation.
v1::NpcFrame LastingInput(const Brain& brain, const Member* member);

}  // namespace mhics

#endif  // MHICS_CODEC_WIRE_LASTING_INPUT_H_
