// The default learner's parts against figures worked out by hand, and its promises in small worlds.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "mhics/engine/internal/actor_critic/regression.h"
#include "mhics/engine/internal/actor_critic/reward_cap.h"
#include "mhics/engine/internal/actor_critic/timing.h"
#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/state/scratch.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/small_games.h"

namespace mhics::engine_test {
namespace {

namespace learner = internal::actor_critic;
using ::testing::ElementsAre;
using ::testing::Gt;
using ::testing::Le;

// The weights are 1 and 0.5, and the weighted votes: left (1.5, 0), right (1, 2), stay (0, 0.5).
TEST(ActorCritic, VotesAddUpAndTheCompromiseIsTheGreatestGapPlusTheirSum) {
  TestNpc npc(R"(
name: walker
resources: [legs]
actions: {left: {uses: [legs]}, right: {uses: [legs]}, stay: {uses: [legs]}}
motivations:
  a:
    signal: need
    rules:
      - {do: left, strength: 1}
      - {do: left, strength: 0.5, origin: discovered}
      - {do: left, strength: 100, origin: discovered, fallback: true}
      - {do: right, strength: 1, origin: discovered}
  b:
    signal: need
    rules:
      - {do: right, strength: 4, origin: discovered}
      - {do: stay, strength: 1, origin: discovered, fallback: true}
learning: {mode: frozen, exploration: 0})");
  const auto intensities = [&] {
    std::vector<double> all;
    for (const auto& candidate : npc.workspace().scratch().candidates) {
      all.push_back(candidate.executable_intensity);
    }
    return all;
  };
  npc.Signal("a", SignalField::kNeed, 0.5).Signal("b", SignalField::kNeed, 0.25);
  EXPECT_EQ(npc.At(0), "+left");
  EXPECT_THAT(intensities(), ElementsAre(2 + 2 - 8, 0.5 + 0.5, 1.5 + 3));
  ASSERT_TRUE(SetExploration(npc.brain(), 0.25).ok());
  npc.At(10);
  EXPECT_THAT(intensities(), ElementsAre(2 + 2 - 8 - 0.25 * 2, 0.5 + 0.5, 1.5 + 3));
}

constexpr const char* kGambler = R"(
name: gambler
resources: [hands]
perceptions: {lamp: bool, wind: bool}
actions: {red: {uses: [hands]}, black: {uses: [hands]}}
motivations: {winnings: {signal: score, rules: [{do: red}, {do: black}]}}
)";

TEST(ActorCritic, NoiseMakesTheChoiceASoftmax) {
  ArchetypeSpec spec = Parse(kGambler)->spec();
  spec.motivations[0].rules[0].strength = 1;  // Two units of intensity, halved by the exploration.
  spec.learning.exploration = 2;
  const auto archetype = Archetype::Create(spec).value();
  int reds = 0;
  for (int seed = 0; seed < 4000; ++seed) {
    reds += TestNpc(Brain(archetype, seed, "npc")).At(0) == "+red" ? 1 : 0;
  }
  EXPECT_NEAR(reds / 4000.0, 1 / (1 + std::exp(-1)), 0.02);
}

TEST(ActorCritic, ItsLogarithmIsAccurate) {
  for (uint64_t key = 0; key < 1000; ++key) {
    for (const float number : {internal::Uniform(key), 1 / internal::Uniform(key), 1 - 0x1p-24F}) {
      EXPECT_NEAR(internal::Log(number) / std::log(double{number}), 1, 1e-6);
    }
  }
}

// Two terms with the sums of squares 4 and 2, which overlap by 2.
TEST(ActorCritic, ATermEntersAndLeavesTheRegression) {
  learner::NormalEquations equations(2);
  equations[0][0] = 3;
  equations[1][1] = 1;
  equations[0][1] = equations[1][0] = 2;
  equations.phases(0)[0] = 8;
  equations.phases(1)[0] = 2;
  const internal::Phases first = {1};
  learner::Regression regression(equations, /*ridge=*/1);
  regression.Toggle(0);
  EXPECT_DOUBLE_EQ(regression.Effect(0, first), 2);
  EXPECT_DOUBLE_EQ(regression.Explained(1, first), 4);
  EXPECT_DOUBLE_EQ(regression.ExplainedBeside(0, 1, first), 18);
  regression.Toggle(1);
  EXPECT_DOUBLE_EQ(regression.Effect(0, first), 3);
  EXPECT_DOUBLE_EQ(regression.Effect(1, first), -2);
  EXPECT_DOUBLE_EQ(regression.ExplainedOfPhase(0), 20);
  regression.Toggle(0);
  EXPECT_DOUBLE_EQ(regression.Effect(1, first), 1);
}

TEST(ActorCritic, ErrorsAreSummedInPhasesAroundTheEndOfTheAction) {
  const std::vector<float> errors(9, 1);
  learner::TdErrors td = {.errors = errors.data(),
                          .ticks = 9,
                          .end = 4,
                          .before_start = 0.25,
                          .before_end = 0.5,
                          .fade = 0.5};
  EXPECT_THAT(learner::SumPhases(td), ElementsAre(2.75, 1.5, 2.5, 0.75, 0));
  td.end = 0;
  td.ticks = 2;
  EXPECT_THAT(learner::SumPhases(td), ElementsAre(0, 0.25, 1.5, 0, 0));
}

TEST(ActorCritic, AMembersRewardsCountForTwiceTheUsualAndWhatItHasSaved) {
  internal::RewardCap reward_cap;
  internal::Claim claim;
  for (const double reward : {1e9, 3.0, -3.0, 3.0, 3.0, 1e9, 3.0, 2.0, 1.0}) {
    EXPECT_EQ(learner::CapReward(reward, reward_cap, claim), 0);
    learner::EndPeriod(claim, reward_cap);
  }
  EXPECT_EQ(learner::CapReward(-4, reward_cap, claim), -4);
  EXPECT_EQ(learner::CapReward(1e9, reward_cap, claim), 2);
  EXPECT_EQ(learner::CapReward(1, reward_cap, claim), 0);
  for (int period = 0; period < 3; ++period) learner::EndPeriod(claim, reward_cap);
  EXPECT_EQ(learner::CapReward(1e9, reward_cap, claim), 3 * 6);
}

// A bet takes 2 s. Red wins 4 times in 5 while the lamp is on, and black while it is off.
class Casino {
 public:
  explicit Casino(uint64_t seed = 9) : random_(seed) {}

