// Seeded archetypes and frames for property tests, and the plain matcher that they are checked
// with.

#ifndef MHICS_TESTS_ENGINE_RANDOM_GAME_H_
#define MHICS_TESTS_ENGINE_RANDOM_GAME_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/tests/engine/plain_matcher.h"

namespace mhics::engine_test {

struct Sizes {
  int resources = 3;
  int perceptions = 5;
  int target_perceptions = 3;
  int actions = 7;
  int motivations = 3;
  int rules = 6;  // Of each motivation.
  int targets = 4;
};

class RandomGame {
 public:
  struct Target {
    uint64_t id;
    Values values;
  };

  RandomGame(uint64_t seed, Learner learner, Sizes sizes = {});

  const std::shared_ptr<const Archetype>& archetype() const { return archetype_; }

  // The frame after `last`. Rewards depend on what runs, so that there is something to learn.
  Observation Next(const Decision& last);

  // The facts of the latest frame.
  const Values& own() const { return own_; }
  const std::vector<Target>& targets() const { return targets_; }

 private:
  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int times) { return Below(times) == 0; }
  Conditions RandomConditions(const ArchetypeSpec& spec, bool takes_target, int most);
  ArchetypeSpec RandomSpec(Learner learner);
  void AddSignals(const Decision& last);

  std::mt19937_64 random_;
  Sizes sizes_;
  std::shared_ptr<const Archetype> archetype_;
  ObservationBuilder frame_;
  double time_ = 0;
  double score_ = 0;
  Values own_;
  std::vector<Target> targets_;
};

}  // namespace mhics::engine_test

#endif  // MHICS_TESTS_ENGINE_RANDOM_GAME_H_
