// What a situation is worth to a motivation: the sum of a part for each perceived value.
//
// One sum cannot say that the way home is good for a soldier with the flag and bad for one without.
// Its errors would then punish the carrier for every step home, until it stood still. So the
// perceived value that matters most becomes the pivot, and while that holds each value has a second
// part. Parts for all pairs of values learn no better, and grow with the square of the archetype.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_VALUE_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_VALUE_H_

#include <span>

#include "mhics/engine/internal/base/vocabulary.h"
#include "mhics/engine/internal/state/knowledge.h"

namespace mhics::internal::actor_critic {

// Targets in which a literal holds are counted up to this, and each weighs so much in a trace.
inline constexpr uint8_t kMostTargetsCounted = 3;
inline constexpr float kTargetWeight = 0.5F;

double ValueOf(const Vocabulary& vocabulary, const Critic& critic,
               std::span<const Sensed> perceptions, std::span<const uint8_t> targets);

// Learns from the error of a tick that began with `perceptions`. `trace` is OpenCredit's.
void LearnValue(const Vocabulary& vocabulary, std::span<const Sensed> perceptions,
                std::span<const float> trace, double error, Critic& critic);

// Takes another pivot, if one matters far more than the present one.
void ReviewPivot(const Vocabulary& vocabulary, Critic& critic);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_VALUE_H_
