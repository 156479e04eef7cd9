// The lives of wolves, and the brains that they are given.

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "mhics/tests/arena/play.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

TEST(MobsTest, TheScriptIsPerfectAndChanceIsAQuarter) {
  const Outcomes outcomes =
      Play({.task = "mobs", .learners = {"scripted", "random"}, .hours = 0.1, .saboteurs = 0.1});
  EXPECT_EQ(outcomes[0][0].match.whole[0], 1);
  EXPECT_EQ(outcomes[0][0].match.goal_seconds, 2000 / 180);  // The first whole window.
  EXPECT_NEAR(outcomes[1][0].match.whole[0], 0.25, 0.015);
  EXPECT_TRUE(std::isinf(outcomes[1][0].match.goal_seconds.value_or(0)));
}

TEST(MobsTest, WolvesLiveFrom30To60SecondsAndAreSeenDeadOnce) {
  const std::unique_ptr<World> world = MobsTask({.members = 1}).make_world(1, kSecondsPerHour);
  std::set<int> lives;
  int born = 0;
  bool was_dead = true;
  for (int second = 0; second < 4 * kSecondsPerHour; ++second) {
    const Seen seen(*world, 0);
    ASSERT_EQ(seen.view().reset, was_dead);
    if (was_dead) born = second;
    was_dead = seen.view().targets.empty();
    if (was_dead) lives.insert(second - born);
    Wait(*world, kTicksPerSecond);
  }
  EXPECT_EQ(*lives.begin(), 30);
  EXPECT_EQ(*lives.rbegin(), 60);
}

TEST(MobsTest, SaboteursInvertTheirSignalsAndDoNotCount) {
  const auto honest = MobsTask({.members = 2}).make_world(1, kSecondsPerHour);
  const auto mixed = MobsTask({.members = 2, .saboteurs = 1}).make_world(1, kSecondsPerHour);
  for (World* world : {honest.get(), mixed.get()}) {
    for (int encounter = 0; encounter < 4; ++encounter) {
      Order(*world, 1, {{encounter, Seen(*world, 1).view().targets[0]}});
      Wait(*world, 7 * kTicksPerSecond);
    }
  }
  for (const SignalField field : {SignalField::kOwn, SignalField::kRival}) {
    EXPECT_GT(Seen(*honest, 1).Signal(0, field), 0);
    EXPECT_DOUBLE_EQ(Seen(*mixed, 1).Signal(0, field), -1e6 * Seen(*honest, 1).Signal(0, field));
    EXPECT_EQ(Seen(*mixed, 0).Signal(0, field), Seen(*honest, 0).Signal(0, field));
  }
  EXPECT_GT(honest->totals().at("spent"), 0);
  EXPECT_EQ(mixed->totals().at("spent"), 0);
}

TEST(MobsTest, ASharedBrainLearnsWhatNoSingleLifeCanAndSoonerThanAVeteran) {
  const Measured shared({.task = "mobs", .hours = 0.15}, 3);
  EXPECT_GT(shared.Median(), 0.9);
  EXPECT_LT(Measured({.task = "mobs", .hours = 0.15, .brains = "individual"}, 3).Median(), 0.35);
  // One saboteur in twenty costs little, and one in ten only time.
  EXPECT_GT(Measured({.task = "mobs", .hours = 0.15, .saboteurs = 0.05}, 3).Median(),
            shared.Median() - 0.05);
  EXPECT_GT(Measured({.task = "mobs", .hours = 0.4, .saboteurs = 0.1}, 3).Median(),
            shared.Median() - 0.05);

  const Measured veteran({.task = "mobs", .brains = "veteran"}, 3);
  EXPECT_EQ(veteran.Mean(0, "deaths"), 0);
  const double alone = veteran.summary().goal_seconds.value().median;
  EXPECT_TRUE(std::isfinite(alone));
  EXPECT_LT(20 * shared.summary().goal_seconds.value().median, alone);
}

}  // namespace
}  // namespace mhics::arena
