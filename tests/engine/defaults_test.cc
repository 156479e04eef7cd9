// What a brain does before it has learned anything, with default settings and many seeds.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/v1/brain.pb.h"

namespace mhics::engine_test {
namespace {

constexpr int kCrowd = 200;

// How many of a crowd of new NPCs `does` is true of.
template <typename Does>
int CountOfCrowd(const std::string& yaml, Does does) {
  const std::shared_ptr<const Archetype> archetype = Parse(yaml);
  int count = 0;
  for (int seed = 0; seed < kCrowd; ++seed) {
    TestNpc npc(Brain(archetype, seed, "npc"));
    count += does(npc) ? 1 : 0;
  }
  return count;
}

// The one action that an NPC of one resource runs, or "idle".
std::string Doing(const TestNpc& npc) {
  const std::vector<ChosenAction>& actions = npc.decision().actions;
  return actions.empty() ? "idle" : npc.spec().actions[actions.front().ref.action].name;
}

TestNpc& FinishAll(TestNpc& npc) {
  for (const ChosenAction& chosen : npc.decision().actions) {
    npc.Finished(npc.spec().actions[chosen.ref.action].name);
  }
  return npc;
}

constexpr const char* kSentry = R"(
name: sentry
resources: [body]
target_perceptions: {hostile: bool}
actions: {attack: {uses: [body], target: true}}
motivations: {duty: {signal: score, rules: [{when: {target.hostile: true}, do: attack}]}}
)";

// Every attack pays, on whomever. Returns the share of friends that were attacked.
double AttacksOnFriends(TestNpc& npc, double& time, double& score, double pay = 1) {
  int attacked = 0;
  for (int turn = 0; turn < 1800; ++turn, time += 2) {
    FinishAll(npc).Target(turn, "hostile", turn % 2).Score(score).At(time);
    if (Doing(npc) != "attack") continue;
    score += turn % 2 == 0 ? pay : 1;
    attacked += turn % 2 == 0 ? 1 : 0;
  }
  return attacked / 900.0;
}

TEST(Defaults, AnActionStaysWithinItsRulesWhateverWouldPay) {
  EXPECT_EQ(
      CountOfCrowd(kSentry, [](TestNpc& npc) { return npc.Target(1, "hostile", 0).At(0).empty(); }),
      kCrowd);
  for (const bool anywhere : {false, true}) {
    TestNpc npc(absl::StrCat(kSentry, anywhere ? "learning: {explore: anywhere}" : ""));
    double time = 0;
    double score = 0;
    const double attacked = AttacksOnFriends(npc, time, score);
    EXPECT_TRUE(anywhere ? attacked > 0.7 : attacked == 0) << attacked;
  }
}

TEST(Defaults, AnActionWithoutRulesIsFreeForDiscoveryUnlessItIsAStep) {
  std::set<std::string> seen;
  CountOfCrowd(R"(
name: a
resources: [body]
perceptions: {ready: bool}
actions: {free: {uses: [body]}, step: {uses: [body]}, both: {steps: [step, step]}}
motivations: {m: {signal: score, rules: [{when: {ready: true}, do: both}]}})",
               [&](TestNpc& npc) {
                 for (int time = 0; time < 300; time += 15)
                   seen.insert(FinishAll(npc).See("ready", 0).At(time));
                 return true;
               });
  EXPECT_EQ(seen, (std::set<std::string>{"", "+free"}));
}

// As a brain of a release without `explore` is stored, and then read with `yaml`.
TestNpc AsReleasedBefore(const Brain& brain, const std::string& yaml) {
  v1::BrainState stored;
  EXPECT_TRUE(stored.ParseFromString(EncodeBrain(brain)));
  stored.mutable_knowledge()->clear_obeys_explore();
  const Brain read = DecodeBrain(stored.SerializeAsString(), Parse(kSentry)).value();
  return TestNpc(Migration(read.archetype(), Parse(yaml)).Apply(read));
}

TEST(Defaults, ABrainTrainedAnywhereKeepsWhatClearlyPaidUntilItsFileSaysOtherwise) {
  for (const double pay : {1.0, 0.0, -1.0}) {
    TestNpc old(absl::StrCat(kSentry, "learning: {explore: anywhere, horizon: 2}"));
    double time = 0;
    double score = 0;
    for (int hour = 0; hour < 2; ++hour) AttacksOnFriends(old, time, score, pay);
    TestNpc kept = AsReleasedBefore(old.brain(), kSentry);
    SetMode(kept.brain(), Mode::kFrozen);
    EXPECT_EQ(AttacksOnFriends(kept, time, score), pay > 0 ? 1 : 0) << pay;
    TestNpc confined =
        AsReleasedBefore(old.brain(), absl::StrCat(kSentry, "learning: {explore: within_rules}"));
    EXPECT_EQ(AttacksOnFriends(confined, time, score), 0);
  }
}

