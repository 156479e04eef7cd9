#include "mhics/tools/arena/match.h"

#include <algorithm>
#include <limits>
#include <map>

#include "mhics/codec/util/status_macros.h"

namespace mhics::arena {
namespace {

constexpr int kProgressSeconds = 60;
constexpr int kRecoveryStepSeconds = 300;
constexpr int kRecoveryWindowSeconds = 1800;

// The longest round period that gives a curve enough points. Each divides an hour.
int CurvePeriod(int seconds) {
  constexpr int kFewestPoints = 12;
  for (const int period : {kSecondsPerHour, 1800, 900, 300, 120, 60, 30}) {
    if (seconds / period >= kFewestPoints) return period;
  }
  return 10;
}

// A world's totals at chosen game seconds.
class TotalsHistory {
 public:
  explicit TotalsHistory(const Task& task) : task_(task) {}

  void Record(int second, const World& world) {
    Totals& totals = totals_[second] = world.totals();
    totals["hours"] = static_cast<double>(second) / kSecondsPerHour;
  }

  void Forget(int second) { totals_.erase(second); }

  Metrics Between(int from, int to) const {
    const auto growth = [&](const std::string& total) {
      return totals_.at(to).at(total) - totals_.at(from).at(total);
    };
    Metrics metrics;
    for (const Metric& metric : task_.metrics) {
      const double per = growth(metric.per);
      metrics.push_back(per == 0 ? 0 : metric.scale * growth(metric.total) / per);
    }
    return metrics;
  }

 private:
  const Task& task_;
  std::map<int, Totals> totals_;
};

// Slides a goal's window along a match, from the second `start` on, `step` seconds at a time.
class GoalWatch {
 public:
  GoalWatch(const Task& task, Goal goal, int start, int step)
      : goal_(goal), start_(start), step_(step), history_(task) {}

  void Watch(int second, const World& world) {
    const int elapsed = second - start_;
    if (elapsed < 0 || elapsed % step_ != 0 || elapsed > reached_after_) return;
    history_.Record(second, world);
    if (elapsed < goal_.window_seconds) return;
    const int from = second - goal_.window_seconds;
    if (history_.Between(from, second).front() >= goal_.score) reached_after_ = elapsed;
    history_.Forget(from);
  }

  double reached_after() const { return reached_after_; }

 private:
  Goal goal_;
  int start_;
  int step_;
  TotalsHistory history_;
  double reached_after_ = std::numeric_limits<double>::infinity();
};

// Passes frames between a world and its sides.
class FrameLoop {
 public:
  FrameLoop(World& world, std::span<Driver* const> sides, const Task& task)
      : world_(world),
        sides_(sides),
        side_npcs_(task.npcs),
        team_(task.team),
        builders_(sides.size() * side_npcs_),
        observations_(builders_.size()),
        decisions_(builders_.size()) {}

  absl::Status PlaySecond(int second, const MatchOptions& options) {
    const int frames = options.frames_per_second;
    int tick = 0;
    for (int frame = 0; frame < frames; ++frame) {
      RETURN_IF_ERROR(PlayFrame(second + static_cast<double>(frame) / frames));
      if (options.observer) options.observer(observations_, decisions_);
      for (; tick < (frame + 1) * kTicksPerSecond / frames; ++tick) world_.Tick();
    }
    return absl::OkStatus();
  }

 private:
  absl::Status PlayFrame(double time) {
    const int npcs = static_cast<int>(builders_.size());
    for (int npc = 0; npc < npcs; ++npc) {
      world_.Observe(npc, builders_[npc].Begin(time));
      // A brain from an earlier match must not take this one's scores for a loss.
      if (time == 0) builders_[npc].Reset();
      if (time == 0 && team_) builders_[npc].Cohort("team");
      observations_[npc] = builders_[npc].View();
    }
    for (size_t side = 0; side < sides_.size(); ++side) {
      RETURN_IF_ERROR(
          sides_[side]->Decide(std::span(observations_).subspan(side * side_npcs_, side_npcs_),
                               std::span(decisions_).subspan(side * side_npcs_, side_npcs_)));
    }
    for (int npc = 0; npc < npcs; ++npc) world_.Act(npc, decisions_[npc]);
    return absl::OkStatus();
  }

  World& world_;
  std::span<Driver* const> sides_;
  size_t side_npcs_;
  bool team_;
  std::vector<ObservationBuilder> builders_;
  std::vector<Observation> observations_;
  std::vector<Decision> decisions_;
};

}  // namespace

absl::StatusOr<MatchResult> PlayMatch(const Task& task, World& world,
                                      std::span<Driver* const> sides, const MatchOptions& options) {
  const int seconds = options.seconds;
  const int last_quarter = seconds - seconds / 4;
  const int period = CurvePeriod(seconds);
  FrameLoop loop(world, sides, task);
  TotalsHistory history(task);
  std::optional<GoalWatch> goal;
  std::optional<GoalWatch> recovery;
  if (task.goal) goal.emplace(task, *task.goal, /*start=*/0, /*step=*/1);
  if (task.recovery_score) {
    recovery.emplace(task, Goal{*task.recovery_score, kRecoveryWindowSeconds}, seconds / 2,
                     kRecoveryStepSeconds);
  }
  int reported = 0;
  for (int second = 0; second <= seconds; ++second) {
    if (second > 0) RETURN_IF_ERROR(loop.PlaySecond(second - 1, options));
    if (second % period == 0 || second == last_quarter || second == seconds) {
      history.Record(second, world);
    }
    if (goal) goal->Watch(second, world);
    if (recovery) recovery->Watch(second, world);
    if (options.progress && (second % kProgressSeconds == 0 || second == seconds)) {
      RETURN_IF_ERROR(options.progress(second - reported));
      reported = second;
    }
  }

  MatchResult result = {.last_quarter = history.Between(last_quarter, seconds),
                        .whole = history.Between(0, seconds)};
  for (int from = 0; from < seconds; from += kSecondsPerHour) {
    result.hours.push_back(history.Between(from, std::min(from + kSecondsPerHour, seconds)));
  }
  for (int from = 0; from < seconds; from += period) {
    const int to = std::min(from + period, seconds);
    result.curve.emplace_back(to, history.Between(from, to).front());
  }
  if (goal) result.goal_seconds = goal->reached_after();
  if (recovery) result.recovery_hours = recovery->reached_after() / kSecondsPerHour;
  return result;
}

}  // namespace mhics::arena
