// Records one match in detail for a report: the `showcase` field of docs/arena.md.

#ifndef MHICS_TOOLS_ARENA_RECORDER_H_
#define MHICS_TOOLS_ARENA_RECORDER_H_

#include <array>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "mhics/tools/arena/driver.h"
#include "mhics/tools/arena/task.h"

namespace mhics::arena {

// For one thread.
class MatchRecorder {
 public:
  using Json = nlohmann::ordered_json;

  // `world` and `measured` must outlive it.
  MatchRecorder(const Task& task, const World& world, Driver& measured, int seconds);

  // Takes each frame, as a FrameObserver does.
  void Record(std::span<const Observation> observations, std::span<const Decision> decisions);

  // Fails if the driver could not be asked for its intensities.
  absl::StatusOr<Json> Finish(uint64_t seed, std::span<const BrainReport> brains) &&;

 private:
  void SampleIntensities(double time);
  void RecordShot(double time, std::span<const Decision> decisions);

  const World& world_;
  Driver& measured_;
  double seconds_;
  std::vector<std::string> map_;  // Empty for a world without replays.
  std::array<Json, 2> shots_ = {Json::array(), Json::array()};  // Of the first and last minutes.
  Json intensities_ = Json::array();
  std::vector<std::string> actions_;  // Of all the side's archetypes, each name once.
  // For the first few NPCs: the position in `actions_` of each of its own actions.
  std::vector<std::vector<size_t>> positions_;
  // For the same: in how many frames of the last quarter each action ran.
  std::vector<std::vector<double>> roles_;
  int64_t role_frames_ = 0;
  double next_sample_ = 0;
  double next_shot_ = 0;
  absl::Status status_;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_RECORDER_H_
