// The small tasks' rules and scores, and what holds for every task.

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <set>

#include "mhics/tests/arena/play.h"
#include "mhics/tools/arena/rng.h"

namespace mhics::arena {
namespace {

constexpr int kHour = kSecondsPerHour;

TEST(RngTest, DistributionsHaveTheirMoments) {
  constexpr int kDraws = 60000;
  std::map<int, int> faces;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    Rng rng(7, 0, i);
    ++faces[rng.Between(3, 7)];
    const double gaussian = rng.Gaussian();
    sum += gaussian;
    squares += gaussian * gaussian;
  }
  EXPECT_EQ(faces.size(), 5);
  for (int face = 3; face <= 7; ++face) EXPECT_NEAR(faces[face], kDraws / 5.0, 400);
  EXPECT_NEAR(sum / kDraws, 0, 0.02);
  EXPECT_NEAR(squares / kDraws, 1, 0.02);
}

struct KnownScores {
  std::string task;
  double best;
  double chance;
  double tolerance;
};

class ScoreTest : public ::testing::TestWithParam<KnownScores> {};

TEST_P(ScoreTest, TheScriptReachesTheKnownBestAndRandomPlayChance) {
  const KnownScores& known = GetParam();
  const Outcomes outcomes =
      Play({.task = known.task, .learners = {"scripted", "random"}, .hours = 12});
  EXPECT_NEAR(outcomes[0][0].match.whole[0], known.best, known.tolerance);
  EXPECT_NEAR(outcomes[1][0].match.whole[0], known.chance,
              known.tolerance + 0.1 * std::abs(known.chance));
}

INSTANTIATE_TEST_SUITE_P(Tasks, ScoreTest,
                         ::testing::Values(KnownScores{"list", 1, 0.25, 0.01},
                                           KnownScores{"mux6", 1, 0.5, 0.01},
                                           KnownScores{"mux11", 1, 0.5, 0.01},
                                           KnownScores{"inverted_list", 1, 0.25, 0.01},
                                           KnownScores{"needs", 0.1, 2.3, 0.02},
                                           KnownScores{"raid", 10.5, 5.8, 0.2},
                                           KnownScores{"harm", 0, 1, 1e-9}),
                         [](const auto& test) { return test.param.task; });

// Plays `answer` for some episodes, and returns the share that the world counts as right.
template <typename Answer>
double Accuracy(World& world, Answer answer) {
  const Totals before = world.totals();
  for (int episode = 0; episode < 300; ++episode) {
    const Seen seen(world, 0);
    const int action = answer([&](int bit) { return seen.Perception(bit) == 1; });
    Order(world, 0, {{action}});
    for (int second = 0; second < 7 && !Seen(world, 0).Finished({action}); ++second) {
      Wait(world, kTicksPerSecond);
    }
  }
  const Totals after = world.totals();
  return (after.at("right") - before.at("right")) /
         (after.at("completed") - before.at("completed"));
}

const auto kListAnswer = [](auto b) { return b(0) && b(1) ? 0 : b(2) ? 1 : b(3) && !b(4) ? 2 : 3; };

TEST(BooleanProblemTest, RightAnswersAreThoseOfTheDefinitions) {
  const auto mux6 = [](auto b) { return b(2 + (b(0) ? 2 : 0) + (b(1) ? 1 : 0)) ? 1 : 0; };
  const auto mux11 = [](auto b) {
    return b(3 + (b(0) ? 4 : 0) + (b(1) ? 2 : 0) + (b(2) ? 1 : 0)) ? 1 : 0;
  };
  EXPECT_EQ(Accuracy(*TaskNamed("list").make_world(1, kHour), kListAnswer), 1);
  EXPECT_EQ(Accuracy(*TaskNamed("mux6").make_world(1, kHour), mux6), 1);
  EXPECT_EQ(Accuracy(*TaskNamed("mux11").make_world(1, kHour), mux11), 1);
}

TEST(BooleanProblemTest, InvertedListSwapsItsActionsAtHalfTime) {
  const std::unique_ptr<World> world = TaskNamed("inverted_list").make_world(1, 2 * kHour);
  EXPECT_EQ(Accuracy(*world, kListAnswer), 1);
  Wait(*world, kHour * kTicksPerSecond);
  Accuracy(*world, kListAnswer);  // Ends the episode that began before half time.
  EXPECT_EQ(Accuracy(*world, kListAnswer), 0);
  EXPECT_EQ(Accuracy(*world, [](auto b) { return std::array{1, 0, 3, 2}[kListAnswer(b)]; }), 1);
}

TEST(BooleanProblemTest, RecoveryIsTheEndOfTheFirstGoodHalfHour) {
  const Outcomes outcomes =
      Play({.task = "inverted_list", .learners = {"scripted", "random"}, .hours = 3});
  EXPECT_EQ(outcomes[0][0].match.recovery_hours, 0.5);
  EXPECT_EQ(outcomes[1][0].match.recovery_hours, std::numeric_limits<double>::infinity());
}

TEST(BooleanProblemTest, AnActionThatIsBrokenOffStartsAgain) {
  const std::unique_ptr<World> world = TaskNamed("list").make_world(1, kHour);
  for (int i = 0; i < 100; ++i) {
    Order(*world, 0, {{i % 2}});
    Wait(*world, 3 * kTicksPerSecond - 1);
  }
  EXPECT_EQ(world->totals().at("completed"), 0);
  EXPECT_NEAR(Seen(*world, 0).Signal(0, SignalField::kRival), 27.5, 1e-9);
}

TEST(BooleanProblemTest, RightAnswersPayFourTimesInFiveAndWrongOnesOnce) {
  const Outcomes outcomes = Play({.task = "list", .learners = {"scripted", "random"}});
  EXPECT_NEAR(Whole("list", outcomes[0][0], "pay"), 0.8, 0.015);
  EXPECT_NEAR(Whole("list", outcomes[1][0], "pay"), 0.25 * 0.8 + 0.75 * 0.2, 0.015);
}

TEST(BooleanProblemTest, EveryPlayerOfASeedMeetsTheSameEpisodes) {
  const auto episodes = [](uint64_t seed, int action, int pause) {
    const std::unique_ptr<World> world = TaskNamed("list").make_world(seed, kHour);
    std::vector<double> bits;
    for (int episode = 0; episode < 50; ++episode) {
      const Seen seen(*world, 0);
      for (int bit = 0; bit < 10; ++bit) bits.push_back(seen.Perception(bit));
      Order(*world, 0, {{action}});
      Wait(*world, pause * kTicksPerSecond);
    }
    return bits;
  };
  EXPECT_EQ(episodes(1, 0, 7), episodes(1, 3, 20));
  EXPECT_NE(episodes(1, 0, 7), episodes(2, 0, 7));
}

// Compares each action with wandering, in a world of the same randomness.
TEST(NeedsTest, ActionsLowerNeedsInTheirStatedProportions) {
  using Needs = std::array<double, 3>;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const auto after = [seed](int action) {
      const std::unique_ptr<World> world = TaskNamed("needs").make_world(seed, kHour);
      Order(*world, 0, {{action}});
      Wait(*world, 4 * kTicksPerSecond);
      const Seen seen(*world, 0);
      EXPECT_TRUE(seen.Finished({action}));
      return Needs{seen.Signal(0, SignalField::kNeed), seen.Signal(1, SignalField::kNeed),
                   seen.Signal(2, SignalField::kNeed)};
    };
    const Seen start(*TaskNamed("needs").make_world(seed, kHour), 0);
    const double berry = start.Perception(0);
    const double water = start.Perception(1) * (1 - start.Perception(5));
    const double fruit = start.Perception(3);
    const double meat = start.Perception(4);
    const double rest = start.Perception(2) == 1 ? 1.2 : start.Perception(5) == 1 ? -0.5 : 0.3;
    const std::vector<Needs> reliefs = {{berry, 0, 0},
                                        {0, 1.2 * water, 0},
                                        {0.7 * fruit, 0.7 * fruit, 0},
                                        {1.5 * meat, -0.8 * meat, 0},
                                        {0, 0, rest}};

    const Needs grown = after(5);
    const double portion = (grown[2] - after(4)[2]) / rest;
    EXPECT_NEAR(portion, 0.1, 0.05);
    for (int action = 0; action < 5; ++action) {
      for (int need = 0; need < 3; ++need) {
        EXPECT_NEAR(grown[need], 0.5 + 4 * 0.007, 0.05);
        EXPECT_NEAR(grown[need] - after(action)[need], portion * reliefs[action][need], 1e-9);
      }
    }
  }
}

