// An NPC's blackboard, to and from the form by name that a game keeps through an outage.

#ifndef MHICS_CODEC_WIRE_BLACKBOARD_PROTO_H_
#define MHICS_CODEC_WIRE_BLACKBOARD_PROTO_H_

#include <cstddef>

#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"
#include "mhics/v1/packed_frame.pb.h"

namespace mhics {

v1::Blackboard BlackboardToProto(const Blackboard& board, const Archetype& archetype);

// Leaves out what the archetype has no place for, as after a patch, and times later than `now`.
Blackboard BlackboardFromProto(const v1::Blackboard& proto, const Archetype& archetype, double now);

// No fewer than the bytes that one NPC's blackboard adds to a frame or a reply.
size_t BlackboardSizeBound(const ArchetypeSpec& spec);

}  // namespace mhics

#endif  // MHICS_CODEC_WIRE_BLACKBOARD_PROTO_H_
