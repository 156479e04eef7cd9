// Each formula of the paper, against figures worked out by hand.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "mhics/engine/internal/frame/motivation.h"
#include "mhics/engine/internal/paper/discovery.h"
#include "mhics/engine/internal/state/scratch.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using internal::ScoreMotivationValue;
using ::testing::DoubleNear;
using ::testing::ElementsAre;

auto Near(double value) { return DoubleNear(value, 1e-6); }

std::vector<double> ExecutableIntensities(TestNpc& npc) {
  std::vector<double> intensities;
  for (const internal::Candidate& candidate : npc.workspace().scratch().candidates) {
    intensities.push_back(candidate.executable_intensity);
  }
  return intensities;
}

TEST(Paper, MotivationValueIsAnArcTangentOfTheRelativeDeficit) {
  EXPECT_EQ(ScoreMotivationValue(0, 0), 0.5);
  EXPECT_EQ(ScoreMotivationValue(70, 70), 0.5);
  EXPECT_DOUBLE_EQ(ScoreMotivationValue(10, 20), 0.75);  // atan(1) is a quarter of pi.
  EXPECT_DOUBLE_EQ(ScoreMotivationValue(10, 0), 0.25);
  EXPECT_DOUBLE_EQ(ScoreMotivationValue(-10, 0), 0.75);
  EXPECT_DOUBLE_EQ(ScoreMotivationValue(0, std::sqrt(3)), 0.5 + 1.0 / 3);
}

// With hunger at 0.8 and fear at 0.5, the intensities are 0.8 and 1.
constexpr const char* kForager = R"(
name: forager
resources: [legs, mouth]
perceptions: {day: bool}
actions:
  hunt: {uses: [legs, mouth]}
  hide: {uses: [legs]}
  graze: {uses: [legs]}
  chew: {uses: [mouth]}
motivations:
  hunger:
    signal: need
    rules:
      - {do: hunt, strength: 0.5}
      - {when: {day: true}, do: hunt, strength: 1}
      - {when: {day: false}, do: graze, strength: 0.9}
      - {do: graze, strength: 0.5}
      - {do: chew, strength: 0.125}
  fear:
    signal: need
    personality: 2
    rules:
      - {do: hide, strength: 0.6}
      - {do: graze, strength: 0.3}
      - {do: hunt, strength: -0.1}
)";

std::string Forage(TestNpc& npc) {
  npc.See("day", 1).Signal("hunger", SignalField::kNeed, 0.8);
  return npc.Signal("fear", SignalField::kNeed, 0.5).At(0);
}

TestNpc Forager(const std::string& settings, uint64_t seed = 1) {
  return TestNpc(kForager + ("learning: {learner: paper, mode: frozen, " + settings + "}"), seed);
}

TEST(Paper, MotivationalIntensityIsPersonalityTimesValue) {
  TestNpc npc = Forager("exploration: 0");
  EXPECT_EQ(npc.brain().motivation_value(0), 0.5);
  Forage(npc);
  EXPECT_EQ(npc.brain().motivational_intensity(0), 0.8);
  EXPECT_EQ(npc.brain().motivational_intensity(1), 1);
  npc.Signal("fear", SignalField::kPersonality, 0.5).At(1);
  EXPECT_EQ(npc.brain().motivational_intensity(1), 0.25);
}

// Activation Intensities (hunger, fear): hunt (0.8 * max(0.5, 1), -0.1), hide (0, 0.6),
// graze (0.8 * 0.5, 0.3), chew (0.8 * 0.125, 0). So the zenith is (0.8, 0.6).
TEST(Paper, TheCompromiseIsTheLeastTchebycheffDistanceFromTheZenith) {
  TestNpc npc = Forager("exploration: 0");
  // Neither motivation's favourite wins; hunt then lacks the legs, and chew takes what is left.
  EXPECT_EQ(Forage(npc), "+graze +chew");
  EXPECT_THAT(npc.workspace().scratch().zenith, ElementsAre(Near(0.8), Near(0.6)));
  EXPECT_THAT(ExecutableIntensities(npc), ElementsAre(Near(0.7), Near(0.8), Near(0.4), Near(0.7)));
}

TEST(Paper, TheRepairedCompromiseAddsTheSumOfTheGaps) {
  TestNpc npc = Forager("exploration: 0, paper: {compromise: max_plus_sum}");
  Forage(npc);
  EXPECT_THAT(ExecutableIntensities(npc), ElementsAre(Near(1.4), Near(1.6), Near(1.1), Near(2.0)));
}

