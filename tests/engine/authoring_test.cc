// Priorities, guards, sequences, memory, timers, numbers and picks, one case at a time.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kOgre = R"(
name: ogre
resources: [body, voice]
perceptions: {hp: number, stunned: bool, called: bool}
target_perceptions: {hp: number}
memory: {angry: bool}
timers: {fight: {since: reset}, rested: {since: slam}}
actions:
  swing: {uses: [body], target: true, timeout: 5}
  warn: {uses: [voice]}
  slam: {uses: [body], target: true, never: [{stunned: true}]}
  combo: {steps: [warn, slam], requires: {rested: {at_least: 14}}}
  enrage: {uses: [body], sets: {angry: true}}
motivations:
  menace:
    signal: score
    rules:
      - {do: swing, pick: {min: target.hp}, priority: 1}
      - {when: {called: true}, do: combo, pick: {max: target.hp}, priority: 2}
      - {when: {fight: {at_least: 120}, angry: false}, do: enrage, priority: 3}
)";

class Authoring : public ::testing::TestWithParam<Learner> {
 protected:
  static std::string Yaml(const std::string& yaml) {
    return absl::StrCat(yaml, "\nlearning: {explore: within_rules, learner: ", NameOf(GetParam()),
                        "}");
  }
  TestNpc& Both() { return ogre_.Target(1, "hp", 30).Target(2, "hp", 80); }
  void StartCombo() { ASSERT_EQ(Both().See("stunned", 0).See("called", 1).At(0), "+warn"); }
  Migration Patch(const std::string& from, const std::string& to) {
    Migration migration(ogre_.brain().archetype(),
                        Parse(Yaml(absl::StrReplaceAll(kOgre, {{from, to}}))));
    ogre_.brain() = migration.Apply(ogre_.brain());
    return migration;
  }

  TestNpc ogre_{Yaml(kOgre)};
};