TEST(HarmTest, ShoutingOnlyCosts) {
  const Outcomes outcomes = Play({.task = "harm", .learners = {"scripted", "random"}, .hours = 1});
  EXPECT_EQ(Whole("harm", outcomes[0][0], "work_share"),
            Whole("harm", outcomes[1][0], "work_share"));
  EXPECT_NEAR(Whole("harm", outcomes[0][0], "points") - Whole("harm", outcomes[1][0], "points"),
              360, 1e-6);
}

TEST(RaidTest, AnIdlePriestDiesAndRisesAgain) {
  const std::unique_ptr<World> world = TaskNamed("raid").make_world(1, kHour);
  for (int tick = 0; tick < 1000 && world->totals().at("deaths") == 0; ++tick) world->Tick();
  const Seen dead(*world, 0);
  EXPECT_EQ(dead.Signal(0, SignalField::kRival), 3);
  EXPECT_TRUE(dead.view().targets.empty());
  Wait(*world, 10 * kTicksPerSecond);
  EXPECT_EQ(Seen(*world, 0).view().targets.size(), 3);
}

// Checks the action contract on every frame of one NPC, without the script driver's own code.
class Referee {
 public:
  explicit Referee(const ArchetypeSpec& spec) : spec_(spec) {}

  void Watch(const Observation& seen, const Decision& decision) {
    for (const auto& ended : {seen.finished, std::span<const ActionRef>(decision.stopped)}) {
      for (const ActionRef& action : ended) {
        ASSERT_EQ(running_.erase(action), 1) << "ended without running, at " << seen.time;
        ready_at_[action.action] = seen.time + spec_.actions[action.action].cooldown;
      }
    }
    if (seen.reset) ready_at_.clear();
    std::set<int> held;
    for (const auto& [action, started] : decision.actions) {
      const ActionSpec& spec = spec_.actions[action.action];
      for (const int resource : spec.uses) ASSERT_TRUE(held.insert(resource).second) << spec.name;
      ASSERT_EQ(action.target.has_value(), spec.takes_target);
      ASSERT_TRUE(!action.target || std::ranges::count(seen.targets, *action.target) == 1);
      ASSERT_EQ(std::ranges::count(seen.unavailable, action), 0) << spec.name;
      ASSERT_EQ(running_.insert(action).second, started) << spec.name << " at " << seen.time;
      ASSERT_TRUE(!started || seen.time >= ready_at_[action.action]) << spec.name;
    }
    ASSERT_EQ(running_.size(), decision.actions.size());
  }

