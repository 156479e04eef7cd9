#include "mhics/tools/arena/showcase.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mhics::arena {
namespace {

constexpr int kMostRoles = 8;
constexpr int kIntensitySamples = 144;
constexpr double kReplaySeconds = 180;
constexpr double kShotsPerSecond = 2;

}  // namespace

Reporter::Reporter(const Task& task, const World& world, Driver& measured, int seconds)
    : task_(task), world_(world), measured_(measured), seconds_(seconds) {
  for (const ActionSpec& action : measured.archetype()->spec().actions) {
    showcase_.actions.push_back(action.name);
  }
  showcase_.roles.assign(std::min(task.npcs, kMostRoles),
                         std::vector<double>(showcase_.actions.size()));
  if (!task.camera) return;
  showcase_.map = task.camera->map(world);
  const double length = std::min(kReplaySeconds, seconds_ / 2);
  showcase_.replays = {{.name = "early", .from = 0, .to = length},
                       {.name = "late", .from = seconds_ - length, .to = seconds_}};
}

void Reporter::Watch(std::span<const Observation> observations,
                     std::span<const Decision> decisions) {
  const double time = observations.front().time;
  if (time >= next_sample_ && status_.ok()) SampleIntensities(time);
  if (time >= next_shot_) Film(time, decisions);
  if (time < 0.75 * seconds_) return;
  ++role_frames_;
  for (size_t npc = 0; npc < showcase_.roles.size(); ++npc) {
    for (const ChosenAction& chosen : decisions[npc].actions) {
      ++showcase_.roles[npc][chosen.ref.action];
    }
  }
}

absl::StatusOr<Showcase> Reporter::Finish() && {
  if (status_.ok()) SampleIntensities(seconds_);
  if (!status_.ok()) return status_;
  for (std::vector<double>& role : showcase_.roles) {
    for (double& share : role) share /= static_cast<double>(std::max<int64_t>(role_frames_, 1));
  }
  return std::move(showcase_);
}

void Reporter::SampleIntensities(double time) {
  next_sample_ += seconds_ / kIntensitySamples;
  absl::StatusOr<std::vector<Intensity>> motivations = measured_.Intensities();
  status_ = motivations.status();
  if (motivations.ok()) showcase_.intensities.push_back({time, *std::move(motivations)});
}

void Reporter::Film(double time, std::span<const Decision> decisions) {
  next_shot_ = (std::floor(time * kShotsPerSecond) + 1) / kShotsPerSecond;
  for (Replay& replay : showcase_.replays) {
    if (time < replay.from || time >= replay.to || !task_.camera) continue;
    Shot shot = {.time = time, .scene = task_.camera->shoot(world_)};
    for (const Decision& decision : decisions) {
      std::vector<int>& actions = shot.actions.emplace_back();
      for (const ChosenAction& chosen : decision.actions) actions.push_back(chosen.ref.action);
    }
    replay.shots.push_back(std::move(shot));
  }
}

}  // namespace mhics::arena