// The intensities 0.7, 0.8, 0.4 and 0.7 have a mean of 0.65 and a deviation of 0.15.
TEST(Paper, NoiseIsGaussianInDeviationsOfTheExecutableIntensities) {
  const auto archetype = Forager("paper: {noise: 2}").brain().archetype();
  constexpr int kDraws = 4 * 2000;
  double sum = 0;
  double squares = 0;
  int within_one = 0;
  for (int seed = 0; seed < kDraws / 4; ++seed) {
    TestNpc npc(Brain(archetype, seed, "npc"));
    Forage(npc);
    for (const internal::Candidate& candidate : npc.workspace().scratch().candidates) {
      sum += candidate.noise;
      squares += candidate.noise * candidate.noise;
      within_one += std::abs(candidate.noise) < 0.3 ? 1 : 0;
    }
  }
  EXPECT_NEAR(sum / kDraws, 0, 0.01);
  EXPECT_NEAR(std::sqrt(squares / kDraws), 0.3, 0.01);
  EXPECT_NEAR(1.0 * within_one / kDraws, 0.683, 0.015);
}

TEST(Paper, RulesOfEqualStrengthAreChosenAtRandom) {
  const auto archetype = Parse(R"(
name: escort
resources: [legs]
actions: {left: {uses: [legs]}, right: {uses: [legs]}}
motivations: {team: {signal: score, rules: [{do: left}, {do: right}]}}
learning: {learner: paper})");
  std::map<std::string, int> replies;
  for (int seed = 0; seed < 400; ++seed) ++replies[TestNpc(Brain(archetype, seed, "npc")).At(0)];
  EXPECT_NEAR(replies["+left"], 200, 30);
  EXPECT_NEAR(replies["+right"], 200, 30);
}

TestNpc Eater(const std::string& settings, const std::string& signal = "need") {
  return TestNpc(R"(
name: eater
resources: [mouth]
perceptions: {food: bool, a: bool, b: bool, c: bool}
actions: {eat: {uses: [mouth]}, sing: {uses: [mouth]}}
motivations:
  hunger:
    signal: )" + signal +
                 R"(
    rules: [{when: {food: true}, do: eat}, {when: {food: true}, do: sing, strength: -0.5}]
learning: {learner: paper, exploration: 0, )" +
                 settings + "}");
}

TestNpc& Hunger(TestNpc& npc, double need) {
  return npc.Signal("hunger", SignalField::kNeed, need);
}

TEST(Paper, EvalMovesAQuarterOfTheWayToTheActualDuration) {
  TestNpc npc = Eater("mode: tune");
  const auto eval = [&] { return npc.brain().Rules(0)[0].eval; };
  npc.See("food", 1).At(0);
  EXPECT_EQ(eval(), 20);
  npc.Finished("eat").At(8);
  EXPECT_EQ(eval(), 17);  // 20 + (8 - 20) / 4
  npc.See("food", 0).At(9);
  EXPECT_EQ(eval(), 13);  // 17 + (1 - 17) / 4
}

TEST(Paper, StrengthMovesAQuarterOfTheWayToTheSlopeBetweenEvaluations) {
  TestNpc npc = Eater("mode: tune");
  Hunger(npc, 0.9).See("food", 1).At(0);
  Hunger(npc, 0.6).See("food", 0).At(4);  // Eval becomes 16, but this evaluation is set for 20.
  npc.At(19);
  EXPECT_NEAR(npc.Strength(0), 1e-5, 1e-9);
  Hunger(npc, 0.5).At(20);
  const double first = 1e-5 + (0.4 / 20 - 1e-5) / 4;
  EXPECT_NEAR(npc.Strength(0), first, 1e-9);

  // The need falls while the rule is active, but has risen since its last evaluation.
  Hunger(npc, 1).See("food", 1).At(44);
  Hunger(npc, 0.9).At(60);
  EXPECT_NEAR(npc.Strength(0), first + (-0.4 / 40 - first) / 4, 1e-9);
  EXPECT_EQ(npc.Strength(1), -0.5) << "an eligible rule whose action did not run earns nothing";
}

TEST(Paper, TheRepairedSlopeIsOfTheRawSignalFromActivation) {
  TestNpc npc = Eater(
      "mode: tune, paper: {reward: signal, slope_from: activation, learning_rate: 1, "
      "initial_eval: 2, min_eval: 8}",
      "score");
  npc.Score(0).See("food", 1).At(0);
  npc.Score(1).See("food", 0).At(7);
  npc.Score(2).At(8);
  EXPECT_EQ(npc.Strength(0), 0.25);
  npc.Score(100).See("food", 1).At(50);
  npc.Score(104).At(58);
  EXPECT_EQ(npc.Strength(0), 0.5);
  npc.Score(900).At(66);
  EXPECT_EQ(npc.Strength(0), 1) << "strengths stay between -1 and 1";
}

TEST(Paper, ARefusedActionEarnsNothingAndAResetSettlesEarly) {
  TestNpc npc = Eater("mode: tune, paper: {learning_rate: 1}");
  Hunger(npc, 0.9).See("food", 1).At(0);
  TestNpc refused(npc.brain());
  refused.Refused("eat").See("food", 0).At(1);
  Hunger(refused, 0.1).At(30);
  EXPECT_NEAR(refused.Strength(0), 1e-5, 1e-9);

  Hunger(npc, 0.7).At(4);
  Hunger(npc, 0).Reset().At(5);
  EXPECT_NEAR(npc.Strength(0), 0.2 / 4, 1e-7);
}

