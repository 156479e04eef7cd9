#include "mhics/engine/explanation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/engine/step.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/random_game.h"

namespace mhics::engine_test {
namespace {

using Message = v1::Explanation;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<ActionRef> Chosen(const Explanation& explanation) {
  std::vector<ActionRef> chosen;
  for (const Explanation::Option& option : explanation.options) {
    if (option.verdict == Explanation::Verdict::kChosen && option.action) {
      chosen.push_back(*option.action);
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

Message::Option OptionOf(const Brain& brain, const std::string& action, uint64_t target = 0) {
  const Message explanation = ExplainByName(brain, nullptr).value();
  for (const Message::Option& option : explanation.options()) {
    if (option.action().action() == action && option.action().target() == target) return option;
  }
  ADD_FAILURE() << "no option " << action;
  return {};
}

class RandomExplanationTest : public ::testing::TestWithParam<Learner> {};

INSTANTIATE_TEST_SUITE_P(Learners, RandomExplanationTest, ::testing::ValuesIn(AllLearners()));

TEST_P(RandomExplanationTest, TheChosenOptionsAreTheRunningActionsAfterEveryFrame) {
  Workspace workspace;
  size_t actions = 0;
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    RandomGame game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    EXPECT_FALSE(Explain(brain).has_value());
    Decision decision;
    for (int frame = 0; frame < 400; ++frame) {
      ASSERT_TRUE(brain.Decide(game.Next(decision), workspace, decision).ok());
      ASSERT_EQ(Chosen(Explain(brain).value_or(Explanation())), brain.running())
          << "seed " << seed << ", frame " << frame;
      actions += decision.actions.size();
      const Message message = ExplainByName(brain, nullptr).value();
      for (const Message::Option& option : message.options()) {
        ASSERT_EQ(option.has_never(), option.verdict() == Message::VERDICT_NEVER);
        ASSERT_EQ(option.has_outbid_by(), option.verdict() == Message::VERDICT_OUTBID);
        if (!option.has_outbid_by()) continue;
        ASSERT_EQ(message.options(static_cast<int>(option.outbid_by())).verdict(),
                  Message::VERDICT_CHOSEN);
      }
    }
  }
  EXPECT_GT(actions, 2000);
}

TEST_P(RandomExplanationTest, TheSameHoldsForAMemberUntilItDies) {
  Workspace workspace;
  RandomGame game(3, GetParam());
  Brain brain(game.archetype(), 1, "pack");
  Decision decision;
  size_t stopped = 0;
  for (int life = 0; life < 10; ++life) {
    Member member(game.archetype(), 1, absl::StrCat("wolf-", life));
    for (int frame = 0; frame < 60; ++frame) {
      ASSERT_TRUE(member.Decide(brain, game.Next(decision), workspace, decision).ok());
      ASSERT_EQ(Chosen(Explain(brain, member).value_or(Explanation())), member.running());
    }
    const std::vector<ActionRef> running = member.running();
    const Observation last = {.time = member.last_time().value_or(0) + 1};
    ASSERT_TRUE(Step(brain, &member, last, /*died=*/true, workspace, decision).ok());
    EXPECT_THAT(decision.actions, IsEmpty());
    EXPECT_EQ(decision.stopped, running);
    stopped += running.size();
  }
  EXPECT_GT(stopped, 0);
}

TEST_P(RandomExplanationTest, DeathSettlesTheCreditForTheLastSignals) {
  const std::string yaml = absl::StrCat(
      "{name: a, resources: [legs], actions: {hunt: {uses: [legs]}, wait: {uses: [legs]}},"
      " motivations: {food: {signal: score, rules: [{do: hunt, strength: 1}, {do: wait}]}},"
      " learning: {mode: tune, learner: ",
      NameOf(GetParam()), "}}");
  TestNpc npc(yaml);
  ASSERT_EQ(npc.Score(0).At(0), "+hunt");
  const auto after_death = [&](double score) {
    Brain brain = npc.brain();
    ObservationBuilder last;
    last.Begin(2).Signal(0, SignalField::kOwn, score);
    Decision decision;
    EXPECT_TRUE(Step(brain, nullptr, last.View(), /*died=*/true, npc.workspace(), decision).ok());
    EXPECT_EQ(Text(*brain.archetype(), decision), "-hunt");
    EXPECT_EQ(npc.workspace().activity().motivations[0].reward, score);
    EXPECT_THAT(brain.running(), IsEmpty());
    return TestNpc(brain);
  };
  EXPECT_GT(after_death(5).Strength(0), after_death(-5).Strength(0));
  EXPECT_THAT(after_death(5).At(3), ::testing::StartsWith("+"));
}

// Needs of 0.8 and 0.4 weigh 1 and 0.5. Activation Intensities are then (4, -1) for eating, (1, 3)
// for napping and (0, 1) for pacing, so the zenith is (4, 3).
TEST(ExplanationTest, MatchesACaseWorkedByHand) {
  TestNpc npc(R"(
name: a
resources: [body]
actions: {eat: {uses: [body]}, nap: {uses: [body]}, parameters: {uses: [body]}}
motivations:
  hunger:
    signal: need
    rules:
      - {name: snack, do: eat, strength: 4}
      - {do: nap, strength: 1}
  sleep:
    signal: need
    rules:
      - {do: eat, strength: -2}
      - {do: nap, strength: 6}
      - {do: parameters, strength: 2, origin: discovered}
learning: {mode: frozen, exploration: 0})");
  npc.Signal("hunger", SignalField::kNeed, 0.8).Signal("sleep", SignalField::kNeed, 0.4);
  ASSERT_EQ(npc.At(7), "+nap");

  const Message why = ExplainByName(npc.brain(), nullptr).value();
  EXPECT_EQ(why.time(), 7);
  EXPECT_DOUBLE_EQ(why.motivations(1).intensity(), 0.4);
  EXPECT_DOUBLE_EQ(why.motivations(1).weight(), 0.5);
  EXPECT_DOUBLE_EQ(why.motivations(0).zenith(), 4);
  EXPECT_DOUBLE_EQ(why.motivations(1).zenith(), 3);
  ASSERT_EQ(why.options_size(), 3);

  // A distance is the greatest gap to the zenith plus the sum of the gaps.
  const Message::Option& nap = why.options(0);
  EXPECT_EQ(nap.verdict(), Message::VERDICT_CHOSEN);
  EXPECT_THAT(nap.activation_intensities(), ElementsAre(DoubleEq(1), DoubleEq(3)));
  EXPECT_DOUBLE_EQ(nap.compromise().distance(), 3 + 3);
  EXPECT_DOUBLE_EQ(nap.compromise().total(), 6 - 8);
  EXPECT_TRUE(nap.compromise().pareto());
  EXPECT_EQ(nap.rules(0).motivation(), "sleep");

  const Message::Option& eat = why.options(1);
  EXPECT_DOUBLE_EQ(eat.compromise().distance(), 4 + 4);
  EXPECT_TRUE(eat.compromise().pareto());
  EXPECT_EQ(eat.verdict(), Message::VERDICT_OUTBID);
  EXPECT_EQ(eat.rules(0).name(), "snack");
  EXPECT_EQ(eat.rules(0).origin(), Message::ORIGIN_AUTHORED);

  const Message::Option& parameters = why.options(2);
  EXPECT_DOUBLE_EQ(parameters.compromise().total(), 4 + 6);
  EXPECT_FALSE(parameters.compromise().pareto());
  EXPECT_EQ(parameters.rules(0).origin(), Message::ORIGIN_COVERING);
  EXPECT_TRUE(why.resources(0).has_holder());
  EXPECT_EQ(why.resources(0).holder(), 0);
}

TEST(ExplanationTest, SaysWhatMaskedEachAction) {
  TestNpc npc(R"(
name: a
resources: [legs, hands]
perceptions: {ammo: bool, wet: bool}
target_perceptions: {friend: bool}
actions:
  shoot: {uses: [hands], target: true, never: [{ammo: false}, {target.friend: true}]}
  dash: {uses: [legs], cooldown: 10}
  climb: {uses: [legs]}
  swim: {uses: [legs]}
motivations:
  war: {signal: score, rules: [{do: shoot}, {do: dash}, {do: climb}, {when: {wet: true}, do: swim}]}
learning: {mode: frozen, exploration: 0})");
  ASSERT_EQ(npc.Unavailable("climb").At(0), "+dash");
  npc.Finished("dash").Unavailable("climb").Target(1, "friend", 1).Target(2, "friend", 0);
  ASSERT_EQ(npc.At(1), "");

  EXPECT_EQ(OptionOf(npc.brain(), "dash").verdict(), Message::VERDICT_COOLDOWN);
  EXPECT_EQ(OptionOf(npc.brain(), "climb").verdict(), Message::VERDICT_UNAVAILABLE);
  EXPECT_EQ(OptionOf(npc.brain(), "swim").verdict(), Message::VERDICT_OUTSIDE_RULES);
  const Message::Never spared = OptionOf(npc.brain(), "shoot", 1).never();
  EXPECT_EQ(spared.clause(), 1);
  EXPECT_EQ(spared.when(), "target.friend is true");
  EXPECT_THAT(spared.never_sent(), IsEmpty());
  const Message::Never unsure = OptionOf(npc.brain(), "shoot", 2).never();
  EXPECT_EQ(unsure.clause(), 0);
  EXPECT_THAT(unsure.never_sent(), ElementsAre("ammo"));
}

TEST(ExplanationTest, TellsCoveringRulesFromAuthoredOnes) {
  TestNpc npc(
      "{name: a, resources: [legs], actions: {walk: {uses: [legs]}, run: {uses: [legs]}},"
      " motivations: {fun: {signal: score, rules: [{do: walk}]}}}");
  for (int time = 0; time < 60; ++time) npc.Score(time).At(time);
  const Message::Option run = OptionOf(npc.brain(), "run");
  ASSERT_EQ(run.rules_size(), 1);
  EXPECT_EQ(run.rules(0).origin(), Message::ORIGIN_COVERING);
}

TEST(ExplanationTest, StaysSmallForAHugeArchetype) {
  const auto long_name = [](int number) {
    std::string name = absl::StrCat("n", number);
    while (name.size() < 200) name += "é";
    return name;
  };
  ArchetypeSpec spec = {.name = "huge", .resources = {long_name(0), long_name(1)}};
  spec.learning.mode = Mode::kFrozen;
  spec.motivations.push_back({.name = long_name(0)});
  Conditions when;
  for (int i = 0; i < 100; ++i) {
    spec.target_perceptions.push_back({.name = long_name(i)});
    if (i < 10) when.push_back({.on_target = true, .perception = i, .values = {1}});
  }
  for (int i = 0; i < 20; ++i) {
    spec.actions.push_back({.name = long_name(i), .uses = {i % 2}, .takes_target = true});
    spec.motivations[0].rules.push_back({.when = when, .action = i, .strength = i % 2 * 9.0});
  }
  Brain brain(Archetype::Create(spec).value(), 1, "npc");
  ObservationBuilder frame;
  for (int target = 0; target < kMaxTargets; ++target) {
    frame.AddTarget(target);
    for (int i = 0; i < 10; ++i) frame.PerceiveTarget(i, 1);
  }
  Workspace workspace;
  Decision decision;
  ASSERT_TRUE(brain.Decide(frame.View(), workspace, decision).ok());

  const Message why = ExplainByName(brain, nullptr).value();
  EXPECT_LT(why.ByteSizeLong(), size_t{3} << 20);
  EXPECT_GT(why.omitted_options(), 0);
  EXPECT_EQ(why.options_size() + why.omitted_options(), 20 * kMaxTargets);
  EXPECT_EQ(why.targets_size() + why.omitted_targets(), kMaxTargets);
  for (const int chosen : {0, 1}) {
    EXPECT_EQ(why.options(chosen).verdict(), Message::VERDICT_CHOSEN);
    const std::string& text = why.options(chosen).rules(0).when();
    EXPECT_TRUE(text.ends_with("...") && IsValidUtf8(text));
  }
}

TEST(ExplanationTest, ThreeJumpsOfTheClockInARowAreAFaultUntilTimePasses) {
  TestNpc npc(
      "{name: a, resources: [legs], actions: {go: {uses: [legs]}}, "
      "motivations: {m: {signal: score, rules: [{do: go}]}}}");
  const auto faulty_at = [&](double time) {
    npc.At(time);
    return !ExplainByName(npc.brain(), nullptr).value().clock_warning().empty();
  };
  // A game that announces each new round may set its clock as it likes.
  for (const double time : {4000, 3000, 2000, 1000, 0}) {
    npc.Reset();
    EXPECT_FALSE(faulty_at(time));
  }
  for (const double time : {1000, 1000, 500}) EXPECT_FALSE(faulty_at(time));
  for (const double time : {2000, 2000, 3000}) EXPECT_TRUE(faulty_at(time));
  EXPECT_FALSE(faulty_at(3001));
}

}  // namespace
}  // namespace mhics::engine_test
