#ifndef MHICS_TOOLS_ARENA_TASK_H_
#define MHICS_TOOLS_ARENA_TASK_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/drivers/brain_driver.h"
#include "mhics/tools/arena/script.h"
#include "mhics/tools/arena/world.h"

namespace mhics::arena {

// Something reported for a period of play: `scale` times the growth of one of the world's totals,
// divided by the growth of another. Every world also has the total "hours".
struct Metric {
  std::string name;
  std::string total;
  std::string per = "hours";
  double scale = 1;
  int decimals = 3;
  bool in_table = true;  // Otherwise only in the JSON.
};

struct Opponent {
  std::string name;
  ScriptMaker make;
};

// A score to reach, over a trailing window.
struct Goal {
  double score = 0;
  int window_seconds = 1;
};

// A world, the archetype that plays it, and how play is measured. Immutable; for any thread.
struct Task {
  std::string name;
  std::string score_meaning;  // "right answers in 5 s"
  bool lower_is_better = false;
  // Under archetypes/, and built into the program. One for all the NPCs, or else one for each.
  std::vector<std::string> archetype_files;
  BrainKind brains = BrainKind::kLasting;
  double hours = 12;          // Unless the user says otherwise.
  int frames_per_second = 1;  // Likewise.

  // The measured side's NPCs are the world's first. An opponent's, as many, follow them.
  int npcs = 1;
  bool team = false;  // Their scores depend on each other, so they name one cohort.
  std::function<std::unique_ptr<World>(uint64_t seed, int seconds)> make_world;
  // If its players have gear: the same, with their damage multiplied by the first argument.
  std::function<std::unique_ptr<World>(double gear, uint64_t seed, int seconds)> with_gear;
  std::vector<Metric> metrics;  // The first is "score".

  // For a task whose rules change at half time: the score that counts as having relearned them.
  std::optional<double> recovery_score;
  std::optional<Goal> goal;

  ScriptMaker reference;       // The best hand-written player.
  ScriptMaker dynamic_script;  // Spronck's Dynamic Scripting, if the task has a rulebase for it.
  std::vector<Opponent> opponents;  // The first is the default.
};

// Of a list of tasks, opponents or an archetype's entries.
template <typename Entries>
std::vector<std::string> NamesOf(const Entries& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.push_back(entry.name);
  return names;
}

std::span<const Task> Tasks();

// Fails with kInvalidArgument and the valid names.
absl::StatusOr<const Task*> FindTask(std::string_view name);

// The archetypes whose positions the task's world uses.
absl::StatusOr<Archetypes> TaskArchetypes(const Task& task);
// The first of them.
absl::StatusOr<std::shared_ptr<const Archetype>> TaskArchetype(const Task& task);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_TASK_H_