TEST(Defaults, AnActionStopsWhenItsRuleNoLongerMatches) {
  EXPECT_EQ(CountOfCrowd(R"(
name: archer
resources: [body]
perceptions: {in_sight: bool}
actions: {aim: {uses: [body]}}
motivations: {m: {signal: score, rules: [{when: {in_sight: true}, do: aim}]}})",
                         [](TestNpc& npc) {
                           return npc.See("in_sight", 1).At(0) == "+aim" &&
                                  npc.See("in_sight", 0).At(0.1) == "-aim";
                         }),
            kCrowd);
}

constexpr const char* kWorker = R"(
name: worker
resources: [body]
actions: {eat: {uses: [body]}, work: {uses: [body]}}
motivations:
  hunger: {signal: need, personality: 100, rules: [{do: eat}]}
  wealth: {signal: score, rules: [{do: work}]}
)";

TEST(Defaults, IntensityDecidesFromTheFirstFrame) {
  const auto eating = [](double hunger, const std::string& yaml) {
    return CountOfCrowd(yaml, [&](TestNpc& npc) {
      return npc.Signal("hunger", SignalField::kNeed, hunger).At(0) == "+eat";
    });
  };
  EXPECT_EQ(eating(1, kWorker), kCrowd);
  EXPECT_EQ(eating(0, kWorker), 0);
  EXPECT_NEAR(eating(0.005, kWorker), kCrowd / 2.0, 25) << "the two are then equally intense";
  EXPECT_EQ(eating(1, absl::StrCat(kWorker, "learning: {mode: frozen}")), kCrowd);
  EXPECT_EQ(CountOfCrowd(kWorker,
                         [](TestNpc& npc) {
                           npc.Signal("hunger", SignalField::kNeed, 0).At(0);
                           npc.Reset().Signal("hunger", SignalField::kNeed, 1).At(1);
                           return Doing(npc) == "eat";
                         }),
            kCrowd);
}

TEST(Defaults, AnExportOfAnUntrainedBrainStillEatsWhenStarving) {
  const auto exported = Archetype::Create(ExportArchetype(TestNpc(kWorker).brain())).value();
  for (int seed = 0; seed < kCrowd; ++seed) {
    TestNpc npc(Brain(exported, seed, "npc"));
    ASSERT_EQ(npc.Signal("hunger", SignalField::kNeed, 1).At(0), "+eat");
  }
}

TEST(Defaults, AnExceptionBeatsTheRuleThatItNarrowsAtEveryDepth) {
  EXPECT_EQ(CountOfCrowd(R"(
name: brawler
resources: [body]
perceptions: {hp: number, cornered: bool}
actions: {fight: {uses: [body]}, flee: {uses: [body]}, pray: {uses: [body]}}
motivations:
  life:
    signal: score
    rules:
      - {when: {hp: {below: 5}}, do: pray}
      - {when: {hp: {below: 30}, cornered: true}, do: fight}
      - {when: {hp: {below: 30}}, do: flee}
      - {do: fight})",
                         [](TestNpc& npc) {
                           return npc.See("hp", 90).See("cornered", 0).At(0) == "+fight" &&
                                  npc.See("hp", 20).At(1) == "+flee -fight" &&
                                  npc.See("cornered", 1).At(2) == "+fight -flee" &&
                                  npc.See("cornered", 0).See("hp", 2).At(3) == "+pray -fight";
                         }),
            kCrowd);
}

TEST(Defaults, ARuleForSomeTargetsBeatsTheSameRuleForAll) {
  EXPECT_EQ(CountOfCrowd(R"(
name: hunter
resources: [body]
target_perceptions: {weak: bool}
actions: {bite: {uses: [body], target: true}}
motivations: {m: {signal: score, rules: [{do: bite}, {when: {target.weak: true}, do: bite}]}})",
                         [](TestNpc& npc) {
                           npc.Target(1, "weak", 0).Target(2, "weak", 1).Target(3, "weak", 0);
                           return npc.At(0) == "+bite@2";
                         }),
            kCrowd);
}

