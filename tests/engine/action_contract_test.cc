// What a game may rely on about actions, whatever the brain has learned.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "mhics/codec/brain_codec.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kGuard = R"(
name: guard
resources: [legs, hands]
perceptions:
  danger: bool
  indoors: bool
  gold: {bands: [poor, fine, rich], cuts: [10, 100], hysteresis: 2}
target_perceptions:
  hostile: bool
actions:
  patrol: {uses: [legs]}
  flee: {uses: [legs]}
  nap: {uses: [legs], commit: 5, never: [{indoors: false}]}
  greet: {uses: [hands], target: true, commit: 3, cooldown: 30, never: [{target.hostile: true}]}
  count_gold: {uses: [hands]}
motivations:
  duty:
    signal: score
    rules:
      - {do: patrol}
      - {when: {danger: true}, do: flee, strength: 9}
      - {when: {danger: false}, do: nap, strength: 4}
      - {do: greet, strength: 4}
      - {when: {gold: fine}, do: count_gold}
learning: {mode: frozen, exploration: 0}
)";

TEST(ActionContract, StartsOnceAndRunsOn) {
  TestNpc guard(kGuard);
  EXPECT_EQ(guard.At(0), "+patrol");
  EXPECT_EQ(guard.At(0.5), "patrol");
  EXPECT_FALSE(guard.workspace().activity().decided);
  EXPECT_EQ(guard.At(10), "patrol");
  EXPECT_TRUE(guard.workspace().activity().decided);
}

TEST(ActionContract, ResumesFromTheGamesActionsCommitmentsAndCooldowns) {
  TestNpc guard(kGuard);
  EXPECT_EQ(guard.Score(0).At(0), "+patrol");
  guard.Resume().Running("nap", 998).Ended("greet", 980).See("indoors", 1);
  EXPECT_EQ(guard.See("danger", 1).Target(7, "hostile", 0).Score(50).At(1000), "nap");
  EXPECT_EQ(guard.workspace().activity().motivations[0].reward, 0);
  EXPECT_EQ(guard.Target(7, "hostile", 0).Score(52).At(1003), "+flee -nap");
  EXPECT_EQ(guard.workspace().activity().motivations[0].reward, 2);
  EXPECT_EQ(guard.Target(7, "hostile", 0).At(1010), "flee +greet@7");
}

TEST(ActionContract, ResumingStopsWhatIsForbiddenOrClashes) {
  TestNpc guard(kGuard);
  guard.Resume().Running("nap", 0).Running("flee", 0).Running("greet", 0, 7);
  EXPECT_EQ(guard.See("indoors", 0).At(1), "+patrol -flee -nap -greet@7");
}

TEST(ActionContract, ABadResumptionChangesNothing) {
  TestNpc guard(kGuard);
  guard.At(0);
  const std::string before = EncodeBrain(guard.brain());
  EXPECT_THAT(guard.Running("nap", 0).At(1), HasSubstr("need 'resume'"));
  EXPECT_THAT(guard.Resume().Running("nap", 2).At(1),
              HasSubstr("cannot have started or ended at 2"));
  EXPECT_THAT(guard.Resume().Ended("greet", NAN).At(1), HasSubstr("at nan"));
  EXPECT_THAT(guard.Resume().Running("greet", 0).At(1), HasSubstr("needs a target"));
  EXPECT_THAT(guard.Resume().Running("nap", 0, 7).At(1), HasSubstr("takes no target"));
  EXPECT_EQ(EncodeBrain(guard.brain()), before);
}

TEST(ActionContract, ADisplacedActionIsToldOnceInTheReplyThatDisplacesIt) {
  TestNpc guard(kGuard);
  guard.At(0);
  EXPECT_EQ(guard.See("danger", 1).At(1), "+flee -patrol");
  EXPECT_EQ(guard.At(2), "flee");
}

TEST(ActionContract, AFinishedActionIsNotStoppedAndMayStartAgain) {
  TestNpc guard(kGuard);
  guard.At(0);
  EXPECT_EQ(guard.Finished("patrol").At(1), "+patrol");
  EXPECT_EQ(guard.Finished("flee").Refused("greet", 3).Finished("patrol", 3).At(2), "patrol");
}

TEST(ActionContract, IdlesWhenNothingIsPossible) {
  TestNpc guard(kGuard);
  guard.At(0);
  EXPECT_EQ(guard.Unavailable("patrol").At(1), "-patrol");
  EXPECT_EQ(guard.Unavailable("patrol").At(2), "");
  EXPECT_EQ(guard.At(3), "+patrol");
}

TEST(ActionContract, NeverHoldsOnAPerceptionThatWasNotSent) {
  TestNpc guard(kGuard);
  EXPECT_EQ(guard.See("danger", 0).Target(7).At(0), "+patrol");
  EXPECT_EQ(guard.See("indoors", 1).Target(7, "hostile", 0).At(1), "+nap +greet@7 -patrol");
  // Nothing about a target carries over.
  EXPECT_EQ(guard.Target(7).At(2), "nap -greet@7");
}

