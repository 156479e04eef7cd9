// `skill`, and the difficulty that steers it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "mhics/codec/brain_codec.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/engine/standing.h"
#include "mhics/tests/engine/first_seed.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using ::testing::HasSubstr;

constexpr char kDuellist[] = R"(
name: duellist
resources: [body]
perceptions: {opening: bool, leashed: bool}
actions:
  thrust: {uses: [body]}
  parry: {uses: [body]}
  bow: {uses: [body], never: [{opening: true}]}
  go_home: {uses: [body]}
motivations:
  glory:
    signal: score
    rules:
      - {when: {leashed: true}, do: go_home, priority: 1}
      - {when: {opening: true}, do: thrust, strength: 8}
      - {do: parry, strength: 4}
      - {do: bow, strength: 1}
)";

// The share of openings that it uses. Each lasts for two seconds.
double OpeningsUsed(TestNpc& npc, std::optional<double> skill) {
  constexpr int kRounds = 1000;
  int used = 0;
  if (skill) npc.frame().Skill(*skill);
  for (int round = 0; round < kRounds; ++round) {
    npc.See("opening", 0).See("leashed", 0).At(6 * round);
    const std::string reply = npc.See("opening", 1).At(6 * round + 2);
    EXPECT_THAT(reply, ::testing::Not(HasSubstr("+bow")));
    used += reply.starts_with("+thrust") ? 1 : 0;
    EXPECT_THAT(npc.See("leashed", 1).At(6 * round + 4), HasSubstr("+go_home"));
  }
  return static_cast<double>(used) / kRounds;
}

TEST(SkillTest, WeakensPlayStepByStepWithinPrioritiesAndNever) {
  TestNpc plain(kDuellist, FirstSeed());
  double before = OpeningsUsed(plain, std::nullopt);
  EXPECT_GT(before, 0.99);
  TestNpc perfect(kDuellist, FirstSeed());
  EXPECT_EQ(OpeningsUsed(perfect, 1), before);
  for (const double skill : {0.75, 0.5, 0.25, 0.0}) {
    TestNpc npc(kDuellist, FirstSeed());
    const double used = OpeningsUsed(npc, skill);
    EXPECT_NEAR(before - used, 0.2, 0.12) << skill;
    before = used;
  }
}

TEST(SkillTest, OneOutsideItsRangeIsRefused) {
  TestNpc npc(kDuellist);
  npc.frame().Skill(1.5);
  EXPECT_THAT(npc.At(0), HasSubstr("skill"));
}

// The chance of a win is the skill times the NPC's advantage.
double WinsAfterThirty(double advantage) {
  constexpr int kSeeds = 40;
  constexpr int kCounted = 50;
  int wins = 0;
  for (int seed = FirstSeed(); seed < FirstSeed() + kSeeds; ++seed) {
    std::mt19937_64 random(seed);
    TestNpc npc(std::string(kDuellist) + "difficulty: {target: 0.5}\n", seed);
    for (int pull = 0; pull < 30 + kCounted; ++pull) {
      const bool won =
          static_cast<double>(random() % 1000) < 1000 * advantage * DifficultyOf(npc.brain()).skill;
      wins += pull >= 30 && won ? 1 : 0;
      npc.frame().Outcome(won);
      npc.At(pull);
    }
  }
  return static_cast<double>(wins) / (kSeeds * kCounted);
}

TEST(DifficultyTest, HoldsTheShareOfWinsAgainstWeakAndStrongOpponents) {
  EXPECT_NEAR(WinsAfterThirty(0.85), 0.5, 0.06);
  EXPECT_NEAR(WinsAfterThirty(2), 0.5, 0.1);
}

TEST(DifficultyTest, AMemberThatHasBeenIdleDoesNotTakeTheSkillBack) {
  Brain brain(Parse(std::string(kDuellist) + "difficulty: {target: 0.5}\n"), 1, "camp");
  Member idle(brain.archetype(), 1, "idle");
  Member busy(brain.archetype(), 1, "busy");
  Workspace workspace;
  Decision decision;
  ASSERT_TRUE(idle.Decide(brain, {.time = 0}, workspace, decision).ok());
  for (int pull = 0; pull < 13; ++pull) {
    ASSERT_TRUE(busy.Decide(brain, {.time = 20.0 * pull, .won = true}, workspace, decision).ok());
  }
  const double skill = DifficultyOf(brain).skill;
  EXPECT_LT(skill, 0.5);
  ASSERT_TRUE(idle.Decide(brain, {.time = 260, .won = true}, workspace, decision).ok());
  EXPECT_LT(DifficultyOf(brain).skill, skill);
}

TEST(DifficultyTest, IsStoredAndLeavesASkillThatTheGameSetsAlone) {
  TestNpc npc(std::string(kDuellist) + "difficulty: {target: 0.5}\n");
  npc.frame().Outcome(true);
  npc.At(0);
  const double skill = DifficultyOf(npc.brain()).skill;
  EXPECT_LT(skill, 1);
  TestNpc loaded(DecodeBrain(EncodeBrain(npc.brain()), npc.brain().archetype()).value());
  loaded.frame().Skill(1).Outcome(true);
  loaded.At(1);
  EXPECT_EQ(DifficultyOf(loaded.brain()).skill, skill);
}

}  // namespace
}  // namespace mhics::engine_test
