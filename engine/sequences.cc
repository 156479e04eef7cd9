#include "mhics/engine/sequences.h"

#include <algorithm>
#include <set>

namespace mhics {

std::vector<int> SequencesInnermostFirst(const std::vector<ActionSpec>& actions) {
  std::vector<std::vector<int>> users(actions.size());
  std::vector<size_t> waiting(actions.size());
  std::vector<int> order;
  for (int action = 0; action < std::ssize(actions); ++action) {
    waiting[action] = actions[action].steps.size();
    if (waiting[action] == 0) order.push_back(action);
    for (const int step : actions[action].steps) {
      if (step >= 0 && step < std::ssize(actions)) users[step].push_back(action);
    }
  }
  for (size_t i = 0; i < order.size(); ++i) {
    for (const int user : users[order[i]]) {
      if (--waiting[user] == 0) order.push_back(user);
    }
  }
  std::erase_if(order, [&](int action) { return actions[action].steps.empty(); });
  return order;
}

std::vector<int> FindStepCycle(const std::vector<ActionSpec>& actions) {
  std::set<int> stuck;
  for (int action = 0; action < std::ssize(actions); ++action) {
    if (!actions[action].steps.empty()) stuck.insert(action);
  }
  for (const int sound : SequencesInnermostFirst(actions)) stuck.erase(sound);
  if (stuck.empty()) return {};
  for (std::vector<int> path = {*stuck.begin()};;) {
    const std::vector<int>& steps = actions[path.back()].steps;
    const auto next = std::ranges::find_if(steps, [&](int step) { return stuck.contains(step); });
    if (next == steps.end()) return {};
    const auto again = std::ranges::find(path, *next);
    if (again != path.end()) return {again, path.end()};
    path.push_back(*next);
  }
}

void InheritFromSteps(std::vector<ActionSpec>& actions) {
  for (const int position : SequencesInnermostFirst(actions)) {
    ActionSpec& sequence = actions[position];
    std::set<int> uses(sequence.uses.begin(), sequence.uses.end());
    for (const int step : std::set(sequence.steps.begin(), sequence.steps.end())) {
      uses.insert(actions[step].uses.begin(), actions[step].uses.end());
      sequence.takes_target |= actions[step].takes_target;
    }
    sequence.uses.assign(uses.begin(), uses.end());
  }
}

}  // namespace mhics
