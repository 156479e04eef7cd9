// What one settled choice does to one motivation's rules.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_UPDATE_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_UPDATE_H_

#include <span>

#include "mhics/engine/internal/actor_critic/timing.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// One choice, as a training example.
struct Sample {
  Situation situation;
  std::span<const Share> shares;
  int channel = 0;
  uint32_t tick = 0;
};

// Works out in the scratch what is the same for every motivation. It comes before Update.
void PrepareSample(const Context& context, const Sample& sample);

// The rules are matched again, so those made since the choice take part.
void Update(const Context& context, const Sample& sample, int motivation, const Phases& phases,
            MotivationKnowledge& known);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_UPDATE_H_
