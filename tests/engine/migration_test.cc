#include "mhics/engine/migration.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kFisher = R"(
name: fisher
resources: [hands, voice]
perceptions:
  rain: bool
  spot: [lake, river, sea]
target_perceptions: {rich: bool}
actions:
  net: {uses: [hands]}
  rod: {uses: [hands], commit: 1}
  sell: {uses: [voice], target: true, cooldown: 2}
motivations:
  catch: {signal: score, rules: [{do: net}, {name: angle, when: {spot: {not: sea}}, do: rod}]}
  trade: {signal: score, rules: [{do: sell}]}
)";

// The same fisher, with everything renamed and reordered.
constexpr const char* kAngler = R"(
name: fisher
resources: [mouth, arms]
perceptions:
  water: {values: [{name: ocean, was: sea}, lake, river], was: spot}
  rain: bool
target_perceptions: {wealthy: {type: bool, was: rich}}
actions:
  sell: {uses: [mouth], target: true, cooldown: 2}
  pole: {uses: [arms], commit: 1, was: rod}
  net: {uses: [arms]}
motivations:
  trade: {signal: score, rules: [{do: sell}]}
  haul:
    was: catch
    signal: score
    rules: [{name: angle, when: {water: {not: ocean}}, do: pole}, {do: net}]
)";

std::string Edited(const std::string& yaml, const char* from, const char* to) {
  std::string edited = absl::StrReplaceAll(yaml, {{from, to}});
  EXPECT_NE(edited, yaml);
  return edited;
}

// The rod pays on the river and the net elsewhere; only the rich buy.
class Shore {
 public:
  // Returns the reply in kFisher's names, sorted.
  std::vector<std::string> Step(TestNpc& npc) {
    const bool renamed = npc.brain().archetype()->FindAction("pole").has_value();
    if (time_ % 3 == 0) {
      spot_ = static_cast<int>(random_() % 3);
      npc.Finished("net").Finished(renamed ? "pole" : "rod").Finished("sell");
    }
    npc.See("rain", time_ / 50 % 2)
        .See(renamed ? "water" : "spot", renamed ? (spot_ + 1) % 3 : spot_);
    npc.Target(1, renamed ? "wealthy" : "rich", 0).Target(2, renamed ? "wealthy" : "rich", 1);
    npc.Signal(renamed ? "haul" : "catch", SignalField::kOwn, fish_);
    npc.Signal("trade", SignalField::kOwn, coins_);
    const std::string reply = absl::StrReplaceAll(npc.At(time_++), {{"pole", "rod"}});
    std::vector<std::string> words = absl::StrSplit(reply, ' ');
    std::sort(words.begin(), words.end());
    for (const std::string& word : words) {
      fish_ += word == (spot_ == 1 ? "rod" : "net") ? 1 : 0;
      coins_ += word == "+sell@2" ? 1 : 0;
    }
    return words;
  }

  void Run(TestNpc& npc, int steps) {
    for (int step = 0; step < steps; ++step) Step(npc);
  }

 private:
  std::mt19937 random_{4};
  int time_ = 0;
  int spot_ = 0;
  double fish_ = 0;
  double coins_ = 0;
};

std::vector<std::string> Lines(const Brain& brain, int motivation) {
  std::vector<std::string> lines;
  for (const LearnedRule& learned : brain.Rules(motivation)) {
    lines.push_back(brain.archetype()->Describe(learned.rule));
  }
  return lines;
}

class Migrating : public ::testing::Test {
 protected:
  Migrating() { shore_.Run(trained_, 4000); }

  Migration To(const std::string& yaml) { return {trained_.brain().archetype(), Parse(yaml)}; }

  TestNpc trained_{kFisher};
  Shore shore_;
};

TEST(Migration, RenamingAndReorderingChangeNoReply) {
  for (const Learner learner : AllLearners()) {
    const std::string learning = "learning: {learner: " + NameOf(learner) + "}";
    TestNpc before(std::string(kFisher) + learning);
    Shore shore;
    shore.Run(before, 1001);
    const Migration migration(before.brain().archetype(), Parse(std::string(kAngler) + learning));
    EXPECT_THAT(migration.losses(), IsEmpty());
    MigrationCounts counts;
    TestNpc after(migration.Apply(before.brain(), &counts));
    EXPECT_EQ(counts.rules_kept, before.brain().rule_count(0) + before.brain().rule_count(1));
    EXPECT_EQ(counts.rules_added + counts.rules_dropped, 0);

    EXPECT_EQ(after.Strength(0, 1), before.Strength(0, 0));
    Shore same_shore = shore;
    for (int step = 0; step < 300; ++step) {
      ASSERT_EQ(same_shore.Step(after), shore.Step(before)) << learning << ", step " << step;
    }
    // A log rounds shares in the order of the actions.
    EXPECT_NEAR(after.Strength(0, 1), before.Strength(0, 0), 0.05);
  }
}

