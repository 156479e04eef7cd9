// Short versions of the measurements in docs/results.md, with the default learner's settings.

#include <gtest/gtest.h>

#include "mhics/tests/arena/play.h"

namespace mhics::arena {
namespace {

TEST(LearningTest, ListIsLearnedInFewRules) {
  const Measured list({.task = "list", .hours = 4}, 15);
  EXPECT_GE(list.Median(), 0.94);
  EXPECT_LE(list.summary().rules.value().median, 4 + 12);
}

TEST(LearningTest, TheMultiplexersAreLearned) {
  EXPECT_GE(Measured({.task = "mux6", .hours = 4}, 15).Median(), 0.93);
  EXPECT_GE(Measured({.task = "mux11"}, 9).Median(), 0.9);
}

TEST(LearningTest, NeedsAreKeptLow) { EXPECT_LE(Measured({.task = "needs"}, 9).Median(), 0.25); }

TEST(LearningTest, AnInvertedListIsRelearned) {
  EXPECT_LE(Measured({.task = "inverted_list"}, 9).summary().recovery_hours.value().median, 2);
}

TEST(LearningTest, AHarmfulActionIsDroppedThoughItsResourceIsFree) {
  const Measured harm({.task = "harm"}, 9);
  EXPECT_LT(harm.Median(), 0.03);
  EXPECT_GT(harm.Median("work_share"), 0.95);
}

TEST(LearningTest, ARaidWithTargetsAndCooldownsImproves) {
  EXPECT_GT(Measured({.task = "raid"}, 5).Median(), 9.2);
  EXPECT_GT(Measured({.task = "raid", .hours = 6}, 3).Median(),
            Measured({.task = "raid", .modes = {"frozen"}, .hours = 6}, 3).Median() + 1.5);
}

TEST(LearningTest, AScriptThatIsGoodAlreadyGetsNoWorse) {
  for (const Plan& plan : {Plan{.task = "raid", .archetype_file = "archetypes/scripted/raid.yaml"},
                           Plan{.task = "dungeon", .hours = 24}}) {
    Plan frozen = plan;
    frozen.modes = {"frozen"};
    const Measured learning(plan, 4);
    EXPECT_GT(learning.Mean(0), 0.97 * Measured(frozen, 4).Mean(0)) << plan.task;
  }
}

TEST(LearningTest, APackBeatsItsScriptOnceThePlayersHaveChangedTheirTactic) {
  const double script = Measured({.task = "ward", .learners = {"scripted"}}, 6).Mean(6);
  EXPECT_LT(script, Measured({.task = "dungeon", .learners = {"scripted"}}, 6).Mean(6) - 0.05);
  EXPECT_GT(Measured({.task = "ward"}, 6).Mean(6), script + 0.03);
}

TEST(LearningTest, DynamicScriptingIsAContender) {
  const Measured dynamic({.task = "dungeon", .learners = {"dynamic_scripting"}, .hours = 4}, 4);
  EXPECT_GT(dynamic.Median(), 0.75);
}

TEST(LearningTest, TheFrameRateMakesNoDifference) {
  const double plain = Measured({.task = "list"}, 12).Mean(9);
  for (const int rate : {10, 30}) {
    EXPECT_NEAR(Measured({.task = "list", .frames_per_second = rate}, 6).Mean(9), plain, 0.04)
        << rate;
  }
}

TEST(LearningTest, FlickerMakesNoDifference) {
  const Plan flickering = {.task = "list", .variant = {.flicker = true}, .frames_per_second = 10};
  EXPECT_NEAR(Measured(flickering, 6).Mean(9), Measured({.task = "list"}, 12).Mean(9), 0.05);
}

TEST(LearningTest, TheUnitOfRewardMakesNoDifference) {
  const double plain = Measured({.task = "list"}, 5).Mean(9);
  for (const double scale : {0.01, 1000.0}) {
    EXPECT_NEAR(Measured({.task = "list", .reward_scale = scale}, 5).Mean(9), plain, 0.03);
  }
}

// A frozen team plays as well in its first hours as in any others.
TEST(LearningTest, SoldiersGainOnTheExpertAndSpareTheirTeammates) {
  for (const int motivations : {1, 3}) {
    const Variant variant = {.motivations = motivations};
    const Measured frozen({.modes = {"frozen"}, .variant = variant, .hours = 2}, 4);
    const Measured learning({.variant = variant, .hours = 12}, 2);
    EXPECT_GT(learning.Mean(6), frozen.Mean(0) + 15);
    EXPECT_GT(learning.Mean(6, "captures"), frozen.Mean(0, "captures"));
    EXPECT_LT(learning.Median("friendly_fire"), 0.01);
  }
}

TEST(LearningTest, DiscoveryReplacesAVitalRule) {
  const Variant variant = {.motivations = 1, .without_rules = {"go_to_enemy_flag:0"}};
  const Measured tuning({.modes = {"tune"}, .variant = variant, .hours = 8}, 3);
  const Measured discovering({.variant = variant, .hours = 8}, 3);
  EXPECT_GT(discovering.Mean(4), tuning.Mean(4) + 5);
  EXPECT_GT(discovering.Mean(4, "captures"), tuning.Mean(4, "captures") + 10);
}

}  // namespace
}  // namespace mhics::arena
