// Hand-written players: opponents, and references for what a task allows. A script is told what a
// brain is told, in the same bands or as numbers, and is held to the same resources, cooldowns and
// `unavailable`.

#ifndef MHICS_TOOLS_ARENA_SCRIPT_H_
#define MHICS_TOOLS_ARENA_SCRIPT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mhics/tools/arena/driver.h"

namespace mhics::arena {

// One frame as a brain would see it. A value is a position in its perception's values or bands.
struct ScriptInput {
  double time = 0;
  bool reset = false;  // A new life: nothing runs, and no cooldown is left.
  std::vector<int> perceptions;
  std::vector<double> numbers;  // The same as they were sent, before any bands.
  std::vector<double> needs;    // By motivation; 0 for one that has a score.
  std::vector<double> scores;   // Its own, likewise.
  std::vector<uint64_t> targets;
  std::vector<int> target_perceptions;  // A row for each target.
  std::vector<double> target_numbers;
  std::vector<ActionRef> finished;    // Since the last frame.
  std::vector<ActionRef> running;     // Chosen in the last frame, and neither ended nor barred.
  std::vector<ActionRef> candidates;  // All that can be chosen now.

  int OfTarget(size_t target, int perception) const {
    return target_perceptions[target * (target_perceptions.size() / targets.size()) + perception];
  }
  double NumberOfTarget(size_t target, int perception) const {
    return target_numbers[target * (target_numbers.size() / targets.size()) + perception];
  }
  bool Runs(const ActionRef& action) const;
};

// Plays one NPC: appends what it would like to do, best first. It gets each choice that is a
// candidate and whose resources no earlier one took.
using Script = std::function<void(const ScriptInput& input, std::vector<ActionRef>& choices)>;

// Makes the script of the NPC in one slot of a side, for a match of so many game seconds.
using ScriptMaker = std::function<Script(uint64_t seed, int slot, int seconds)>;

// `archetype` is a task's own, of which a script is held to the resources and cooldowns alone.
// The rest, such as `never`, `commit`, hysteresis and sequences, is the brain's way to play.
std::unique_ptr<Driver> MakeScriptDriver(std::shared_ptr<const Archetype> archetype,
                                         const ScriptMaker& make, uint64_t seed, int npcs,
                                         int seconds);

// Lets its actions run to their end, and fills free resources with random candidates.
Script MakeRandomScript(uint64_t seed, int slot, int seconds);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_SCRIPT_H_