TEST_F(Migrating, ManyPatchesInOneStepGiveTheRulesThatTheyGiveOneByOne) {
  const std::string dry = Edited(kAngler, "  rain: bool\n", "");
  const std::string baited = Edited(kAngler, "  net: {", "  bait: {uses: [arms]}\n  net: {");
  const std::string brief = Edited(kFisher, "commit: 1", "commit: 0.5");
  for (const std::vector<std::string>& patches : std::vector<std::vector<std::string>>{
           {brief, kAngler, baited}, {kAngler, dry, kAngler}, {brief, baited, dry}}) {
    Brain stepwise = trained_.brain();
    Migration all(stepwise.archetype(), stepwise.archetype());
    for (const std::string& patch : patches) {
      const Migration step(stepwise.archetype(), Parse(patch));
      stepwise = step.Apply(stepwise);
      all.Extend(step);
    }
    const Brain at_once = all.Apply(trained_.brain());
    for (const int motivation : {0, 1}) {
      ASSERT_EQ(Lines(at_once, motivation), Lines(stepwise, motivation));
      for (int rule = 0; rule < at_once.rule_count(motivation); ++rule) {
        EXPECT_EQ(at_once.Rules(motivation)[rule].rule, stepwise.Rules(motivation)[rule].rule);
      }
    }
  }
}

TEST_F(Migrating, PerceptionsThatAreAppendedAndRemovedAgainLeaveTheEvidenceAsItWas) {
  const Migration there =
      To(Edited(Edited(kFisher, "sea]\n", "sea]\n  tide: [low, high, turning]\n"), "rich: bool}",
                "rich: bool, old: bool}"));
  const Brain wider = DecodeBrain(EncodeBrain(there.Apply(trained_.brain())), there.to()).value();
  const Brain back = Migration(there.to(), there.from()).Apply(wider);
  const auto& logs = trained_.brain().state().knowledge().logs;
  EXPECT_GT(logs.front().size(), 50);
  EXPECT_TRUE(back.state().knowledge().logs == logs);
}

TEST_F(Migrating, AnActionThatGainsATargetLeavesABrainThatCanBeStored) {
  const Migration aimed = To(Edited(kFisher, "net: {", "net: {target: true, "));
  const Brain brain = aimed.Apply(trained_.brain());
  const Brain loaded = DecodeBrain(EncodeBrain(brain), aimed.to()).value();
  EXPECT_EQ(loaded.state().knowledge().logs.front().size(),
            trained_.brain().state().knowledge().logs.front().size());
}

TEST_F(Migrating, AnUnchangedArchetypeKeepsEveryByte) {
  EXPECT_EQ(EncodeBrain(To(kFisher).Apply(trained_.brain())), EncodeBrain(trained_.brain()));
}

TEST_F(Migrating, TakingARenameBackKeepsEveryRule) {
  const Migration there = To(kAngler);
  const Migration back(there.to(), there.from());
  EXPECT_THAT(back.losses(), IsEmpty());
  EXPECT_THAT(back.DroppedRules(), IsEmpty());
  EXPECT_EQ(back.Apply(there.Apply(trained_.brain())).Rules(0), trained_.brain().Rules(0));
}

TEST_F(Migrating, NamesThatWereSwappedGoBackTheWayTheyCame) {
  const Migration there =
      To(Edited(kFisher, "[lake, river,", "[{name: river, was: lake}, {name: lake, was: river},"));
  const Migration back(there.to(), there.from(), there.names());
  EXPECT_EQ(back.Apply(there.Apply(trained_.brain())).Rules(0), trained_.brain().Rules(0));
}

TEST_F(Migrating, ADiscoveredRuleThatIsCopiedIntoTheFileVotesOnce) {
  std::vector<LearnedRule> learned = trained_.brain().Rules(0);
  ASSERT_EQ(learned.back().rule.origin, Origin::kDiscovered);
  ArchetypeSpec spec = trained_.brain().archetype()->spec();
  spec.motivations[0].rules.push_back(learned.back().rule);
  const Migration migration(trained_.brain().archetype(), Archetype::Create(spec).value());
  learned.back().authored = learned.back().rule.strength.value();
  EXPECT_EQ(migration.Apply(trained_.brain()).Rules(0), learned);
}

