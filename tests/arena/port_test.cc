// The archetypes of `dungeon` and `boss`, frozen, choose as the scripts do that they are ports of.

#include <gtest/gtest.h>

#include <iostream>

#include "mhics/tests/arena/play.h"

namespace mhics::arena {
namespace {

struct Agreement {
  void Count(bool same) {
    ++frames;
    differing += same ? 0 : 1;
  }
  double share() const { return 1 - static_cast<double>(differing) / frames; }

  int frames = 0;
  int differing = 0;
};

bool Chooses(const Decision& decision) {
  return !decision.stopped.empty() || std::ranges::any_of(decision.actions, &ChosenAction::started);
}

class PortTest : public ::testing::TestWithParam<std::string> {};

// The script plays, and the brains get the same observations. A brain is never put right, so one
// other choice can cost it the frames after that too.
TEST_P(PortTest, FrozenBrainsAgreeWithTheScriptFrameByFrame) {
  constexpr int kSeeds = 40;
  const Experiment experiment =
      Prepare({.task = GetParam(), .learners = {"scripted", "actor_critic"}, .modes = {"frozen"}})
          .value();
  const Task& task = *experiment.task;
  std::vector<Agreement> in_fights(task.npcs);
  std::vector<Agreement> in_choices(task.npcs);
  std::vector<Decision> shadow(task.npcs);
  for (int seed = FirstSeed(); seed < FirstSeed() + kSeeds; ++seed) {
    const auto script = MakeSide(experiment, experiment.contenders[0], seed).value();
    const auto brains = MakeSide(experiment, experiment.contenders[1], seed).value();
    const FrameObserver compare = [&](auto seen, auto decided) {
      ASSERT_TRUE(brains->Decide(seen, shadow).ok());
      for (int npc = 0; npc < task.npcs; ++npc) {
        // To agree while dead, or between pulls, is no feat.
        if (seen[npc].targets.empty()) continue;
        const bool same = shadow[npc].actions == decided[npc].actions;
        in_fights[npc].Count(same);
        if (Chooses(shadow[npc]) || Chooses(decided[npc])) in_choices[npc].Count(same);
      }
    };
    ASSERT_TRUE(PlayMatch(task, *task.make_world(seed, kSecondsPerHour), std::array{script.get()},
                          {.observer = compare})
                    .ok());
  }
  for (int npc = 0; npc < task.npcs; ++npc) {
    const Archetype& archetype = *experiment.contenders[1].archetypes[npc];
    std::cout << archetype.name() << " differs in " << in_fights[npc].differing << " of "
              << in_fights[npc].frames << " frames, and in " << in_choices[npc].differing << " of "
              << in_choices[npc].frames << " with a choice\n";
    EXPECT_EQ(archetype.spec().learning.exploration, 1);
    EXPECT_GE(in_fights[npc].share(), 0.99) << archetype.name();
    EXPECT_GE(in_choices[npc].share(), 0.99) << archetype.name();
  }
}

INSTANTIATE_TEST_SUITE_P(Tasks, PortTest, ::testing::Values("dungeon", "boss"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace mhics::arena