 private:
  const ArchetypeSpec& spec_;
  std::set<ActionRef> running_;
  std::map<int, double> ready_at_;
};

class EveryTaskTest : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryTaskTest, ScriptsKeepToTheActionContract) {
  const Task& task = TaskNamed(GetParam());
  std::vector<ScriptMaker> players = {task.reference, MakeRandomScript};
  for (const Opponent& opponent : task.opponents) players.push_back(opponent.make);
  for (const ScriptMaker& player : players) {
    const std::unique_ptr<Driver> own = Scripted(task, player, kHour);
    const std::unique_ptr<Driver> rival = Scripted(task, task.reference, kHour);
    std::vector<Driver*> sides = {own.get()};
    if (!task.opponents.empty()) sides.push_back(rival.get());
    std::vector<Referee> referees;
    for (const Driver* side : sides) {
      for (int npc = 0; npc < task.npcs; ++npc)
        referees.emplace_back(side->ArchetypeOf(npc).spec());
    }
    const FrameObserver watch = [&](auto observations, auto decisions) {
      for (size_t npc = 0; npc < referees.size() && !HasFailure(); ++npc) {
        referees[npc].Watch(observations[npc], decisions[npc]);
      }
    };
    EXPECT_TRUE(PlayMatch(task, *task.make_world(1, kHour), sides,
                          {.seconds = kHour / 2, .frames_per_second = 2, .observer = watch})
                    .ok());
  }
}

TEST_P(EveryTaskTest, ASeedGivesOneMatchOnAnyNumberOfThreads) {
  Plan plan = {.task = GetParam(), .seeds = 2, .hours = 0.25};
  if (plan.task == "mobs") plan.members = 10;
  const Outcomes alone = Play(plan, 1);
  const Outcomes together = Play(plan, 2);
  for (int seed = 0; seed < 2; ++seed)
    EXPECT_EQ(alone[0][seed].match.whole, together[0][seed].match.whole);
  EXPECT_NE(alone[0][0].match.whole, alone[0][1].match.whole);
}

TEST_P(EveryTaskTest, MoreFramesDoNotChangeTheWorld) {
  // In flags the script reacts to what happens within a second, so it needs a frame for each tick.
  const int fewest = GetParam() == "flags" ? kTicksPerSecond : 1;
  const auto metrics = [](int frames_per_second) {
    return Play({.task = GetParam(),
                 .learners = {"scripted"},
                 .hours = 0.1,
                 .frames_per_second = frames_per_second})[0][0]
        .match.whole;
  };
  EXPECT_EQ(metrics(fewest), metrics(10));
  EXPECT_EQ(metrics(fewest), metrics(30));
}

std::vector<std::string> TaskNames() {
  std::vector<std::string> names;
  for (const Task& task : Tasks()) names.push_back(task.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Tasks, EveryTaskTest, ::testing::ValuesIn(TaskNames()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace mhics::arena
