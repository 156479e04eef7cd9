#ifndef MHICS_BENCH_SKIRMISH_H_
#define MHICS_BENCH_SKIRMISH_H_

#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics::bench {

// One NPC's side of a game that costs next to nothing, for any archetype. Perceptions and four
// targets drift at random, and each action pays by a fixed table of what is perceived, so there is
// always something left to learn. For one thread.
class Skirmish {
 public:
  static constexpr int kTargets = 4;

  // The pay table is the same for every seed.
  Skirmish(std::shared_ptr<const Archetype> archetype, uint64_t seed);

  // Sends a copy its own way from here on.
  void Reseed(uint64_t seed) { random_.seed(seed * 7919 + 1); }

  // Moves on by one frame, and overwrites `seen` with all that the NPC perceives. In a `still`
  // frame nothing drifts.
  void Observe(double time, ObservationBuilder& seen, bool still = false);
  // Pays for the actions that run, in the next frame's signals.
  void Act(const Decision& decision);

 private:
  void Drift(const std::vector<PerceptionSpec>& perceptions, std::vector<int>& values);

  std::shared_ptr<const Archetype> archetype_;
  std::minstd_rand random_;
  std::vector<int> own_;
  std::vector<std::vector<int>> targets_;
  std::vector<double> earned_;  // By motivation.
};

}  // namespace mhics::bench

#endif  // MHICS_BENCH_SKIRMISH_H_
