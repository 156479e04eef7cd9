#ifndef MHICS_TOOLS_ARENA_EXPERIMENT_H_
#define MHICS_TOOLS_ARENA_EXPERIMENT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/drivers/brain_driver.h"
#include "mhics/tools/arena/match.h"
#include "mhics/tools/arena/task.h"

namespace mhics::arena {

// One way to play the measured side: brains, or else a script.
struct Contender {
  std::string learner;
  std::string mode;  // Empty for a script.
  Archetypes archetypes;
  ScriptMaker script;
};

// Makes the driver of one match's brains of one archetype. Called on several threads at once.
using DriverMaker = std::function<absl::StatusOr<std::unique_ptr<Driver>>(
    BrainKind kind, const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
    const std::vector<std::string>& ids)>;

// Every contender plays one task on each of the same seeds.
struct Experiment {
  std::shared_ptr<const Task> task;
  Archetypes originals;  // The task's own.
  std::string setting;   // What sets it apart from other runs of the task, in words; may be empty.
  const Opponent* opponent = nullptr;  // Set if the task has opponents.
  std::vector<Contender> contenders;
  uint64_t first_seed = 1;  // Each seeds both the world and the brains.
  int seeds = 1;
  int seconds = kSecondsPerHour;
  int frames_per_second = 1;
  double reward_scale = 1;
  std::string id_prefix;  // A brain's id is PREFIX-SEED-SLOT.
  DriverMaker make_driver = MakeBrainDriver;
  bool watched = false;          // The task's script plays, and the brains only watch it.
  bool record = false;           // Each contender's first seed, for a report.
  bool compare_learners = true;  // Otherwise only the modes of each learner.
};

struct Outcome {
  uint64_t seed = 0;
  MatchResult match;
  std::vector<BrainReport> brains;
  std::vector<ArchetypeSpec> exports;                       // As Driver::Export.
  std::shared_ptr<const nlohmann::ordered_json> recording;  // By MatchRecorder; may be null.
};

// By contender, then by seed.
using Outcomes = std::vector<std::vector<Outcome>>;

// The measured side of one match.
absl::StatusOr<std::unique_ptr<Driver>> MakeSide(const Experiment& experiment,
                                                 const Contender& contender, uint64_t seed);

// Plays `jobs` matches at a time; the outcomes do not depend on how many. `progress` is called a
// few times a second, on the calling thread, with the share that is done. The first failure stops
// all.
absl::StatusOr<Outcomes> RunExperiment(const Experiment& experiment, int jobs,
                                       const std::function<void(double)>& progress = {});

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_EXPERIMENT_H_