  // Returns the share of right bets.
  double Play(TestNpc& npc, int bets) {
    int right = 0;
    for (int bet = 0; bet < bets; ++bet) {
      const bool lamp = random_() % 2 == 0;
      npc.See("lamp", lamp ? 1 : 0).See("wind", static_cast<double>(random_() % 2));
      npc.Score(score).At(time);
      reheats += npc.workspace().activity().motivations[0].reheats;
      const std::vector<ActionRef> running = npc.brain().running();
      const bool won = running == std::vector<ActionRef>{{lamp != inverted ? 0 : 1}};
      right += won ? 1 : 0;
      if (random_() % 5 < (won ? 4U : 1U)) score += stake;
      time += 2;
      report(npc);
    }
    return 1.0 * right / bets;
  }

  std::function<void(TestNpc&)> report = [](TestNpc& npc) {
    npc.Finished("red").Finished("black");
  };
  double stake = 1;
  bool inverted = false;
  double time = 0;
  double score = 0;
  uint64_t reheats = 0;

 private:
  std::mt19937 random_;
};

// The median of each figure that `trial` returns, over consecutive seeds of gambler and casino.
std::vector<double> Medians(const std::function<std::vector<double>(TestNpc&, Casino&)>& trial) {
  return MediansOf(3, [&](uint64_t seed) {
    TestNpc npc(kGambler, seed);
    Casino casino(seed);
    return trial(npc, casino);
  });
}

TEST(ActorCritic, DiscoversTheConditionThatMattersAndLittleElse) {
  const auto trial = [](TestNpc& npc, Casino& casino) -> std::vector<double> {
    casino.Play(npc, 3000);
    const double right = casino.Play(npc, 1000);
    const LearnedRule best = std::ranges::max(npc.brain().Rules(0), {}, &LearnedRule::evidence);
    const std::string text = npc.brain().archetype()->Describe(best.rule);
    return {right, 1.0 * npc.brain().rule_count(0), text.starts_with("if lamp is") ? 1.0 : 0.0};
  };
  EXPECT_THAT(Medians(trial), ElementsAre(Gt(0.97), Le(5), 1));
}

TEST(ActorCritic, LearnsInAGameThatNeverReportsAnEnd) {
  const auto trial = [](TestNpc& npc, Casino& casino) -> std::vector<double> {
    casino.report = [](TestNpc&) {};
    casino.Play(npc, 4000);
    return {casino.Play(npc, 1000)};
  };
  EXPECT_THAT(Medians(trial), ElementsAre(Gt(0.9)));
}

TEST(ActorCritic, TuneMakesNoRulesAndFrozenChangesNothing) {
  TestNpc tuned(std::string(kGambler) + "learning: {mode: tune}");
  Casino().Play(tuned, 500);
  EXPECT_EQ(tuned.brain().rule_count(0), 2);
  EXPECT_NE(tuned.Strength(0), 0);

  SetMode(tuned.brain(), Mode::kFrozen);
  const std::vector<LearnedRule> before = tuned.brain().Rules(0);
  Casino().Play(tuned, 500);
  EXPECT_EQ(tuned.brain().Rules(0), before);
}

uint32_t Logged(TestNpc& npc) { return npc.brain().state().knowledge().logs.front().size(); }

TEST(ActorCritic, RefusedForcedAndNoiselessChoicesEarnNothing) {
  TestNpc started(kGambler);
  started.Score(0).At(0);
  TestNpc refused(started.brain());
  started.Finished("red").Finished("black");
  refused.Refused("red").Refused("black");
  for (TestNpc* npc : {&started, &refused}) {
    npc->Unavailable("red").Unavailable("black").At(1);
    npc->Unavailable("red").Unavailable("black").Score(1).At(2);
    npc->Reset().At(3);
  }
  EXPECT_EQ(Logged(started), 1);
  EXPECT_EQ(Logged(refused), 0);

  TestNpc noiseless(std::string(kGambler) + "learning: {exploration: 0}");
  Casino().Play(noiseless, 300);
  EXPECT_EQ(noiseless.Strength(0), 0);

  ArchetypeSpec spec = Parse(kGambler)->spec();
  for (ActionSpec& action : spec.actions) action.commit = 1000;
  TestNpc committed(Brain(Archetype::Create(spec).value(), 1, "npc"));
  for (int time = 0; time <= 40; ++time) committed.Score(time % 3).At(time);
  EXPECT_EQ(committed.brain().state().npc.credit.choices.size(), 1);
}

TEST(ActorCritic, AResetSettlesOpenCreditWithoutTheJumpInScore) {
  TestNpc npc(kGambler);
  const int chosen = npc.Score(0).At(0) == "+red" ? 0 : 1;
  npc.Score(0).At(5);
  npc.Score(1).At(6.5);
  EXPECT_EQ(Logged(npc), 0);
  npc.Score(-1000).Reset().At(7);
  internal::ChoiceLog::Reader reader(npc.brain().archetype()->layout(),
                                     npc.brain().state().knowledge().logs.front());
  internal::LoggedChoice choice;
  ASSERT_TRUE(reader.Next(choice));
  for (const auto& rival : choice.rivals) EXPECT_EQ(rival.units > 0, rival.action == chosen);
  const internal::Phases errors = choice.errors.front().value();
  EXPECT_NEAR(std::accumulate(errors.begin(), errors.end(), 0.0), 1, 0.5);
}

TEST(ActorCritic, OneWildRewardDoesNotStopLearning) {
  const auto trial = [](TestNpc& npc, Casino& casino) -> std::vector<double> {
    casino.Play(npc, 30);
    casino.score += 1e12;
    casino.Play(npc, 3000);
    return {casino.Play(npc, 1000)};
  };
  EXPECT_THAT(Medians(trial), ElementsAre(Gt(0.97)));
}

TEST(ActorCritic, ReheatsWhenTheWorldTurnsAndRelearns) {
  const auto trial = [](TestNpc& npc, Casino& casino) -> std::vector<double> {
    casino.Play(npc, 12'000);
    const auto false_alarms = static_cast<double>(std::exchange(casino.reheats, 0));
    casino.inverted = true;
    casino.Play(npc, 3000);
    return {false_alarms, static_cast<double>(casino.reheats), casino.Play(npc, 500)};
  };
  EXPECT_THAT(Medians(trial), ElementsAre(0, 1, Gt(0.9)));
}

TEST(ActorCritic, ANightWithoutRewardCostsNoSkill) {
  const auto trial = [](TestNpc& npc, Casino& casino) -> std::vector<double> {
    casino.Play(npc, 3000);
    casino.stake = 0;
    casino.Play(npc, 400);
    const std::vector<LearnedRule> at_dusk = npc.brain().Rules(0);
    casino.Play(npc, 20'000);
    EXPECT_EQ(npc.brain().Rules(0), at_dusk);
    casino.stake = 1;
    return {casino.Play(npc, 500)};
  };
  EXPECT_THAT(Medians(trial), ElementsAre(Gt(0.93)));
}

TEST(Steering, ExportedRulesMakeTheChoicesOfTheFrozenBrain) {
  const auto trial = [](TestNpc& trained, Casino& casino) -> std::vector<double> {
    casino.Play(trained, 600);
    TestNpc heir(StartingBrain(trained.brain()).Spawn(5, "heir"));
    SetMode(heir.brain(), Mode::kFrozen);
    TestNpc loaded(Brain(Archetype::Create(ExportArchetype(trained.brain())).value(), 5, "heir"));
    Casino one;
    Casino other;
    for (int bet = 0; bet < 500 && !HasFailure(); ++bet) {
      EXPECT_EQ(one.Play(heir, 1), other.Play(loaded, 1));
      EXPECT_EQ(heir.decision(), loaded.decision());
    }
    return {one.Play(heir, 500)};
  };
  EXPECT_THAT(Medians(trial), ElementsAre(Gt(0.8)));
}

}  // namespace
}  // namespace mhics::engine_test