TEST_F(Migrating, AddingAPerceptionAndAValueKeepsEveryRule) {
  const Migration migration = To(Edited(
      Edited(kFisher, "  rain: bool", "  moon: bool\n  rain: bool"), "[lake,", "[pond, lake,"));
  EXPECT_THAT(migration.losses(), IsEmpty());
  const TestNpc after(migration.Apply(trained_.brain()));
  for (int rule = 0; rule < trained_.brain().rule_count(0); ++rule) {
    EXPECT_EQ(after.Strength(rule), trained_.Strength(rule));
  }
}

TEST_F(Migrating, RemovingAPerceptionDropsItsRulesRatherThanWideningThem) {
  const std::vector<std::string> before = Lines(trained_.brain(), 1);
  const auto reads_rich = [](const std::string& line) { return line.find("rich") != line.npos; };
  const auto dependent = std::count_if(before.begin(), before.end(), reads_rich);
  ASSERT_GT(dependent, 0);

  const Migration migration = To(Edited(kFisher, "{rich: bool}", "{}"));
  EXPECT_THAT(migration.losses(), ElementsAre("target perception 'rich' is removed"));
  MigrationCounts counts;
  const Brain after = migration.Apply(trained_.brain(), &counts);
  EXPECT_EQ(after.rule_count(1), std::ssize(before) - dependent);
  EXPECT_GE(counts.learned_rules_dropped, dependent);
  EXPECT_TRUE(DecodeBrain(EncodeBrain(after), after.archetype()).ok());
}

TEST_F(Migrating, ANewActionGetsTried) {
  TestNpc after(To(Edited(Edited(kFisher, "voice]\np", "voice, legs]\np"),
                          "actions:", "actions:\n  dance: {uses: [legs]}"))
                    .Apply(trained_.brain()));
  std::vector<std::string> words;
  for (int step = 0; step < 100; ++step) {
    for (const std::string& word : shore_.Step(after)) words.push_back(word);
  }
  EXPECT_THAT(words, Contains("+dance"));
}

TEST_F(Migrating, AnEditedRuleThatKeepsItsNameKeepsWhatItLearned) {
  const TestNpc after(
      To(Edited(kFisher, "{spot: {not: sea}}, do: rod", "{rain: true}, do: rod, strength: 2"))
          .Apply(trained_.brain()));
  const double learned = trained_.Strength(1) - TestNpc(kFisher).Strength(1);
  EXPECT_NEAR(after.Strength(1), learned + 2, 1e-5);
}

TEST_F(Migrating, NamesEveryKindOfLoss) {
  EXPECT_THAT(To(std::string(kFisher) + "learning: {learner: paper}").losses(),
              ElementsAre(HasSubstr("learner")));
  EXPECT_THAT(To(Edited(kFisher, "lake, ", "")).losses(),
              ElementsAre("value 'lake' of perception 'spot' is removed"));
  EXPECT_THAT(To(Edited(kFisher, "net", "spear")).losses(), ElementsAre("action 'net' is removed"));
  EXPECT_THAT(To(Edited(kFisher, "trade: {signal: score", "trade: {signal: need")).losses(),
              ElementsAre("motivation 'trade' changes its kind of signal"));
  EXPECT_THAT(To(Edited(kFisher, "target: true, ", "")).losses(),
              ElementsAre("action 'sell' changes whether it takes a target"));
}

TEST(Migration, ANewNeverStopsARunningActionInTheNextFrame) {
  TestNpc before(std::string(kFisher) + "learning: {mode: frozen}");
  ASSERT_EQ(before.See("rain", 1).See("spot", 2).At(0), "+net");
  const auto strict =
      Parse(Edited(std::string(kFisher) + "learning: {mode: frozen}", "net: {uses: [hands]",
                   "net: {uses: [hands], never: [{rain: true}]"));
  TestNpc after(Migration(before.brain().archetype(), strict).Apply(before.brain()));
  EXPECT_EQ(after.At(0.1), "-net");
}

TEST(Migration, AWasThatIsLeftInTheFileRenamesOnlyOnce) {
  const std::string yaml = Edited(kAngler, "actions:", "actions:\n  rod: {uses: [arms]}");
  const Migration migration(Parse(yaml), Parse(yaml));
  EXPECT_THAT(migration.names().actions, ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(Migration(Parse(kFisher), Parse(yaml)).names().actions, Not(Contains(0)));
}

}  // namespace
}  // namespace mhics::engine_test