TEST(ActionContract, CommitHoldsOffABetterActionUntilItEnds) {
  TestNpc guard(kGuard);
  EXPECT_EQ(guard.See("danger", 0).See("indoors", 1).At(0.1), "+nap");
  EXPECT_EQ(guard.See("danger", 1).At(1), "nap");
  EXPECT_EQ(guard.At(5.09), "nap");
  EXPECT_EQ(guard.At(5.1), "+flee -nap");
}

TEST(ActionContract, NeverUnavailableAndAVanishedTargetOverrideCommit) {
  TestNpc napping(kGuard);
  napping.See("danger", 0).See("indoors", 1).At(0);
  TestNpc copy(napping.brain());
  EXPECT_EQ(napping.See("indoors", 0).At(1), "+patrol -nap");
  EXPECT_EQ(copy.Unavailable("nap").At(1), "+patrol -nap");

  TestNpc greeting(kGuard);
  greeting.Target(0, "hostile", 0).At(0);
  EXPECT_EQ(greeting.At(1), "patrol -greet@0");
}

TEST(ActionContract, CooldownBarsEveryTargetFromTheEndOfTheAction) {
  TestNpc guard(kGuard);
  const auto with_two = [&]() -> TestNpc& {
    return guard.Target(1, "hostile", 0).Target(2, "hostile", 0);
  };
  EXPECT_EQ(with_two().At(0), "+patrol +greet@1");
  EXPECT_EQ(with_two().Finished("greet", 1).At(4), "patrol");
  EXPECT_EQ(with_two().At(33.9), "patrol");
  EXPECT_EQ(with_two().At(34), "patrol +greet@1");
  EXPECT_EQ(with_two().Unavailable("greet", 1).At(35), "patrol -greet@1");
  EXPECT_EQ(with_two().At(64), "patrol");
}

TEST(ActionContract, ARefusedActionHasNoCooldown) {
  TestNpc guard(kGuard);
  guard.Target(1, "hostile", 0).At(0);
  EXPECT_EQ(guard.Target(2, "hostile", 0).Refused("greet", 1).At(1), "patrol +greet@2");
}

TEST(ActionContract, ResetAndJumpsInTimeStopActionsAndClearCooldowns) {
  TestNpc guard(kGuard);
  guard.See("danger", 1).Score(5).Target(1, "hostile", 0).At(1000);
  guard.Target(1, "hostile", 0).Finished("greet").At(1001);
  for (const auto& [time, reset] : {std::pair(1002.0, true), {999.0, false}, {1301.5, false}}) {
    TestNpc copy(guard.brain());
    if (reset) copy.Reset();
    EXPECT_EQ(copy.Score(70).Target(1, "hostile", 0).At(time), "+flee +greet@1 -flee") << time;
    EXPECT_EQ(copy.workspace().activity().motivations[0].reward, 0);
  }
  EXPECT_EQ(guard.Score(70).At(1301), "flee");
  EXPECT_EQ(guard.workspace().activity().motivations[0].reward, 65);
}

TEST(ActionContract, ASignalsFirstValueIsABaseline) {
  TestNpc guard(kGuard);
  const auto reward = [&] { return guard.workspace().activity().motivations[0].reward; };
  guard.Score(50).At(0);
  EXPECT_EQ(reward(), 0);
  guard.Score(53).Signal("duty", SignalField::kRival, 40).At(1);
  EXPECT_EQ(reward(), 3);
  guard.Signal("duty", SignalField::kRival, 45).At(2);
  EXPECT_EQ(reward(), -5);
}

TEST(ActionContract, ANumberLeavesItsBandOnlyPastTheHysteresis) {
  TestNpc guard(kGuard);
  double time = 0;
  const auto is_fine = [&](double gold) {
    guard.See("gold", gold).At(time++);
    return guard.decision().actions.size() == 2;
  };
  EXPECT_TRUE(is_fine(10));  // A cut belongs to the higher band.
  EXPECT_TRUE(is_fine(8.1));
  EXPECT_FALSE(is_fine(8));
  EXPECT_FALSE(is_fine(11.9));
  EXPECT_TRUE(is_fine(12));
  EXPECT_TRUE(is_fine(101.9));
  EXPECT_FALSE(is_fine(102));
  EXPECT_FALSE(is_fine(99));
  EXPECT_FALSE(is_fine(0));
}

TEST(ActionContract, BadInputNamesItsCauseAndChangesNothing) {
  TestNpc guard(kGuard);
  guard.At(0);
  const std::string before = EncodeBrain(guard.brain());
  const auto refused = [&](TestNpc& npc, const char* cause, double time = 1) {
    EXPECT_THAT(npc.See("danger", 1).Finished("patrol").At(time), HasSubstr(cause));
    EXPECT_EQ(EncodeBrain(guard.brain()), before) << cause;
  };
  refused(guard.See("gold", NAN), "'gold' needs a finite number");
  refused(guard.See("indoors", 0.5), "'indoors' has no value");
  refused(guard.Target(1, "hostile", 2), "'hostile' has no value");
  refused(guard.Score(INFINITY), "'own' of motivation 'duty'");
  refused(guard.Score(1e300), "'own' of motivation 'duty'");
  refused(guard.Signal("duty", SignalField::kNeed, 0.5), "'duty' is a score");
  refused(guard.Signal("duty", SignalField::kPersonality, -1), "'personality'");
  refused(guard.Target(4).Target(5).Target(4), "target 4 is listed twice");
  refused(guard.Unavailable("nap", 4), "'nap' takes no target");
  refused(guard, "time must be", NAN);
  for (int id = 0; id <= kMaxTargets; ++id) guard.Target(id);
  refused(guard, "limit of 256");
}

