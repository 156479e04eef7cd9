// The bench's game takes any archetype, so also the dungeon's, which use every kind of perception.

#include "mhics/tools/bench/skirmish.h"

#include <gtest/gtest.h>

#include <set>

#include "mhics/tests/arena/play.h"
#include "mhics/tools/bench/mature_brains.h"

namespace mhics::arena {
namespace {

TEST(SkirmishTest, TakesABossThroughItsPhasesAndSequences) {
  const std::shared_ptr<const Archetype> boss = TaskArchetype(TaskNamed("boss")).value();
  Brain brain(boss, FirstSeed(), "boss");
  bench::Skirmish game(boss, FirstSeed());
  Workspace workspace;
  ObservationBuilder seen;
  Decision decision;
  std::set<std::string> ran;
  for (int second = 0; second < kSecondsPerHour; ++second) {
    game.Observe(second, seen);
    ASSERT_EQ(brain.Decide(seen.View(), workspace, decision), absl::OkStatus());
    game.Act(decision);
    for (const ChosenAction& chosen : decision.actions)
      ran.insert(boss->spec().actions[chosen.ref.action].name);
  }
  for (const char* action : {"warn", "slam", "roar", "transform", "enrage"})
    EXPECT_TRUE(ran.contains(action)) << action;
}

TEST(SkirmishTest, ABusySoldierStaysWithinItsMemory) {
  const std::shared_ptr<const Archetype> soldier = TaskArchetype(TaskNamed("flags")).value();
  Brain brain(soldier, FirstSeed(), "soldier");
  bench::Skirmish game(soldier, FirstSeed());
  Workspace workspace;
  ObservationBuilder seen;
  Decision decision;
  for (int second = 0; second < 6 * kSecondsPerHour; ++second) {
    game.Observe(second, seen);
    ASSERT_EQ(brain.Decide(seen.View(), workspace, decision), absl::OkStatus());
    game.Act(decision);
    ASSERT_LT(brain.MemoryBytes(), 48'000) << second;
  }
}

TEST(SkirmishTest, MatureBrainsReadNumbersOnlyThroughThresholds) {
  const std::shared_ptr<const Archetype> boss = TaskArchetype(TaskNamed("boss")).value();
  const auto trained = bench::TrainMatureBrains(boss, 1, FirstSeed());
  ASSERT_EQ(trained.status(), absl::OkStatus());
  ArchetypeSpec spec = boss->spec();
  spec.motivations[0].rules.clear();
  for (const LearnedRule& learned : trained->front().brain.Rules(0))
    spec.motivations[0].rules.push_back(learned.rule);
  EXPECT_GT(spec.motivations[0].rules.size(), 100);
  EXPECT_EQ(Archetype::Create(spec).status(), absl::OkStatus());
}

}  // namespace
}  // namespace mhics::arena
