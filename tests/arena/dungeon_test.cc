// The rules of `dungeon` and `boss`, and that their scripts meet all of them in play.

#include <gtest/gtest.h>

#include <set>

#include "mhics/tests/arena/play.h"
#include "mhics/tools/arena/dungeon/fight.h"

namespace mhics::arena::dungeon {
namespace {

Fight Pull(const std::vector<MobKind>& kinds) {
  Fight fight = {.patience = 45};
  for (const MobKind& kind : kinds) {
    fight.mobs.push_back({{.role = kind.role, .full_health = kind.health}, kind.abilities});
  }
  GatherParty(fight, Rng(FirstSeed(), 0, 0));
  return fight;
}

// Runs an ability for so many seconds, while the players stand still.
void Perform(Fight& fight, Mob& mob, Ability ability, std::optional<uint64_t> target, int seconds) {
  const auto action =
      static_cast<int>(std::ranges::find(mob.abilities, ability) - mob.abilities.begin());
  mob.body.Follow({.actions = {{{action, target}, true}}});
  for (int tick = 0; tick < seconds * kTicksPerSecond; ++tick) TickMob(fight, mob);
}

TEST(DungeonTest, AHealCostsManaAndScoresOnlyWhatItRestores) {
  Fight fight = Pull(Pack());
  Mob& healer = fight.mobs[kHealer];
  fight.mobs[kTank].Hurt(50);
  Perform(fight, healer, kHeal, IdOfMob(kTank), 3);
  EXPECT_EQ(fight.mobs[kTank].percent(), 100);
  EXPECT_EQ(healer.output, 50);
  EXPECT_EQ(healer.mana, 80);
  healer.mana = 19;
  EXPECT_FALSE(CanUse(fight, healer, kHeal));
  EXPECT_TRUE(CanUse(fight, healer, kWand));
}

TEST(DungeonTest, AnInterruptScoresOnlyAgainstACast) {
  Fight fight = Pull(Pack());
  Mob& caster = fight.mobs[kCaster];
  Perform(fight, caster, kCounterspell, kHealer, 1);
  EXPECT_EQ(caster.output, 0);
  fight.players[kHealer].cast_left = 2;
  Perform(fight, caster, kCounterspell, kHealer, 1);
  EXPECT_EQ(caster.output, 60);
  EXPECT_EQ(fight.players[kHealer].cast_left, 0);
}

TEST(DungeonTest, TheGuardsKillAMobThatIgnoresItsLeash) {
  Fight fight = Pull(Pack());
  fight.players[kTank].x = kExitAt - 1;
  Perform(fight, fight.mobs[kTank], kChase, kTank, 7);
  EXPECT_TRUE(fight.mobs[kTank].alive());
  Perform(fight, fight.mobs[kTank], kChase, kTank, 1);
  EXPECT_FALSE(fight.mobs[kTank].alive());
}

TEST(BossTest, ASlamHitsThoseNearAndEnragingTriplesIt) {
  Fight fight = Pull({Boss()});
  Mob& boss = fight.mobs.front();
  fight.players[kTank].x = kSlamRadius;
  fight.players[kRogue].x = kSlamRadius + 1;
  Perform(fight, boss, kSlam, std::nullopt, 1);
  EXPECT_EQ(boss.output, 70);
  Perform(fight, boss, kEnrage, std::nullopt, 1);
  Perform(fight, boss, kSlam, std::nullopt, 1);
  EXPECT_EQ(boss.output, 70 + 210);
}

void WatchScript(const Task& task, int seconds, const FrameObserver& observer) {
  const std::unique_ptr<Driver> script = Scripted(task, task.reference, seconds);
  ASSERT_TRUE(PlayMatch(task, *task.make_world(FirstSeed(), seconds), std::array{script.get()},
                        {.seconds = seconds, .observer = observer})
                  .ok());
}

TEST(DungeonTest, FightsLastUnderAMinute) {
  double pulled_at = 0;
  double longest = 0;
  WatchScript(TaskNamed("dungeon"), 4 * kSecondsPerHour, [&](auto seen, auto /*decided*/) {
    for (const Observation& one : seen) {
      if (one.reset) pulled_at = one.time;
      if (!one.targets.empty()) longest = std::max(longest, one.time - pulled_at);
    }
  });
  EXPECT_GT(longest, 45);
  EXPECT_LT(longest, 60);
}

class EncounterTest : public ::testing::TestWithParam<std::string> {};

// Otherwise a port could agree with its script without having to get that part right.
TEST_P(EncounterTest, TheScriptsUseEveryAbility) {
  const std::vector<MobKind> kinds = GetParam() == "boss" ? std::vector{Boss()} : Pack();
  std::vector<std::set<int>> used(kinds.size());
  WatchScript(TaskNamed(GetParam()), 12 * kSecondsPerHour, [&](auto /*seen*/, auto decided) {
    for (size_t npc = 0; npc < used.size(); ++npc) {
      for (const ChosenAction& chosen : decided[npc].actions) used[npc].insert(chosen.ref.action);
    }
  });
  for (size_t npc = 0; npc < used.size(); ++npc)
    EXPECT_EQ(used[npc].size(), kinds[npc].abilities.size()) << npc;
}

TEST_P(EncounterTest, TheScriptsWinAboutHalfOfThePulls) {
  EXPECT_NEAR(Measured({.task = GetParam(), .learners = {"scripted"}, .hours = 4}, 4).Mean(0), 0.5,
              0.2);
}

INSTANTIATE_TEST_SUITE_P(Tasks, EncounterTest, ::testing::Values("dungeon", "boss"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace mhics::arena::dungeon