TEST(Paper, ASpecializationMustPassTheThirdQuartileByTheInterquartileDistance) {
  std::vector<float> five = {9, 1, 3, 2, 5};
  EXPECT_EQ(internal::paper::SpecializationThreshold(five), 5 + (5 - 2));
  std::vector<float> four = {0, 4, 8, 12};
  EXPECT_EQ(internal::paper::SpecializationThreshold(four), 9 + (9 - 3));
}

TEST(Paper, SpecializationCreatesTheRuleThatStandsOut) {
  TestNpc npc = Eater("paper: {learning_rate: 1, initial_eval: 1, eval_rate: 0}");
  int time = 0;
  // Each frame is evaluated in the next. Three times nothing happens.
  Hunger(npc, 0.9).See("food", 1).See("a", 0).See("b", 0).See("c", 0).At(time++);
  npc.See("a", 1).See("b", 1).See("c", 1).At(time++);
  npc.See("b", 0).See("c", 0).At(time++);
  // Now a=true, b=false and c=false have 0.5, and the other three 0: the threshold is 1.
  Hunger(npc, 0.4).See("a", 0).At(time++);
  EXPECT_EQ(npc.brain().rule_count(0), 2);
  // With a=false, b=false and c=false back at 0, a=true alone has 0.5; but it did not just hold.
  npc.See("a", 1).At(time++);
  EXPECT_EQ(npc.brain().rule_count(0), 2);

  // In a longer life, a=true comes to stand out at a moment when it holds.
  TestNpc slow = Eater("paper: {initial_eval: 1, eval_rate: 0}");
  double need = 1;
  for (int step = 0; step < 40 && slow.brain().rule_count(0) == 2; ++step) {
    Hunger(slow, need).See("food", 1).See("a", step % 2).See("b", step / 2 % 2);
    slow.See("c", step / 4 % 2).At(step);
    need -= step % 2 == 1 ? 0.02 : 0;
  }
  ASSERT_EQ(slow.brain().rule_count(0), 3);
  const RuleSpec made = slow.brain().Rules(0)[2].rule;
  EXPECT_EQ(slow.brain().archetype()->Describe(made), "if food is true and a is true then eat");
  EXPECT_EQ(made.origin, Origin::kDiscovered);
  EXPECT_GT(made.strength, slow.Strength(0));
}

TEST(Paper, CoveringGivesAnUnproposedActionARuleAtTheLeastStrength) {
  TestNpc npc = Eater("mode: discover");
  npc.See("food", 1).At(0);
  EXPECT_EQ(npc.brain().rule_count(0), 2);
  EXPECT_EQ(npc.See("food", 0).At(1), "eat");
  ASSERT_EQ(npc.brain().rule_count(0), 4);
  EXPECT_EQ(npc.brain().archetype()->Describe(npc.brain().Rules(0)[3].rule), "if always then sing");
  EXPECT_EQ(npc.Strength(3), -1);
}

// 200 rules: for each of 2 actions, 25 with each number of conditions from 1 to 4. Every rule of
// the first action is stronger than any of the second, and more conditions are stronger than fewer.
TEST(Paper, DeletionKeepsHalfByQuotas) {
  const auto archetype = Eater("mode: discover").brain().archetype();
  internal::ClassifierSystem rules(archetype->layout());
  for (int i = 0; i < 200; ++i) {
    RuleSpec rule = {.action = 1 - i / 100, .strength = i / 200.0, .origin = Origin::kDiscovered};
    for (int perception = 0; perception <= i % 100 / 25; ++perception) {
      rule.when.push_back({.perception = perception, .values = {1}});
    }
    rules.Add(archetype->layout(), rule);
  }
  const auto kept_by_kind = [&] {
    std::vector<int> counts(8);
    for (const int rule : internal::paper::Survivors(rules, 2, 100)) {
      if (rule < 200) ++counts[rule / 25];
    }
    return counts;
  };
  // The 25 strongest are the first action's with 4 conditions. Each action's 37.5 places make
  // quotas of 19, 9, 5 and 2, which take 35 and 33 rules. The 7 places left go to the strongest
  // that remain.
  EXPECT_THAT(kept_by_kind(), ElementsAre(19, 9, 5, 2, 19, 9, 12, 25));

  rules.Add(archetype->layout(), {.when = {{.values = {0}}}, .strength = -1});
  rules.Add(archetype->layout(), {.strength = -1, .origin = Origin::kDiscovered});
  EXPECT_THAT(kept_by_kind(), ElementsAre(19, 9, 5, 2, 19, 9, 10, 25))
      << "the weakest of all, an authored and a covering rule, take two of the places";
}

}  // namespace
}  // namespace mhics::engine_test
