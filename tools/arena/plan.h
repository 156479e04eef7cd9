#ifndef MHICS_TOOLS_ARENA_PLAN_H_
#define MHICS_TOOLS_ARENA_PLAN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/codec/file_limits.h"
#include "mhics/tools/arena/experiment.h"
#include "mhics/tools/arena/variant.h"

namespace mhics::arena {

// An experiment by name, as the options of `mhics arena` give it. What is empty or unset comes from
// the task or its archetype.
struct Plan {
  std::string task = "flags";
  std::string opponent;
  std::vector<std::string> learners;  // Each plays in each of the modes.
  std::vector<std::string> modes;
  std::string archetype_file;  // Or a folder, for a task with several archetypes.
  FileLimits file_limits;
  Variant variant;  // How it learns is set for each contender.

  int64_t first_seed = 1;
  std::optional<int> seeds;
  std::optional<double> hours;
  std::optional<int> frames_per_second;
  double reward_scale = 1;

  bool watch = false;
  std::string brains;          // "shared" or "individual"; for `mobs`, also "veteran".
  std::optional<double> gear;  // Only for the dungeon's tasks.

  // Only for `mobs`.
  std::optional<int> members;
  std::optional<double> saboteurs;  // A share of the members.

  std::string id_prefix;
  // Unset: the brains live in this process. Otherwise the server's archetype says how they learn.
  DriverMaker server;
};

// Fails with a message in the words of the command line.
absl::StatusOr<Experiment> Prepare(const Plan& plan);

// Not a task, but the paper's experiments on `flags`.
inline constexpr const char* kPaperExperiments = "paper";

// As Prepare; but for kPaperExperiments, one for each opponent with one motivation and with three,
// in which every learner plays in every mode on ten seeds. What `plan` sets narrows that.
absl::StatusOr<std::vector<Experiment>> PrepareAll(const Plan& plan);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_PLAN_H_
