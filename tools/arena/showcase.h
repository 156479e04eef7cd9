// A closer look at one match than its figures give, for a report.

#ifndef MHICS_TOOLS_ARENA_SHOWCASE_H_
#define MHICS_TOOLS_ARENA_SHOWCASE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "mhics/tools/arena/driver.h"
#include "mhics/tools/arena/task.h"

namespace mhics::arena {

struct Shot {
  double time = 0;
  Scene scene;
  std::vector<std::vector<int>> actions;  // That each NPC runs.
};

// The shots of a few minutes.
struct Replay {
  std::string name;
  double from = 0;  // Game seconds.
  double to = 0;
  std::vector<Shot> shots;
};

struct IntensitySample {
  double time = 0;
  std::vector<Intensity> motivations;
};

struct Showcase {
  std::vector<std::string> actions;          // Their names.
  std::vector<IntensitySample> intensities;  // Of the first NPC.
  // For the first few NPCs, the share of the last quarter for which each action ran.
  std::vector<std::vector<double>> roles;
  std::vector<std::string> map;  // Empty, as is the next, for a task without a camera.
  std::vector<Replay> replays;
};

// Makes a Showcase from the frames of a match, which it does not change. For one thread.
class Reporter {
 public:
  // `task`, `world` and `measured` must outlive it.
  Reporter(const Task& task, const World& world, Driver& measured, int seconds);

  // Takes each frame, as a Spectator does.
  void Watch(std::span<const Observation> observations, std::span<const Decision> decisions);

  // Fails if the driver could not be asked.
  absl::StatusOr<Showcase> Finish() &&;

 private:
  void SampleIntensities(double time);
  void Film(double time, std::span<const Decision> decisions);

  const Task& task_;
  const World& world_;
  Driver& measured_;
  double seconds_;
  Showcase showcase_;
  absl::Status status_;
  double next_sample_ = 0;
  double next_shot_ = 0;
  int64_t role_frames_ = 0;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_SHOWCASE_H_
