// Valid frames for any archetype, and the promises that every brain keeps whatever it was made of.

#ifndef MHICS_TESTS_FUZZ_GAME_H_
#define MHICS_TESTS_FUZZ_GAME_H_

#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "mhics/engine/brain.h"

namespace mhics::fuzz {

// Plays one NPC with seeded frames. For one thread.
class Game {
 public:
  Game(const Brain& brain, uint64_t seed);

  // Valid until the next call.
  Observation Next();
  // Requires that the brain accepts each frame and does nothing forbidden. Returns its decisions.
  std::vector<Decision> Play(Brain& brain, int frames);

 private:
  // Each perception's value by position, or -1 where hysteresis makes that uncertain.
  using Values = std::vector<int>;

  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  double Draw(const PerceptionSpec& perception, int& value);
  bool Forbidden(const ActionRef& action) const;

  std::shared_ptr<const Archetype> archetype_;
  std::mt19937_64 random_;
  ObservationBuilder frame_;
  double time_;
  double score_ = 0;
  Values own_;
  std::vector<Values> targets_;  // By id.
  Decision last_;
};

// The villager and the soldier, each with both learners.
const std::vector<std::shared_ptr<const Archetype>>& SampleArchetypes();
Brain PlayedBrain(const std::shared_ptr<const Archetype>& archetype, int frames);

// No two actions share a resource, and each is available and has a target of the frame, or none.
void RequireSoundDecision(const ArchetypeSpec& spec, const Observation& seen,
                          const Decision& decision);

// The brain can be shown, saved and loaded, and plays on as its loaded copy does. Returns it after
// those frames.
Brain RequirePlayableBrain(Brain brain, int frames);

// The same, and it loads after those frames too. That is not promised of a forged brain, whose
// numbers may start just short of the largest that load.
void RequireSoundBrain(Brain brain, int frames);

}  // namespace mhics::fuzz

#endif  // MHICS_TESTS_FUZZ_GAME_H_
