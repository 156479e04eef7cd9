// Seeded archetypes that use priorities, guards, sequences, memory, timers and picks, each with a
// plain model of what the docs promise for it.

#ifndef MHICS_TESTS_ENGINE_RANDOM_SCRIPT_H_
#define MHICS_TESTS_ENGINE_RANDOM_SCRIPT_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "mhics/engine/brain.h"

namespace mhics::engine_test {

// A game that pays for whatever the designer ranked lowest, and checks every reply from outside.
class RandomScript {
 public:
  // How often each promise was put to the test.
  struct Checks {
    int tiers = 0;
    int steps = 0;
    int starts = 0;
    int timeouts = 0;
  };

  RandomScript(uint64_t seed, Learner learner);

  const std::shared_ptr<const Archetype>& archetype() const { return archetype_; }
  const Checks& checks() const { return checks_; }

  Observation Next();
  // Takes the reply to the last frame. Adds a test failure for each broken promise.
  void Check(const Decision& decision);

 private:
  // A condition on one of the facts: an own number, a memory, two timers, or a target's number.
  struct Test {
    int fact = 0;
    bool below = false;
    double cut = 0;
  };

  // What a rule can propose: one action, or a sequence of actions that nothing else has.
  struct Move {
    std::vector<int> steps;  // Positions among the archetype's actions.
    bool targeted = false;
    unsigned resources = 0;
    double commit = 0;
    double cooldown = 0;
    double timeout = 0;
    std::optional<Test> required;
    std::optional<Test> never;
    std::optional<bool> sets;

    std::optional<uint64_t> target;
    int step = -1;  // Not running.
    int priority = 0;
    double started_at = 0;
    double ended_at = -1e9;
    double stepped_at = -1e9;
    double failed_at = -1e9;
  };

  struct Rule {
    int move = 0;
    int priority = 0;
    std::optional<Test> when;
    bool picks = false;
  };

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  std::optional<Test> MaybeTest(int one_in, bool targeted);
  std::string Write(Learner learner);
  static std::string Text(const Test& test);
  static std::string Keys(const Move& move);

  bool Holds(const std::optional<Test>& test, std::optional<uint64_t> target) const;
  static ActionRef StepOf(const Move& move, int step);
  bool MayRun(const Move& move, std::optional<uint64_t> target, int step) const;
  bool MayStart(const Move& move, std::optional<uint64_t> target) const;
  std::optional<int> Priority(int move, std::optional<uint64_t> target) const;
  void Report(Move& move);
  void Follow(int position, const Decision& decision);
  void CheckTiers();

  std::mt19937_64 random_;
  std::vector<Move> moves_;
  std::vector<Rule> rules_;
  std::shared_ptr<const Archetype> archetype_;
  ObservationBuilder frame_;
  double now_ = 0;
  double score_ = 0;
  double number_ = 0;
  bool flag_ = false;
  double born_at_ = 0;
  double first_finished_at_ = -1e9;
  std::map<uint64_t, double> targets_;
  std::vector<ActionRef> unavailable_;
  Checks checks_;
};

}  // namespace mhics::engine_test

#endif  // MHICS_TESTS_ENGINE_RANDOM_SCRIPT_H_
