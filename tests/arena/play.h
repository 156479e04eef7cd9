// Ways for the arena's tests to play a task.

#ifndef MHICS_TESTS_ARENA_PLAY_H_
#define MHICS_TESTS_ARENA_PLAY_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mhics/tests/engine/first_seed.h"
#include "mhics/tools/arena/plan.h"
#include "mhics/tools/arena/summary.h"

namespace mhics::arena {

inline const Task& TaskNamed(const std::string& name) { return *FindTask(name).value(); }

inline Outcomes Play(const Plan& plan, int jobs = 2) {
  return RunExperiment(Prepare(plan).value(), jobs).value();
}

// Plays consecutive seeds from FirstSeed on.
class Measured {
 public:
  Measured(Plan plan, int seeds) {
    plan.first_seed = FirstSeed();
    plan.seeds = seeds;
    experiment_ = Prepare(plan).value();
    outcomes_ = RunExperiment(experiment_, /*jobs=*/2).value();
  }

  const std::vector<Outcome>& outcomes() const { return outcomes_.front(); }
  ContenderSummary summary() const { return Summarize(experiment_, outcomes_).contenders.front(); }

  // Over the seeds, in the last quarter.
  double Median(const std::string& metric = "score") const {
    return summary().last_quarter.at(Position(metric)).median;
  }

  // Over the seeds, and over their hours from `first_hour` on, counted from 0.
  double Mean(size_t first_hour, const std::string& metric = "score") const {
    double sum = 0;
    int count = 0;
    for (const Outcome& outcome : outcomes()) {
      for (size_t hour = first_hour; hour < outcome.match.hours.size(); ++hour, ++count) {
        sum += outcome.match.hours[hour].at(Position(metric));
      }
    }
    return sum / count;
  }

 private:
  size_t Position(const std::string& metric) const {
    const std::vector<Metric>& metrics = experiment_.task->metrics;
    return std::ranges::find(metrics, metric, &Metric::name) - metrics.begin();
  }

  Experiment experiment_;
  Outcomes outcomes_;
};

// One metric of a whole match.
inline double Whole(const std::string& task, const Outcome& outcome, const std::string& metric) {
  const std::vector<Metric>& metrics = TaskNamed(task).metrics;
  const auto found = std::ranges::find(metrics, metric, &Metric::name);
  return outcome.match.whole.at(found - metrics.begin());
}

inline std::unique_ptr<Driver> Scripted(const Task& task, const ScriptMaker& make, int seconds) {
  const Experiment experiment = {.task = std::make_shared<Task>(task),
                                 .originals = TaskArchetypes(task).value(),
                                 .seconds = seconds};
  return MakeSide(experiment, {.script = make}, /*seed=*/1).value();
}

// A copy of what one NPC of a world perceives now.
class Seen {
 public:
  Seen(World& world, int npc) { world.Observe(npc, builder_.Begin(0)); }

  Observation view() const { return builder_.View(); }
  double Perception(int perception) const { return Find(view().perceptions, perception); }
  double Signal(int motivation, SignalField field) const {
    return Find(view().signals, SignalKey(motivation, field));
  }
  bool Finished(const ActionRef& action) const {
    return std::ranges::count(view().finished, action) > 0;
  }
  bool Unavailable(int action) const {
    return std::ranges::count(view().unavailable, ActionRef{action}) > 0;
  }
  bool HasTarget(uint64_t id) const { return std::ranges::count(view().targets, id) > 0; }

 private:
  static double Find(const Readings& readings, uint32_t key) {
    const auto found = std::ranges::find(readings.keys, key);
    EXPECT_NE(found, readings.keys.end()) << "key " << key << " was not sent";
    return found == readings.keys.end() ? -1 : readings.values[found - readings.keys.begin()];
  }

  ObservationBuilder builder_;
};

// Starts exactly these actions.
inline void Order(World& world, int npc, const std::vector<ActionRef>& actions) {
  Decision decision;
  for (const ActionRef& action : actions) decision.actions.push_back({action, true});
  world.Act(npc, decision);
}

inline void Wait(World& world, int ticks) {
  for (int i = 0; i < ticks; ++i) world.Tick();
}

}  // namespace mhics::arena

#endif  // MHICS_TESTS_ARENA_PLAY_H_
