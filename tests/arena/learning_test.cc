// Short versions of the measurements in docs/results.md, with the default learner's settings.

#include <gtest/gtest.h>

#include <utility>

#include "mhics/tests/arena/play.h"
#include "mhics/tools/arena/summary.h"

namespace mhics::arena {
namespace {

// None of the seeds from here to 999 was used in tuning.
constexpr int kFirstSeed = 501;

class Measured {
 public:
  explicit Measured(Plan plan, int seeds = 3) {
    plan.first_seed = kFirstSeed;
    plan.seeds = seeds;
    experiment_ = Prepare(plan).value();
    summary_ = Summarize(experiment_, RunExperiment(experiment_, /*jobs=*/2).value());
  }

  const Standing& standing(int contender = 0) const { return summary_.standings.at(contender); }

  // The median over the seeds, in the last quarter.
  double Median(const std::string& figure = "score", int contender = 0) const {
    const std::vector<Figure>& figures = experiment_.task->figures;
    const auto position = std::ranges::find(figures, figure, &Figure::name) - figures.begin();
    return standing(contender).last_quarter.at(position).median;
  }

 private:
  Experiment experiment_;
  Summary summary_;
};

TEST(LearningTest, ListIsLearnedInFewRules) {
  const Measured list({.task = "list"}, /*seeds=*/9);
  EXPECT_GE(list.Median(), 0.9);
  EXPECT_LE(list.standing().rules.value().median, 40);
}

TEST(LearningTest, TheMultiplexersAreLearned) {
  EXPECT_GE(Measured({.task = "mux6"}).Median(), 0.85);
  EXPECT_GE(Measured({.task = "mux11"}).Median(), 0.63);
}

TEST(LearningTest, NeedsAreKeptLow) { EXPECT_LE(Measured({.task = "needs"}).Median(), 0.35); }

TEST(LearningTest, AnInvertedListIsRelearned) {
  EXPECT_LE(Measured({.task = "inverted_list"}).standing().recovery_hours.value().median, 6);
}

TEST(LearningTest, AHarmfulActionIsDroppedThoughItsResourceIsFree) {
  const Measured harm({.task = "harm"});
  EXPECT_LT(harm.Median(), 0.03);
  EXPECT_GT(harm.Median("work_share"), 0.95);
}

TEST(LearningTest, ARaidWithTargetsAndCooldownsImproves) {
  const Measured raid({.task = "raid", .modes = {"frozen", "discover"}, .hours = 6});
  EXPECT_GT(raid.Median("score", 1), raid.Median("score", 0) + 1.5);
}

TEST(LearningTest, FrameRateFlickerAndUnitsMakeNoDifference) {
  const double plain = Measured({.task = "list"}).Median();
  for (const int rate : {10, 30}) {
    EXPECT_NEAR(Measured({.task = "list", .frames_per_second = rate}, /*seeds=*/1).Median(), plain,
                0.05);
  }
  const Plan flickering = {.task = "list", .variant = {.flicker = true}, .frames_per_second = 10};
  // With or without flicker, some brains end near 0.9, so one seed says little.
  EXPECT_NEAR(Measured(flickering, /*seeds=*/9).Median(), plain, 0.05);
  for (const double scale : {0.01, 1000.0}) {
    EXPECT_NEAR(Measured({.task = "list", .reward_scale = scale}).Median(), plain, 0.03);
  }
}

TEST(LearningTest, SoldiersGainOnTheExpertAndSpareTheirTeammates) {
  for (const int motivations : {1, 3}) {
    const Measured flags(
        {.modes = {"frozen", "discover"}, .variant = {.motivations = motivations}, .hours = 12},
        /*seeds=*/1);
    EXPECT_GT(flags.Median("score", 1), flags.Median("score", 0) + 15);
    EXPECT_GT(flags.Median("captures", 1), flags.Median("captures", 0));
    EXPECT_LT(flags.Median("friendly_fire", 1), 0.01);
  }
}

TEST(LearningTest, DiscoveryReplacesAVitalRule) {
  const Measured flags({.modes = {"tune", "discover"},
                        .variant = {.motivations = 1, .without_rules = {"go_to_enemy_flag:0"}},
                        .hours = 12});
  EXPECT_GT(flags.Median("score", 1), flags.Median("score", 0) + 5);
}

}  // namespace
}  // namespace mhics::arena