constexpr const char* kDuelist = R"(
name: duelist
resources: [sword]
target_perceptions: {near: bool}
actions:
  strike: {uses: [sword], target: true, commit: 2}
  parry: {uses: [sword]}
  yield: {uses: [sword]}
motivations:
  win: {signal: score, rules: [{do: strike}]}
)";

TEST(ActionContract, TheOrderOfEqualTargetsChangesNothing) {
  const std::string restless = std::string(kDuelist) + "learning: {exploration: 20}";
  TestNpc ordered(restless);
  TestNpc shuffled(restless);
  std::mt19937 random(5);
  double started_at = -2;
  int starts = 0;
  for (int frame = 0; frame < 200; ++frame) {
    const uint64_t first = 1 + random() % 2;
    const double time = frame * 1.5;
    const std::string reply = ordered.Target(1, "near", 1).Target(2, "near", 1).At(time);
    ASSERT_EQ(shuffled.Target(first, "near", 1).Target(3 - first, "near", 1).At(time), reply);
    if (reply[0] != '+') continue;
    EXPECT_GE(time - started_at, 2);
    started_at = time;
    ++starts;
  }
  EXPECT_GT(starts, 1);
}

TEST(ActionContract, AnUnavailableFavouriteIsNeverChosen) {
  TestNpc duelist(std::string(kDuelist) + "learning: {exploration: 50}");
  for (int frame = 0; frame < 100'000; ++frame) {
    duelist.Target(frame).Unavailable("strike").Finished("parry").Finished("yield");
    ASSERT_THAT(duelist.Score(frame % 3).At(frame), Not(HasSubstr("strike")));
    ASSERT_TRUE(duelist.workspace().activity().decided);
  }
}

TEST(ActionContract, OnlyDiscoverTriesActionsThatNoRuleProposes) {
  const auto tries = [](const char* mode) {
    TestNpc npc(std::string(kDuelist) + "learning: {mode: " + mode + "}");
    int count = 0;
    for (int time = 0; time < 30'000; time += 15) count += npc.At(time).empty() ? 0 : 1;
    return count;
  };
  EXPECT_GT(tries("discover"), 10);
  EXPECT_EQ(tries("tune"), 0);
  EXPECT_EQ(tries("frozen"), 0);
}

TEST(Messages, ShowNumbersExactly) {
  TestNpc npc(
      "{name: a, perceptions: {day: bool},"
      " actions: {eat: {}}, motivations: {hunger: {signal: need}}}");
  EXPECT_EQ(npc.Signal("hunger", SignalField::kNeed, 1.0000001).At(0),
            "error: 'need' of motivation 'hunger' must be from 0 to 1, not 1.0000001");
  EXPECT_THAT(npc.See("day", 1 - 0x1p-53).At(0), HasSubstr("position 0.9999999999999999"));
  EXPECT_THAT(npc.At(1e15 + 1), HasSubstr("to 1e+15 seconds, not 1000000000000001"));
  EXPECT_THAT(npc.Resume().Running("eat", 1234567.5).At(1234567),
              HasSubstr("at 1234567.5, in a frame at 1234567"));
  EXPECT_THAT(npc.Signal("hunger", SignalField::kNeed, NAN).At(0), HasSubstr("not nan"));
  EXPECT_EQ(SetExploration(npc.brain(), 1000000.5).message(),
            "exploration must be from 0 to 1e+06, not 1000000.5");
  ArchetypeSpec spec = npc.spec();
  spec.learning.control_group = 1.0000001;
  EXPECT_EQ(Archetype::Create(spec).status().message(),
            "learning: control_group must be from 0 to 1, not 1.0000001");
}

TEST(ActionContract, AFlickeringPerceptionDoesNotMakeAnNpcDither) {
  const auto worker = Parse(R"(
name: worker
resources: [hands]
perceptions: {lamp: bool}
actions: {dig: {uses: [hands]}, saw: {uses: [hands]}}
motivations: {pay: {signal: score, rules: [{do: dig}, {do: saw}]}}
)");
  for (uint64_t seed = 0; seed < 5; ++seed) {
    TestNpc npc(Brain(worker, seed, "npc"));
    npc.At(0);
    npc.Finished("dig").Finished("saw").At(0);
    for (int frame = 1; frame < 300; ++frame) {
      ASSERT_THAT(npc.See("lamp", frame % 2).At(frame / 30.0), Not(HasSubstr("+"))) << seed;
    }
  }
}

}  // namespace
}  // namespace mhics::engine_test
