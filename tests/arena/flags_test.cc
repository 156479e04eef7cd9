// The map, the rules and the opponents of capture the flag.

#include <gtest/gtest.h>

#include <set>

#include "mhics/tests/arena/play.h"
#include "mhics/tools/arena/flags/game.h"
#include "mhics/tools/arena/statistics.h"

namespace mhics::arena::flags {
namespace {

std::vector<Cell> OpenCells() {
  std::vector<Cell> cells;
  for (Cell cell = 0; cell < Map::kCells; ++cell) {
    if (!Map::IsWall(cell)) cells.push_back(cell);
  }
  return cells;
}

Cell At(int x, int y) { return y * Map::kWidth + x; }

TEST(MapTest, EveryAnswerIsTheSameInTheMirror) {
  const Map& map = Map::Get();
  const std::vector<Cell> cells = OpenCells();
  for (const Cell from : cells) {
    const Cell image = Map::Mirror(from);
    ASSERT_EQ(Map::ZoneOf(from, kRed), Map::ZoneOf(image, kBlue));
    for (const Cell to : cells) {
      ASSERT_EQ(map.SightDistance(from, to), map.SightDistance(to, from));
      ASSERT_EQ(map.SightDistance(from, to), map.SightDistance(image, Map::Mirror(to)));
      if (from == to) continue;
      const int lane = from % Map::kLanes;
      ASSERT_EQ(map.StepTowards(from, to, kRed, lane).to,
                Map::Mirror(map.StepTowards(image, Map::Mirror(to), kBlue, lane).to));
    }
  }
}

TEST(MapTest, WallsAndDistanceHide) {
  const Map& map = Map::Get();
  EXPECT_EQ(map.SightDistance(At(1, 8), At(4, 12)), std::nullopt);  // Behind a pillar.
  EXPECT_EQ(map.SightDistance(At(6, 9), At(8, 9)), std::nullopt);
  EXPECT_EQ(map.SightDistance(At(8, 8), At(12, 11)), 50);
  EXPECT_EQ(map.SightDistance(At(10, 2), At(22, 2)), 120);
  EXPECT_EQ(map.SightDistance(At(10, 2), At(23, 2)), std::nullopt);
}

TEST(MapTest, EachLaneLeadsFromAnywhereToTheFlagAndCrossesElsewhere) {
  const Map& map = Map::Get();
  const Cell goal = map.home(kBlue).flag_stand;
  std::set<int> crossings;
  for (int lane = 0; lane < Map::kLanes; ++lane) {
    for (const Cell start : OpenCells()) {
      Cell cell = start;
      for (int steps = 0; steps < 100 && cell != goal; ++steps) {
        cell = map.StepTowards(cell, goal, kRed, lane).to;
        ASSERT_FALSE(Map::IsWall(cell));
        if (start == map.home(kRed).capture_point && Map::X(cell) == Map::kWidth / 2) {
          crossings.insert(Map::Y(cell) * Map::kLanes / Map::kHeight);
        }
      }
      ASSERT_EQ(cell, goal);
    }
  }
  EXPECT_EQ(crossings.size(), Map::kLanes);
}

TEST(SoldierTest, TheGameAndTheArchetypeAgreeOnPositions) {
  const std::shared_ptr<const Archetype> soldier = TaskArchetype(TaskNamed("flags")).value();
  const auto names = [](const auto& entries) {
    std::string text;
    for (const auto& entry : entries) text += entry.name + " ";
    return text;
  };
  const ArchetypeSpec& spec = soldier->spec();
  EXPECT_EQ(names(spec.perceptions),
            "carrying_flag teammate_has_flag enemy_has_flag enemy_flag_at_home teammate_near zone "
            "health enemies_seen ");
  EXPECT_EQ(names(spec.perceptions[kZone].values),
            "own_flag_room own_base field enemy_base enemy_flag_room ");
  EXPECT_EQ(names(spec.target_perceptions), "teammate carrying_flag near weak attacking_me ");
  EXPECT_EQ(names(spec.actions),
            "go_to_enemy_flag go_to_enemy_flag_room go_to_enemy_base go_to_own_flag_room "
            "go_to_own_base go_to_medkit go_to_target look_at shoot ");
  EXPECT_EQ(names(spec.motivations), "collective individual survival ");
}

// Everyone stands still unless a test gives orders.
class GameTest : public ::testing::Test {
 protected:
  static constexpr int kPatience = 120 * kTicksPerSecond;
  static constexpr int kGuard = 4;  // An enemy, who knows soldier 0 as target 4.

