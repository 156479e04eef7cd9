// The default learner: a softmax policy over the rules' votes, which are fitted by regression to a
// linear TD critic's errors, above a floor.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_ACTOR_CRITIC_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_ACTOR_CRITIC_H_

#include <cstdint>
#include <vector>

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// The learner's times and rates that follow from an archetype alone.
struct Hyperparameters {
  explicit Hyperparameters(const ArchetypeSpec& spec);

  double tick_length;     // The learner's step in game seconds, whatever the frame rate.
  uint32_t ticks_waited;  // For the consequences of a choice.
  // Choices are logged in rounds, so that one trip to memory serves many.
  uint32_t ticks_in_round;
  // From one tick to the next.
  float trace_fade;
  float error_fade;
  // By motivation. A minor motivation with a clear signal would otherwise outgrow, and so outvote,
  // the major ones.
  std::vector<double> importances;
};

std::unique_ptr<const LearningAlgorithm> Make(const ArchetypeSpec& spec);

// The context's learner must be this one.
const Hyperparameters& HyperparametersOf(const Context& context);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_ACTOR_CRITIC_H_