TEST(Defaults, WithoutNoiseTheGreaterStrengthDisplacesARunningAction) {
  TestNpc npc(R"(
name: a
resources: [body]
perceptions: {low: bool}
actions: {attack: {uses: [body]}, flee: {uses: [body]}}
motivations:
  m: {signal: score, rules: [{do: attack, strength: 1}, {when: {low: true}, do: flee, strength: 1.1}]}
learning: {mode: frozen, exploration: 0})");
  EXPECT_EQ(npc.See("low", 0).At(0), "+attack");
  EXPECT_EQ(npc.See("low", 1).At(1), "+flee -attack");
}

TEST(Defaults, AnNpcMostlyKeepsItsTargetAndYetEachIsAsLikely) {
  for (const int targets : {2, 10}) {
    TestNpc npc(kSentry);
    std::map<std::string, int> swings;
    std::string last;
    int changes = 0;
    constexpr int kSwings = 20'000;
    for (int swing = 0; swing < kSwings; ++swing) {
      for (int id = 0; id < targets; ++id) npc.Target(id, "hostile", 1);
      const std::string now = FinishAll(npc).At(2 * swing);
      changes += now != std::exchange(last, now) ? 1 : 0;
      ++swings[now];
    }
    EXPECT_LT(changes, 0.15 * kSwings);
    EXPECT_EQ(swings.size(), targets);
    for (const auto& [swing, count] : swings) EXPECT_GT(count, 0.7 * kSwings / targets) << swing;
  }
}

TEST(Defaults, NpcsThatSpawnTogetherDoNotChangeTheirMindsTogether) {
  std::map<int, int> changes;  // By half second.
  CountOfCrowd(R"(
name: idler
resources: [body]
actions: {sit: {uses: [body]}, stroll: {uses: [body]}, whistle: {uses: [body]}}
motivations: {m: {signal: score, rules: [{do: sit}, {do: stroll}, {do: whistle}]}})",
               [&](TestNpc& npc) {
                 for (int frame = 0; frame < 120; ++frame) {
                   if (absl::StrContains(npc.At(frame / 2.0), '-')) ++changes[frame];
                 }
                 return true;
               });
  int all = 0;
  for (const auto& [frame, count] : changes) all += count;
  EXPECT_GT(all, kCrowd / 4);
  for (const auto& [frame, count] : changes) EXPECT_LT(count, all / 10) << frame;
}

TEST(Defaults, AnActionWithoutARuleIsSeldomTriedBeforeARewardAndStillFound) {
  const std::string yaml = R"(
name: guard
resources: [body]
perceptions: {alarm: bool}
actions: {fight: {uses: [body]}, arrest: {uses: [body]}}
motivations: {m: {signal: score, rules: [{when: {alarm: true}, do: fight}]}})";
  const auto arrests = [](TestNpc& npc) { return npc.See("alarm", 0).At(0) == "+arrest"; };
  EXPECT_LT(CountOfCrowd(yaml, arrests), kCrowd / 20);
  EXPECT_EQ(CountOfCrowd(yaml + "\nlearning: {explore: anywhere}",
                         [](TestNpc& npc) { return npc.See("alarm", 0).At(0).empty(); }),
            0);
  const int found = CountOfCrowd(yaml, [](TestNpc& npc) {
    int score = 0;
    for (int turn = 0; turn < 3600; ++turn) {
      score += Doing(npc) == "arrest" ? 1 : 0;
      FinishAll(npc).See("alarm", 0).Score(score).At(2 * turn);
    }
    return score > 900;
  });
  EXPECT_GT(found, 0.9 * kCrowd);
}

TEST(Defaults, ASuddenNeedIsMetInTheSameFrame) {
  EXPECT_EQ(CountOfCrowd(R"(
name: peasant
resources: [body]
actions: {eat: {uses: [body]}, work: {uses: [body]}}
motivations:
  hunger: {signal: need, personality: 100, rules: [{do: eat}]}
  wealth: {signal: score, rules: [{do: work}]}
learning: {mode: frozen})",
                         [](TestNpc& npc) {
                           return npc.Signal("hunger", SignalField::kNeed, 0).At(0) == "+work" &&
                                  npc.Signal("hunger", SignalField::kNeed, 1).At(1) == "+eat -work";
                         }),
            kCrowd);
}

