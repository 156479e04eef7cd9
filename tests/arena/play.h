// Ways for the arena's tests to play a task.

#ifndef MHICS_TESTS_ARENA_PLAY_H_
#define MHICS_TESTS_ARENA_PLAY_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mhics/tools/arena/plan.h"

namespace mhics::arena {

inline const Task& TaskNamed(const std::string& name) { return *FindTask(name).value(); }

inline Outcomes Play(const Plan& plan, int jobs = 2) {
  return RunExperiment(Prepare(plan).value(), jobs).value();
}

// One figure of a whole match.
inline double Whole(const std::string& task, const Outcome& outcome, const std::string& figure) {
  const std::vector<Figure>& figures = TaskNamed(task).figures;
  const auto found = std::ranges::find(figures, figure, &Figure::name);
  return outcome.match.whole.at(found - figures.begin());
}

inline std::unique_ptr<Driver> Scripted(const Task& task, const ScriptMaker& make, int seconds) {
  std::vector<std::unique_ptr<Script>> scripts(task.npcs);
  for (int slot = 0; slot < task.npcs; ++slot) scripts[slot] = make(1, slot, seconds);
  return MakeScriptDriver(TaskArchetype(task).value(), std::move(scripts));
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
