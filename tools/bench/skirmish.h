#ifndef MHICS_TOOLS_BENCH_SKIRMISH_H_
#define MHICS_TOOLS_BENCH_SKIRMISH_H_

#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics::bench {

// One NPC's side of a game that costs next to nothing, for any archetype. Perceptions and four
// targets drift at random, and each running action pays by a fixed table of what is perceived, so
// there is always something left to learn. For one thread.
class Skirmish {
 public:
  static constexpr int kTargets = 4;

  // The pay table is the same for every seed.
  Skirmish(std::shared_ptr<const Archetype> archetype, uint64_t seed);

  // Sends a copy its own way from here on.
  void Reseed(uint64_t seed) { random_.seed(seed * 7919 + 1); }

  // Moves on to `time`, and overwrites `seen` with all that the NPC perceives. Unless the frame is
  // `still`, one perception, its own or a target's, takes another value, and the running
  // actions finish that a sequence, a memory or a timer waits for.
  void Observe(double time, ObservationBuilder& seen, bool still = false);
  // The actions that run pay from now on, in later frames' signals.
  void Act(const Decision& decision);

 private:
  struct Tables;

  struct Earnings {
    double total = 0;
    double rate = 0;  // In a game second.
  };

  std::shared_ptr<const Tables> tables_;
  std::minstd_rand random_;
  double time_ = 0;
  std::vector<uint8_t> values_;     // Of its own perceptions, then of each target's.
  std::vector<Earnings> earnings_;  // By motivation.
  std::vector<ActionRef> finishing_;
};

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_SKIRMISH_H_
