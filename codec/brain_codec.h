// A brain's whole state as bytes, and back. The bytes refer to the archetype's entries by position,
// so whoever stores them also records which archetype version they belong to.

#ifndef MHICS_CODEC_BRAIN_CODEC_H_
#define MHICS_CODEC_BRAIN_CODEC_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"

namespace mhics {

// A serialized mhics.v1.BrainState. Equal brains give equal bytes.
std::string EncodeBrain(const Brain& brain);

// The brain behaves exactly as the encoded one would have. Bytes that are no sound brain of this
// archetype give kDataLoss.
absl::StatusOr<Brain> DecodeBrain(std::string_view bytes,
                                  std::shared_ptr<const Archetype> archetype);

// What a copy of a shared brain has kept for the original (engine/population/crowd.h), as a
// serialized mhics.v1.ExperienceState. The copy then has none.
std::string TakeExperience(Brain& copy);

// Has a brain of the same archetype version learn from that. Bytes that are no such experience give
// kDataLoss, and change nothing.
absl::Status AbsorbExperience(std::string_view bytes, Brain& brain);

}  // namespace mhics

#endif  // MHICS_CODEC_BRAIN_CODEC_H_
