// An explanation by name, as it is sent and shown. Any thread may call these.

#ifndef MHICS_CODEC_EXPLANATION_PROTO_H_
#define MHICS_CODEC_EXPLANATION_PROTO_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/engine/explanation.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics {

// `running` is what the NPC runs. The result is at most 3 MiB, whatever the archetype.
v1::Explanation ExplanationToProto(const Explanation& explanation, const Archetype& archetype,
                                   std::span<const ActionRef> running);

// The last decision of `member`, or of the brain's own NPC if that is null. kFailedPrecondition
// before its first frame.
absl::StatusOr<v1::Explanation> ExplainByName(const Brain& brain, const Member* member);

// What to tell the user about NPCs of which HasClockFault holds.
std::string ClockWarning(const Archetype& archetype);

}  // namespace mhics

#endif  // MHICS_CODEC_EXPLANATION_PROTO_H_
