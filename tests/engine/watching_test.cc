// Frames with `did`, in which the game's own AI is in charge.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "mhics/engine/explanation.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using enum Activity::Watched;

constexpr char kWatcher[] = R"(
name: watcher
resources: [body]
target_perceptions: {weak: bool}
actions:
  strike: {uses: [body], target: true}
  shout: {uses: [body], commit: 3, cooldown: 10}
  rest: {uses: [body]}
motivations:
  glory:
    signal: score
    rules:
      - {do: shout, strength: 12}
      - {when: {target.weak: true}, do: strike, strength: 8}
      - {do: strike, strength: 4}
      - {do: rest, strength: 1}
)";

TEST(WatchingTest, TheReplyIsWhatTheBrainWouldDoFromWhereTheAiHasLeftIt) {
  TestNpc npc(kWatcher);
  EXPECT_EQ(npc.Did("rest").At(0), "+shout");
  EXPECT_EQ(npc.workspace().activity().watched, kDisagreed);
  // It did not shout, so neither the commitment nor the cooldown has begun.
  EXPECT_EQ(npc.Did("shout").At(1), "+shout -rest");
  EXPECT_EQ(npc.workspace().activity().watched, kAgreed);
  EXPECT_EQ(npc.Did("rest").At(2), "shout");
  EXPECT_EQ(npc.At(3), "rest");
  EXPECT_EQ(npc.workspace().activity().watched, kNo);
  EXPECT_EQ(npc.At(12), "+shout -rest");
}

TEST(WatchingTest, TheExplanationIsOfTheReplyEvenIfTheAiIgnoresACooldown) {
  TestNpc npc(kWatcher);
  npc.Did("shout").At(0);
  npc.Did("rest").At(5);
  EXPECT_EQ(npc.Did("shout").At(6), "rest");
  const Explanation explanation = Explain(npc.brain()).value();
  const auto shout =
      std::ranges::find(explanation.options, ActionRef{.action = 1}, &Explanation::Option::action);
  ASSERT_NE(shout, explanation.options.end());
  EXPECT_EQ(shout->verdict, Explanation::Verdict::kCooldown);
}

TEST(WatchingTest, OnlyATargetThatTheRulesRankEqualIsATie) {
  const auto watched = [](double second_is_weak, uint64_t struck) {
    TestNpc npc(kWatcher);
    npc.Unavailable("shout").Target(1, "weak", 1).Target(2, "weak", second_is_weak);
    npc.Did("strike", struck).At(0);
    return npc.workspace().activity().watched;
  };
  EXPECT_THAT((std::vector{watched(1, 1), watched(1, 2)}),
              ::testing::UnorderedElementsAre(kAgreed, kTied));
  EXPECT_EQ(watched(0, 1), kAgreed);
  EXPECT_EQ(watched(0, 2), kDisagreed);
}

TEST(WatchingTest, TheAisRewardsAreNotCreditedToTheBrainsChoices) {
  TestNpc npc(kWatcher);
  for (int second = 0; second < 3000; ++second) {
    const int spell = second / 7;
    npc.frame().Watch();
    npc.Target(1, "weak", spell % 2).Score(spell * (spell % 3)).At(second);
  }
  EXPECT_EQ(npc.brain().rule_count(0), 4);
  EXPECT_EQ(npc.Strength(1), 8);
  EXPECT_EQ(npc.Strength(2), 4);
}

}  // namespace
}  // namespace mhics::engine_test