  // Returns the ticks until the first action is reported as finished.
  int Do(int npc, const std::vector<ActionRef>& actions) {
    Order(game_, npc, actions);
    for (int ticks = 1; ticks <= kPatience; ++ticks) {
      game_.Tick();
      if (Seen(game_, npc).Finished(actions.front())) return ticks;
    }
    ADD_FAILURE() << "action " << actions.front().action << " never finished";
    return kPatience;
  }

  // Leaves soldier 0 dead, and the flag that it took on the guard's post.
  void LoseTheFlag() {
    Do(kGuard, {{kGoToOwnFlagRoom}});
    Do(0, {{kGoToEnemyFlag}});
    Do(0, {{kGoToEnemyFlagRoom}});
    Do(kGuard, {{kShoot, 4}});
  }

  double Perception(int npc, int perception) { return Seen(game_, npc).Perception(perception); }

  const Map& map_ = Map::Get();
  Game game_{1, kRed};
};

TEST_F(GameTest, MovesFinishOnArrivalInTheirZones) {
  for (const auto& [move, zone] : {std::pair{kGoToOwnFlagRoom, kOwnFlagRoom},
                                   {kGoToEnemyBase, kEnemyBase},
                                   {kGoToEnemyFlagRoom, kEnemyFlagRoom},
                                   {kGoToOwnBase, kOwnBase}}) {
    Do(0, {{move}});
    EXPECT_EQ(Perception(0, kZone), zone);
    EXPECT_EQ(Perception(0, kCarryingFlag), 0);
  }
  EXPECT_EQ(Do(0, {{kGoToOwnBase}}), kStandTicks);
  Do(1, {{kGoToOwnFlagRoom}});
  Do(1, {{kGoToTarget, 0}});
  EXPECT_EQ(Perception(1, kZone), kOwnBase);
  EXPECT_EQ(Perception(1, kTeammateNear), 1);
}

TEST_F(GameTest, ACaptureScoresTenForTheTeamAndTheCarrier) {
  Do(0, {{kGoToEnemyFlag}});
  EXPECT_EQ(Perception(0, kCarryingFlag), 1);
  EXPECT_EQ(Perception(0, kTeammateHasFlag), 0);
  EXPECT_EQ(Perception(1, kTeammateHasFlag), 1);
  EXPECT_EQ(Perception(1, kEnemyFlagAtHome), 0);
  EXPECT_EQ(Perception(kGuard, kEnemyHasFlag), 1);
  Do(kGuard, {{kGoToEnemyFlag}});  // The team's own flag need not be at home.
  Do(0, {{kGoToOwnBase}});
  EXPECT_TRUE(game_.flag(kBlue).at_home());
  EXPECT_EQ(Seen(game_, 1).Signal(kCollective, SignalField::kOwn), 10);
  EXPECT_EQ(Seen(game_, 0).Signal(kIndividual, SignalField::kOwn), 10);
  EXPECT_EQ(Seen(game_, 1).Signal(kIndividual, SignalField::kOwn), 0);
  EXPECT_EQ(Seen(game_, kGuard).Signal(kCollective, SignalField::kRival), 10);
  EXPECT_EQ(Seen(game_, kGuard).Signal(kIndividual, SignalField::kRival), 10);
  EXPECT_EQ(game_.totals().at("net_captures"), 1);
}

TEST_F(GameTest, ACarrierWhoGoesToTheEnemyFlagWalksBackToItsStand) {
  Do(0, {{kGoToEnemyFlag}});
  Do(0, {{kGoToEnemyBase}});
  EXPECT_FALSE(Seen(game_, 0).Unavailable(kGoToEnemyFlag));
  Do(0, {{kGoToEnemyFlag}});
  EXPECT_EQ(game_.soldier(0).cell, map_.home(kBlue).flag_stand);
  EXPECT_EQ(Perception(0, kCarryingFlag), 1);
}

TEST_F(GameTest, AKilledCarrierDropsTheFlagWhichReturnsInTime) {
  LoseTheFlag();
  EXPECT_EQ(Seen(game_, kGuard).Signal(kIndividual, SignalField::kOwn), 1);
  EXPECT_EQ(Seen(game_, 0).Signal(kSurvival, SignalField::kRival), 1);
  EXPECT_EQ(Perception(kGuard, kEnemyHasFlag), 0);
  Wait(game_, kFlagReturnTicks - 1);
  EXPECT_EQ(game_.flag(kBlue).cell, map_.home(kBlue).guard_post);
  EXPECT_EQ(Perception(1, kEnemyFlagAtHome), 0);
  game_.Tick();
  EXPECT_EQ(game_.flag(kBlue).cell, map_.home(kBlue).flag_stand);
  EXPECT_EQ(Perception(1, kEnemyFlagAtHome), 1);
}

TEST_F(GameTest, ATeammatePicksUpADroppedFlag) {
  Do(1, {{kGoToEnemyBase}});
  LoseTheFlag();
  Do(1, {{kGoToEnemyFlag}});
  EXPECT_EQ(game_.flag(kBlue).carrier, 1);
  EXPECT_EQ(game_.soldier(1).cell, map_.home(kBlue).guard_post);
}

TEST_F(GameTest, DeathFinishesActionsAndTheSoldierRespawns) {
  Order(game_, 1, {{kShoot, 0}});
  for (int tick = 0; tick < kPatience && game_.soldier(0).alive(); ++tick) {
    Order(game_, 0, {{kGoToTarget, 2}, {kLookAt, 1}});
    game_.Tick();
  }
  const Seen dead(game_, 0);
  EXPECT_TRUE(dead.Finished({kLookAt, 1}));
  EXPECT_TRUE(dead.Finished({kGoToTarget, 2}));
  EXPECT_FALSE(dead.view().reset);
  EXPECT_TRUE(dead.view().targets.empty());
  EXPECT_EQ(dead.view().unavailable.size(), 6);
  EXPECT_FALSE(Seen(game_, 2).HasTarget(0));
  Wait(game_, kRespawnTicks);
  EXPECT_EQ(Perception(0, kHealth), kFullHealth);
  EXPECT_EQ(Perception(0, kZone), kOwnBase);
}

TEST_F(GameTest, KillingATeammateCostsAPoint) {
  Do(1, {{kShoot, 0}});
  EXPECT_EQ(Seen(game_, 1).Signal(kIndividual, SignalField::kOwn), -1);
  const Totals totals = game_.totals();
  EXPECT_EQ(totals.at("kills"), 0);
  EXPECT_EQ(totals.at("deaths"), 1);
  EXPECT_GE(totals.at("shots") * kShotDamage, kFullHealth);
  EXPECT_EQ(totals.at("shots_at_teammates"), totals.at("shots"));
}

TEST_F(GameTest, TheBestOpponentAtSurvivingIsTheOneWithFewestDeaths) {
  for (const uint64_t victim : {0, 1, 2}) Do(3, {{kShoot, victim}});
  EXPECT_EQ(Seen(game_, kGuard).Signal(kSurvival, SignalField::kOwn), 0);
  Wait(game_, kRespawnTicks);
  Do(0, {{kShoot, 3}});
  EXPECT_EQ(Seen(game_, kGuard).Signal(kSurvival, SignalField::kOwn), 1);
}

TEST_F(GameTest, NoShotPassesAWall) {
  Do(0, {{kGoToOwnFlagRoom}});
  EXPECT_FALSE(Seen(game_, 1).HasTarget(0));
  Order(game_, 1, {{kShoot, 0}});
  Wait(game_, kPatience);
  EXPECT_EQ(game_.soldier(0).health, kFullHealth);
}

TEST_F(GameTest, AMedkitHealsTheHurtAndComesBack) {
  EXPECT_TRUE(Seen(game_, 0).Unavailable(kGoToMedkit));
  Order(game_, 1, {{kShoot, 0}});
  for (int tick = 0; tick < kPatience && game_.soldier(0).health > 40; ++tick) game_.Tick();
  Order(game_, 1, {});
  const int hurt = game_.soldier(0).health;
  EXPECT_FALSE(Seen(game_, 0).Unavailable(kGoToMedkit));
  Do(0, {{kGoToMedkit}});
  EXPECT_EQ(game_.soldier(0).health, hurt + kMedkitHealth);
  EXPECT_FALSE(game_.medkit_present(0));
  Do(0, {{kGoToMedkit}});
  EXPECT_EQ(game_.soldier(0).health, kFullHealth);
  Wait(game_, kMedkitReturnTicks);
  EXPECT_TRUE(game_.medkit_present(0));
}

TEST_F(GameTest, ShootingHalvesThePaceAndLookingDoesNot) {
  const auto progress = [](const std::vector<ActionRef>& actions) {
    Game game(1, kRed);
    const Cell start = game.soldier(0).cell;
    Order(game, 0, actions);
    Wait(game, kLookTicks);
    return Map::Get().WalkingDistance(start, game.soldier(0).cell);
  };
  const int running = progress({{kGoToEnemyBase}});
  EXPECT_EQ(progress({{kGoToEnemyBase}, {kLookAt, 1}}), running);
  EXPECT_NEAR(progress({{kGoToEnemyBase}, {kShoot, 1}}), running / 2.0, Map::kCellLength);
}

TEST_F(GameTest, AGazeNarrowsTheViewUntilItEnds) {
  // Soldier 1 is next to soldier 0, and soldier 2 four cells away at a right angle.
  EXPECT_TRUE(Seen(game_, 0).HasTarget(2));
  Order(game_, 0, {{kLookAt, 1}});
  game_.Tick();
  EXPECT_FALSE(Seen(game_, 0).HasTarget(2));
  Order(game_, 2, {{kShoot, 0}});
  game_.Tick();
  EXPECT_TRUE(Seen(game_, 0).HasTarget(2));
  Order(game_, 2, {});
  EXPECT_EQ(Do(0, {{kLookAt, 1}}), kLookTicks);
  Order(game_, 0, {});
  game_.Tick();
  EXPECT_TRUE(Seen(game_, 0).HasTarget(2));
}

TEST_F(GameTest, LookingFirstSteadiesTheAim) {
  const auto hits = [](const std::vector<ActionRef>& before) {
    int count = 0;
    for (uint64_t seed = 0; seed < 300; ++seed) {
      Game game(seed, kRed);
      Order(game, 0, before);
      Wait(game, 2 * kTicksPerSecond);
      Order(game, 0, {{kShoot, 1}});
      game.Tick();
      if (game.soldier(1).health < kFullHealth) ++count;
    }
    return count;
  };
  EXPECT_GT(hits({{kLookAt, 1}}), 1.4 * hits({}));
}

// With the colours' players swapped, randomness and map are all that could tell the sides apart.
TEST(FairnessTest, TheMeasuredSideHasNoEdge) {
  const Task& task = TaskNamed("flags");
  const auto play = [&](Colour measured) {
    const std::unique_ptr<Driver> own = Scripted(task, task.reference, kSecondsPerHour);
    const std::unique_ptr<Driver> rival = Scripted(task, task.reference, kSecondsPerHour);
    Game game(5, measured);
    EXPECT_TRUE(
        PlayMatch(task, game, std::array{own.get(), rival.get()}, {.frames_per_second = 2}).ok());
    return game.totals();
  };
  const Totals as_red = play(kRed);
  const Totals as_blue = play(kBlue);
  for (const std::string total : {"captures", "kills", "shots", "deaths"}) {
    EXPECT_EQ(as_red.at(total), as_blue.at("rival_" + total));
    EXPECT_EQ(as_blue.at(total), as_red.at("rival_" + total));
  }
}

TEST(FairnessTest, ColoursSwapBySeed) {
  for (const uint64_t seed : {1, 2}) {
    const std::unique_ptr<World> world = TaskNamed("flags").make_world(seed, kSecondsPerHour);
    EXPECT_EQ(dynamic_cast<Game&>(*world).soldier(0).colour, seed == 1 ? kRed : kBlue);
  }
}

TEST(FairnessTest, TwoExpertsAreEvenAndBothCapture) {
  const Outcomes outcomes = Play({.learners = {"scripted"}, .seeds = 12, .hours = 1});
  std::vector<double> red_leads;
  std::vector<double> captures;
  for (const Outcome& outcome : outcomes[0]) {
    red_leads.push_back(outcome.match.whole[0] * (outcome.seed % 2 == 1 ? 1 : -1));
    captures.push_back(Whole("flags", outcome, "captures"));
    EXPECT_EQ(Whole("flags", outcome, "friendly_fire"), 0);
  }
  EXPECT_GT(Wilcoxon(red_leads).p, 0.05);
  EXPECT_GE(SpreadOf(captures).median, 15);
  EXPECT_LE(SpreadOf(captures).median, 40);
}

TEST(OpponentsTest, TheFrozenSoldierBeatsTheNoviceAndLosesToTheExpert) {
  for (const int motivations : {1, 3}) {
    const auto score = [&](const std::string& opponent) {
      const Plan plan = {.opponent = opponent,
                         .modes = {"frozen"},
                         .variant = {.motivations = motivations},
                         .hours = 1};
      return Measured(plan, 3).Mean(0);
    };
    EXPECT_GT(score("novice"), 0) << motivations << " motivations";
    EXPECT_LT(score("expert"), -10) << motivations << " motivations";
  }
}

}  // namespace
}  // namespace mhics::arena::flags
