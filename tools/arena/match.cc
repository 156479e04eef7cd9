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
class Ledger {
 public:
  explicit Ledger(const Task& task) : task_(task) {}

  void Record(int second, const World& world) {
    Totals& totals = totals_[second] = world.totals();
    totals["hours"] = static_cast<double>(second) / kSecondsPerHour;
  }

  void Forget(int second) { totals_.erase(second); }

  Figures Between(int from, int to) const {
    const auto growth = [&](const std::string& total) {
      return totals_.at(to).at(total) - totals_.at(from).at(total);
    };
    Figures figures;
    for (const Figure& figure : task_.figures) {
      const double per = growth(figure.per);
      figures.push_back(per == 0 ? 0 : figure.scale * growth(figure.total) / per);
    }
    return figures;
  }

 private:
  const Task& task_;
  std::map<int, Totals> totals_;
};

double RecoveryHours(const Ledger& ledger, int seconds, double score) {
  const int change = seconds / 2;
  for (int end = change + kRecoveryWindowSeconds; end <= seconds; end += kRecoveryStepSeconds) {
    if (ledger.Between(end - kRecoveryWindowSeconds, end).front() >= score) {
      return static_cast<double>(end - change) / kSecondsPerHour;
    }
  }
  return std::numeric_limits<double>::infinity();
}

// Slides a goal's window along a match, a second at a time.
class GoalWatch {
 public:
  GoalWatch(const Task& task, const World& world) : goal_(task.goal), ledger_(task) {
    ledger_.Record(0, world);
  }

  void Watch(int second, const World& world) {
    if (!goal_ || second > reached_) return;
    ledger_.Record(second, world);
    const int from = second - goal_->window_seconds;
    if (from < 0) return;
    if (ledger_.Between(from, second).front() >= goal_->score) reached_ = second;
    ledger_.Forget(from);
  }

  std::optional<double> reached() const { return goal_ ? std::optional(reached_) : std::nullopt; }

 private:
  std::optional<Goal> goal_;
  Ledger ledger_;
  double reached_ = std::numeric_limits<double>::infinity();
};

// Passes frames between a world and its sides.
class Table {
 public:
  Table(World& world, std::span<Driver* const> sides, int side_npcs)
      : world_(world),
        sides_(sides),
        side_npcs_(side_npcs),
        builders_(sides.size() * side_npcs_),
        observations_(builders_.size()),
        decisions_(builders_.size()) {}

  absl::Status PlaySecond(int second, const MatchOptions& options) {
    const int frames = options.frames_per_second;
    int tick = 0;
    for (int frame = 0; frame < frames; ++frame) {
      RETURN_IF_ERROR(PlayFrame(second + static_cast<double>(frame) / frames));
      if (options.spectator) options.spectator(observations_, decisions_);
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
  Table table(world, sides, task.npcs);
  Ledger ledger(task);
  ledger.Record(0, world);
  GoalWatch goal(task, world);
  int reported = 0;
  for (int second = 1; second <= seconds; ++second) {
    RETURN_IF_ERROR(table.PlaySecond(second - 1, options));
    if (second % period == 0 || second == last_quarter || second == seconds ||
        (task.recovery_score && (second - seconds / 2) % kRecoveryStepSeconds == 0)) {
      ledger.Record(second, world);
    }
    goal.Watch(second, world);
    if (options.progress && (second % kProgressSeconds == 0 || second == seconds)) {
      RETURN_IF_ERROR(options.progress(second - reported));
      reported = second;
    }
  }

  MatchResult result = {.last_quarter = ledger.Between(last_quarter, seconds),
                        .whole = ledger.Between(0, seconds),
                        .goal_seconds = goal.reached()};
  for (int from = 0; from < seconds; from += kSecondsPerHour) {
    result.hours.push_back(ledger.Between(from, std::min(from + kSecondsPerHour, seconds)));
  }
  for (int from = 0; from < seconds; from += period) {
    const int to = std::min(from + period, seconds);
    result.curve.emplace_back(to, ledger.Between(from, to).front());
  }
  if (task.recovery_score)
    result.recovery_hours = RecoveryHours(ledger, seconds, *task.recovery_score);
  return result;
}

}  // namespace mhics::arena
