// An archetype as it is stored and sent.

#ifndef MHICS_CODEC_ARCHETYPE_PROTO_H_
#define MHICS_CODEC_ARCHETYPE_PROTO_H_

#include <memory>

#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/v1/archetype.pb.h"

namespace mhics {

v1::Archetype ArchetypeToProto(const Archetype& archetype);

v1::LearningSpec::Mode ModeToProto(Mode mode);

// The result's spec equals that of the archetype which was encoded.
absl::StatusOr<std::shared_ptr<const Archetype>> ArchetypeFromProto(const v1::Archetype& proto);

}  // namespace mhics

#endif  // MHICS_CODEC_ARCHETYPE_PROTO_H_