INSTANTIATE_TEST_SUITE_P(Learners, Authoring, ::testing::ValuesIn(AllLearners()),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(Authoring, ASequenceRunsOnAfterItsRuleStopsMatchingAndKeepsItsTarget) {
  StartCombo();
  EXPECT_EQ(Both().See("called", 0).At(30), "warn");
  EXPECT_EQ(ogre_.Target(1, "hp", 30).Target(2, "hp", 1).Finished("warn").At(31), "+slam@2");
  EXPECT_EQ(Both().See("called", 1).Finished("slam").At(32), "+swing@1");
  EXPECT_EQ(Both().Finished("swing").At(45.9), "+swing@1");
  EXPECT_EQ(Both().At(46), "+warn -swing@1") << "the timer alone wakes the brain";
}

TEST_P(Authoring, AForbiddenUnavailableOrRefusedStepBreaksASequenceOff) {
  StartCombo();
  const Brain midway = ogre_.brain();
  EXPECT_EQ(Both().See("called", 0).See("stunned", 1).At(1), "warn") << "slam is not due yet";
  EXPECT_EQ(Both().Finished("warn").At(2), "+swing@1");
  ogre_.brain() = midway;
  EXPECT_EQ(Both().See("called", 0).Unavailable("slam", 2).Finished("warn").At(1), "+swing@1");
  ogre_.brain() = midway;
  EXPECT_EQ(Both().See("called", 0).Refused("warn").At(1), "+swing@1");
  ogre_.brain() = midway;
  EXPECT_EQ(ogre_.See("called", 0).Target(1, "hp", 30).At(1), "+swing@1 -warn");
}

TEST_P(Authoring, AHigherPriorityBreaksASequenceOffAndMemoryLastsUntilAReset) {
  StartCombo();
  EXPECT_EQ(Both().At(119.9), "warn");
  EXPECT_EQ(Both().At(120), "+enrage -warn");
  EXPECT_EQ(Both().Refused("enrage").At(121), "+enrage") << "only a finish sets it";
  EXPECT_EQ(Both().See("called", 0).Finished("enrage").At(122), "+swing@1");
  EXPECT_EQ(ogre_.Reset().At(123), "-swing@1");
  EXPECT_EQ(ogre_.At(242), "");
  EXPECT_EQ(ogre_.At(243), "+enrage");
}

TEST_P(Authoring, ATimeoutStopsAnActionAndThePickMovesOn) {
  EXPECT_EQ(Both().At(0), "+swing@1");
  EXPECT_EQ(Both().At(4.9), "swing@1");
  EXPECT_EQ(Both().At(5), "+swing@2 -swing@1");
}

TEST_P(Authoring, APickFollowsTheNumbersAndPassesOverWhatCannotBeDone) {
  EXPECT_EQ(ogre_.Target(1, "hp", 49).Target(2, "hp", 1).Target(3).At(0), "+swing@2");
  EXPECT_EQ(ogre_.Target(1, "hp", 1).Target(2, "hp", 1).At(1), "swing@2") << "a tie keeps it";
  EXPECT_EQ(ogre_.Target(1, "hp", 0.5).Target(2, "hp", 1).At(2), "+swing@1 -swing@2");
  EXPECT_EQ(Both().Unavailable("swing", 1).At(3), "+swing@2 -swing@1");
}

TEST_P(Authoring, BandsCanBeComparedAndPickedFrom) {
  TestNpc npc(Yaml(R"(
name: healer
resources: [body]
target_perceptions: {hp: {bands: [hurt, well], cuts: [50]}}
actions: {heal: {uses: [body], target: true, cooldown: 1, requires: {target.hp: {below: 40}}}}
motivations:
  m: {signal: score, rules: [{when: {target.hp: hurt}, do: heal, pick: {min: target.hp}}]})"));
  EXPECT_EQ(npc.Target(1, "hp", 49).At(0), "");
  EXPECT_EQ(npc.Target(1, "hp", 39).Target(2, "hp", 1).At(1), "+heal@2");
  EXPECT_EQ(npc.Target(1, "hp", 2).Target(2, "hp", 45).At(2), "heal@2")
      << "neither `requires` nor the pick may waste its cooldown";
}

TEST_P(Authoring, CommitHoldsAgainstAPriorityAndANegativeOneIsALastResort) {
  TestNpc npc(Yaml(R"(
name: a
resources: [body]
perceptions: {alarm: bool}
actions: {rest: {uses: [body], commit: 3}, run: {uses: [body]}}
motivations:
  m:
    signal: score
    rules: [{do: rest, priority: -1, strength: 1000}, {when: {alarm: true}, do: run}])"));
  EXPECT_EQ(npc.See("alarm", 0).At(0), "+rest");
  EXPECT_EQ(npc.See("alarm", 1).At(1), "rest");
  EXPECT_EQ(npc.At(3), "+run -rest");
}

TEST_P(Authoring, SequencesNestAndEachLevelHasItsOwnCooldownAndMemory) {
  TestNpc npc(Yaml(R"(
name: a
memory: {phase: [one, two]}
actions:
  jab: {cooldown: 2}
  hook: {}
  jabs: {steps: [jab, jab], sets: {phase: two}}
  flurry: {steps: [jabs, hook], cooldown: 10}
  shout: {}
motivations:
  m: {signal: score, rules: [{do: flurry, priority: 1}, {when: {phase: two}, do: shout, priority: 1}]})"));
  EXPECT_EQ(npc.At(0), "+jab");
  EXPECT_EQ(npc.Finished("jab").At(1), "+jab");
  EXPECT_EQ(npc.Finished("jab").At(2), "+hook +shout");
  EXPECT_EQ(npc.Finished("hook").At(3), "shout");
  EXPECT_EQ(npc.At(12.9), "shout");
  EXPECT_EQ(npc.At(13), "+jab shout");
}

TEST_P(Authoring, AFrameCannotSendWhatTheBrainKeeps) {
  EXPECT_THAT(ogre_.See("angry", 1).At(0), HasSubstr("'angry' is kept by the brain"));
  EXPECT_THAT(ogre_.See("fight", 1).At(0), HasSubstr("'fight' is kept by the brain"));
  EXPECT_THAT(ogre_.Resume().Running("combo", 0, 1).At(0), HasSubstr("name the step"));
}

TEST_P(Authoring, ASequenceGoesOnAcrossAResumptionThatListsItsStep) {
  StartCombo();
  EXPECT_EQ(Both().See("called", 0).Resume().Running("warn", 0).Finished("warn").At(9), "+slam@2");
}

TEST_P(Authoring, APatchKeepsASequenceThatStillBeginsAlike) {
  StartCombo();
  EXPECT_THAT(Patch("[warn, slam]", "[warn, swing, slam]").losses(), IsEmpty());
  EXPECT_EQ(Both().See("called", 0).Finished("warn").At(1), "+swing@2");
  Patch("[warn, slam]", "[slam, warn]");
  EXPECT_EQ(Both().At(2), "+swing@1 -swing@2");
}

TEST_P(Authoring, APatchMovesAThresholdWithoutLossAndKeepsTheTimer) {
  EXPECT_EQ(ogre_.At(0), "");
  const Migration patch = Patch("at_least: 120", "at_least: 60");
  EXPECT_THAT(patch.losses(), IsEmpty());
  EXPECT_THAT(patch.DroppedRules(), IsEmpty());
  EXPECT_EQ(ogre_.At(59), "");
  EXPECT_EQ(ogre_.At(60), "+enrage");
}

TEST_P(Authoring, APatchedTimerHasTheTimeOfWhatItCountsFrom) {
  StartCombo();
  Both().See("called", 0).Finished("warn").At(1);
  Both().Finished("slam").At(2);
  Patch("fight: {since: reset}, rested: {since: slam}",
        "fight: {since: slam}, rested: {since: reset}");
  EXPECT_EQ(Both().See("called", 1).At(14), "+warn -swing@1");
  EXPECT_THAT(Both().At(121), ::testing::Not(HasSubstr("enrage")));
  EXPECT_THAT(Both().At(122), HasSubstr("+enrage"));
}

// Plays turns of one second, in which `pay` says what the finished action earned.
template <typename See, typename Pay>
double LateShareOfPay(TestNpc& npc, int turns, See see, Pay pay) {
  double score = 0;
  double late = 0;
  for (int turn = 0; turn < turns; ++turn) {
    see();
    npc.Score(score).At(turn);
    for (const ChosenAction& chosen : npc.decision().actions) {
      npc.Finished(npc.spec().actions[chosen.ref.action].name);
      const double paid = pay(chosen.ref);
      score += paid;
      late += turn >= turns * 3 / 4 ? paid : 0;
    }
  }
  return late / (turns / 4.0);
}

TEST(AuthoringAndLearning, ASequenceIsCreditedAsAWhole) {
  for (int seed = 0; seed < 10; ++seed) {
    TestNpc npc(R"(
name: a
resources: [body]
actions: {poke: {uses: [body]}, wind: {uses: [body]}, smash: {uses: [body]}, big: {steps: [wind, wind, smash]}}
motivations: {m: {signal: score, rules: [{do: poke}, {do: big}]}})",
                seed);
    const auto pay = [](const ActionRef& ref) { return std::array{1, 0, 9}[ref.action]; };
    EXPECT_GT(LateShareOfPay(
                  npc, 4000, [] {}, pay),
              2.8)
        << seed;
  }
}

TEST(AuthoringAndLearning, ABrainLearnsWhichPickPaysWhereAndItsExportSaysSo) {
  for (int seed = 0; seed < 5; ++seed) {
    TestNpc npc(R"(
name: a
resources: [body]
perceptions: {mana: number}
target_perceptions: {hp: number}
actions: {hit: {uses: [body], target: true, never: [{mana: {below: 0}}]}, rest: {requires: {mana: {at_least: 50}}}}
motivations:
  m: {signal: score, rules: [{do: hit, pick: {min: target.hp}}, {do: hit, pick: {max: target.hp}}]}
learning: {horizon: 1})",
                seed);
    std::mt19937 random(seed);
    uint64_t right = 0;
    const auto see = [&](TestNpc& player) {
      const uint64_t first = random();
      const bool rich = random() % 2 == 0;
      player.See("mana", rich ? 70 : 30);
      for (int i = 0; i < 3; ++i) player.Target(first + i, "hp", 10 * i);
      right = first + (rich ? 2 : 0);
    };
    const auto pay = [&](const ActionRef& ref) { return ref.target == right ? 1 : 0; };
    EXPECT_GT(LateShareOfPay(
                  npc, 8000, [&] { see(npc); }, pay),
              0.85)
        << seed;
    TestNpc heir(ArchetypeToYaml(ExportArchetype(npc.brain())));
    EXPECT_GT(LateShareOfPay(
                  heir, 1000, [&] { see(heir); }, pay),
              0.85)
        << seed;
  }
}

TEST(AuthoringFiles, MistakesAreNamedWithTheirPlace) {
  const auto fault = [](const std::string& from, const std::string& to) {
    const std::string yaml = absl::StrReplaceAll(kOgre, {{from, to}});
    return std::string(ParseArchetypeYaml(yaml, "ogre").status().message());
  };
  EXPECT_EQ(
      fault("[warn, slam]", "[warn, combo]"),
      R"(ogre:12:11: these steps form a cycle, which could never finish: "combo" -> "combo")");
  EXPECT_THAT(fault("[warn, slam]", "[warn, slma]"), HasSubstr(R"(did you mean "slam"?)"));
  EXPECT_THAT(fault("sets: {angry", "sets: {called"), HasSubstr("not declared under \"memory\""));
  EXPECT_THAT(fault("{at_least: 120}", "120"), HasSubstr("{below: NUMBER} or {at_least: NUMBER}"));
  EXPECT_THAT(fault("angry: false", "angry: {below: 1}"), HasSubstr("needs a number"));
  EXPECT_THAT(fault("{at_least: 120}", "{at_least: 1, below: 1}"), HasSubstr("no number is both"));
  EXPECT_THAT(fault("min: target.hp", "min: hp"),
              HasSubstr("a target perception that is a number"));
  EXPECT_THAT(fault("{min: target.hp}", "nearest"), HasSubstr("expected a map"));
  EXPECT_THAT(fault("priority: 3", "priority: 0.5"), HasSubstr("a whole number"));
  EXPECT_THAT(fault("angry: bool", "angry: number"), HasSubstr("\"bool\" or a list of values"));
  EXPECT_THAT(fault("angry: bool", "hp: bool"), HasSubstr("repeated perception \"hp\""));
  EXPECT_THAT(fault("enrage", "reset"), HasSubstr("is ambiguous"));
  EXPECT_THAT(fault("timeout: 5", "timeout: 0"), HasSubstr("a number above 0"));
}

}  // namespace
}  // namespace mhics::engine_test