TEST(Defaults, ASequenceWhoseLaterStepIsBlockedLeavesRoomForLowerPriorities) {
  TestNpc npc(R"(
name: mage
resources: [body]
perceptions: {silenced: bool}
actions:
  chant: {uses: [body]}
  bolt: {uses: [body], never: [{silenced: true}]}
  cast: {steps: [chant, bolt]}
  club: {uses: [body]}
motivations: {m: {signal: score, rules: [{do: cast, priority: 2}, {do: club, priority: 1}]}})");
  std::map<std::string, int> turns;
  EXPECT_EQ(npc.See("silenced", 1).At(0), "+chant");
  EXPECT_EQ(FinishAll(npc).At(1), "+club");
  for (int time = 2; time < 200; ++time) ++turns[FinishAll(npc).At(time)];
  EXPECT_GT(turns["+club"], 180);
  for (int time = 200; time < 260; ++time) ++turns[FinishAll(npc).See("silenced", 0).At(time)];
  EXPECT_GT(turns["+bolt"], 10);
}

TEST(Defaults, AnAbsenceIsNoRespawn) {
  TestNpc npc(R"(
name: a
resources: [body]
memory: {spent: bool}
actions: {nova: {uses: [body], cooldown: 3600, sets: {spent: true}}, gloat: {uses: [body]}}
motivations:
  m: {signal: score, rules: [{do: nova, priority: 1}, {when: {spent: true}, do: gloat}]})");
  EXPECT_EQ(npc.At(0), "+nova");
  EXPECT_EQ(npc.Finished("nova").At(2), "+gloat");
  EXPECT_EQ(npc.At(303), "+gloat -gloat");
  EXPECT_EQ(npc.At(3602), "+nova -gloat");
  EXPECT_EQ(npc.At(4000), "+gloat -nova") << "what an absence stops cools down too";
  EXPECT_EQ(npc.At(5), "+nova -gloat") << "a clock that goes back is a new round";
}

TEST(Defaults, AnNpcBacksOffFromWhatKeepsBeingRefusedAndReturnsWhenItWorks) {
  const auto archetype = Parse(R"(
name: cleric
resources: [body]
actions: {buff: {uses: [body]}, heal: {uses: [body]}}
motivations: {m: {signal: score, rules: [{do: buff}, {do: heal}]}})");
  for (int seed = 0; seed < 10; ++seed) {
    TestNpc npc(Brain(archetype, seed, "npc"));
    double time = 0;
    double score = 0;
    const auto play = [&](bool refusing) {
      std::map<std::string, int> turns;
      for (int turn = 0; turn < 900; ++turn, time += 2) {
        const std::string did = Doing(npc);
        ++turns[did];
        if (did == "buff" && refusing) {
          npc.Refused("buff");
        } else if (did != "idle") {
          npc.Finished(did);
          score += did == "buff" ? 3 : 1;
        }
        npc.Score(score).At(time);
      }
      return turns;
    };
    EXPECT_GT(play(false)["buff"], 600);
    EXPECT_GT(play(true)["heal"], 300) << seed;
    std::map<std::string, int> refused = play(true);
    EXPECT_GT(refused["heal"], 700) << seed;
    EXPECT_GT(refused["buff"], 10) << seed;
    EXPECT_GT(play(false)["buff"], 450) << seed;
  }
}

TEST(Defaults, ARefusalOnOneTargetSparesTheOthersButRefusalsOnEveryNewcomerAddUp) {
  TestNpc npc(kSentry);
  int on_the_reachable = 0;
  for (int turn = 0; turn < 100; ++turn) {
    npc.Target(1, "hostile", 1).Target(2, "hostile", 1).Refused("attack", 1).Finished("attack", 2);
    on_the_reachable += npc.At(turn) == "+attack@2" ? 1 : 0;
  }
  EXPECT_GT(on_the_reachable, 88);
  int tries = 0;
  for (int turn = 100; turn < 400; ++turn) {
    tries += npc.Target(turn, "hostile", 1).Refused("attack").At(turn).starts_with('+') ? 1 : 0;
  }
  EXPECT_GT(tries, 5);
  EXPECT_LT(tries, 30);
}

TEST(Defaults, ThePaperLearnerStillCoversAndNeverBacksOff) {
  TestNpc npc(absl::StrCat(kSentry, "learning: {learner: paper}"));
  for (int turn = 0; turn < 10; ++turn) {
    EXPECT_EQ(npc.Target(1, "hostile", 0).Refused("attack").At(turn / 10.0), "+attack@1");
  }
}

}  // namespace
}  // namespace mhics::engine_test
