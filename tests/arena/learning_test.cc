// Short versions of the measurements in docs/results.md, with the default learner's settings.

#include <gtest/gtest.h>

#include "mhics/tests/arena/play.h"

namespace mhics::arena {
namespace {

TEST(LearningTest, ListIsLearnedInFewRules) {
  const Measured list({.task = "list"}, 9);
  EXPECT_GE(list.Median(), 0.9);
  EXPECT_LE(list.summary().rules.value().median, 40);
}

TEST(LearningTest, TheMultiplexersAreLearned) {
  EXPECT_GE(Measured({.task = "mux6"}, 5).Median(), 0.85);
  EXPECT_GE(Measured({.task = "mux11"}, 3).Median(), 0.63);
}

TEST(LearningTest, NeedsAreKeptLow) { EXPECT_LE(Measured({.task = "needs"}, 3).Median(), 0.35); }

TEST(LearningTest, AnInvertedListIsRelearned) {
  EXPECT_LE(Measured({.task = "inverted_list"}, 5).summary().recovery_hours.value().median, 6);
}

TEST(LearningTest, AHarmfulActionIsDroppedThoughItsResourceIsFree) {
  const Measured harm({.task = "harm"}, 3);
  EXPECT_LT(harm.Median(), 0.03);
  EXPECT_GT(harm.Median("work_share"), 0.95);
}

TEST(LearningTest, ARaidWithTargetsAndCooldownsImproves) {
  EXPECT_GT(Measured({.task = "raid", .hours = 6}, 3).Median(),
            Measured({.task = "raid", .modes = {"frozen"}, .hours = 6}, 3).Median() + 1.5);
}

TEST(LearningTest, TheFrameRateMakesNoDifference) {
  const double plain = Measured({.task = "list"}, 12).Mean(9);
  for (const int rate : {10, 30}) {
    EXPECT_NEAR(Measured({.task = "list", .frames_per_second = rate}, 6).Mean(9), plain, 0.04)
        << rate;
  }
}

// With or without flicker some brains end near 0.9 and the rest near 0.98, so a median would jump
// between the two. These compare the means of the last quarter.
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
