// Plays one forager with the engine alone, and prints as PlayZone does.

#include <iostream>
#include <random>

#include "mhics/codec/archetype_yaml.h"
#include "mhics/engine/brain.h"

int main() {
  const auto archetype = mhics::LoadArchetype("forager.yaml");
  if (!archetype.ok()) {
    std::cerr << archetype.status() << '\n';
    return 1;
  }
  mhics::Brain brain(*archetype, /*seed=*/1, "anna");
  mhics::Workspace workspace;
  mhics::ObservationBuilder seen;
  mhics::Decision decision;
  std::mt19937 random(0);
  int food = 0;
  for (int time = 0; time < 1000; ++time) {
    const int place = static_cast<int>(random() % 3);
    seen.Begin(time).Perceive(0, place).Signal(0, mhics::SignalField::kOwn, food);
    for (const auto& action : decision.actions) seen.Finished(action.ref);
    if (!brain.Decide(seen.View(), workspace, decision).ok()) return 1;
    const bool fed = !decision.actions.empty() && decision.actions[0].ref.action == place;
    food += fed ? 1 : 0;
    std::cout << fed;
  }
  return 0;
}
