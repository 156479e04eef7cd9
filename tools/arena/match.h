#ifndef MHICS_TOOLS_ARENA_MATCH_H_
#define MHICS_TOOLS_ARENA_MATCH_H_

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/arena/driver.h"
#include "mhics/tools/arena/task.h"

namespace mhics::arena {

// Sees each frame once it is decided, for all of the world's NPCs.
using FrameObserver = std::function<void(std::span<const Observation>, std::span<const Decision>)>;

struct MatchOptions {
  int seconds = kSecondsPerHour;  // Of game time; at least 4.
  int frames_per_second = 1;
  FrameObserver observer;
  // Told how many game seconds have passed since its last call. A failure ends the match.
  std::function<absl::Status(int seconds)> progress;
};

// The values of a task's metrics, in their order, over some period.
using Metrics = std::vector<double>;

struct MatchResult {
  std::vector<Metrics> hours;  // The last may be a part of an hour.
  // The end of each period, in game seconds, and its score. Periods are hours, or less in a short
  // match.
  std::vector<std::pair<int, double>> curve;
  Metrics last_quarter;
  Metrics whole;
  // For a task with a recovery score: the hours from half time to the end of the first half hour
  // that reaches it. Infinite if none does.
  std::optional<double> recovery_hours;
  // For a task with a goal: the end of the first window that reaches it. Infinite if none does.
  std::optional<double> goal_seconds;
};

// Plays a new world of `task` from game time 0. `sides` has the measured side, and the opponent if
// the task has one.
absl::StatusOr<MatchResult> PlayMatch(const Task& task, World& world,
                                      std::span<Driver* const> sides, const MatchOptions& options);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_MATCH_H_
