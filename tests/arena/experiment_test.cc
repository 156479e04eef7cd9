// Statistics, variants of an archetype, plans and their reports.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "mhics/codec/archetype_yaml.h"
#include "mhics/tests/arena/play.h"
#include "mhics/tools/arena/summary.h"
#include "mhics/tools/arena/variant_adapter.h"

namespace mhics::arena {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

SignedRankTest Ranked(const std::vector<double>& differences) { return Wilcoxon(differences); }

TEST(WilcoxonTest, MatchesThePapersFiveGames) {
  // Of the 32 ways to sign five ranks, one has no negative rank, and one more has only rank 1.
  EXPECT_THAT(Ranked({3, 1, 4, 15, 9}), FieldsAre(5, 15, 2.0 / 32, 1.0 / 32));
  EXPECT_THAT(Ranked({3, -1, 4, 15, 9}), FieldsAre(5, 13, 4.0 / 32, 2.0 / 32));
  EXPECT_THAT(Ranked({-3, -1, -4, -15, -9}), FieldsAre(5, -15, 2.0 / 32, 1.0 / 32));
  EXPECT_THAT(Ranked({1, 2, -3, 4, -5}), FieldsAre(5, -1, 1, 0.5));
}

TEST(WilcoxonTest, MatchesTheCriticalValueForTenPairs) {
  // Subsets of the ranks that sum to 0, 1, ... 8 number 1, 1, 1, 2, 2, 3, 4, 5 and 6.
  EXPECT_THAT(Ranked({1, 2, 3, 4, 5, 6, 7, -8, 9, 10}),
              FieldsAre(10, 39, 50.0 / 1024, 25.0 / 1024));
}

TEST(WilcoxonTest, SharesRanksAndLeavesZerosOut) {
  // The ranks are 1.5, 1.5, 3 and 4, and three of their 16 subsets sum to 1.5 or less.
  EXPECT_THAT(Ranked({0, 2, -2, 5, 7}), FieldsAre(4, 7, 6.0 / 16, 3.0 / 16));
  EXPECT_THAT(Ranked({0.1 + 0.2, -0.3, 5, 7}), FieldsAre(4, 7, 6.0 / 16, 3.0 / 16));
  EXPECT_THAT(Ranked({0, 0}), FieldsAre(0, 0, 1, 1));
}

TEST(SpreadTest, TakesTheMiddleOrTheMeanOfTwo) {
  EXPECT_THAT(SpreadOf({5, 1, 2}), FieldsAre(2, 1, 5));
  EXPECT_THAT(SpreadOf({5, 1, 2, 3}), FieldsAre(2.5, 1, 5));
}

std::shared_ptr<const Archetype> Original(const std::string& task) {
  return TaskArchetype(TaskNamed(task)).value();
}

std::vector<size_t> RuleCounts(const Variant& variant) {
  const std::shared_ptr<const Archetype> archetype =
      MakeVariants({Original("flags")}, variant).value().front();
  std::vector<size_t> counts;
  for (const MotivationSpec& motivation : archetype->spec().motivations)
    counts.push_back(motivation.rules.size());
  return counts;
}

TEST(VariantTest, DropsMotivationsAndRules) {
  EXPECT_THAT(RuleCounts({}), ElementsAre(10, 11, 3));
  EXPECT_THAT(RuleCounts({.motivations = 1}), ElementsAre(10));
  EXPECT_THAT(RuleCounts({.empty_rules = true}), ElementsAre(0, 0, 0));
  EXPECT_THAT(RuleCounts({.without_rules = {"go_to_own_base"}}), ElementsAre(8, 9, 3));
  EXPECT_THAT(RuleCounts({.without_rules = {"1"}}), ElementsAre(9, 10, 2));
  EXPECT_THAT(RuleCounts({.without_rules = {"go_to_own_base:1"}}), ElementsAre(9, 10, 3));
  EXPECT_THAT(RuleCounts({.without_rules = {"survival:0", "survival:2"}}), ElementsAre(10, 11, 1));
}

// Remembers what it is sent, and always starts its archetype's first action.
class Listener final : public Driver {
 public:
  explicit Listener(std::shared_ptr<const Archetype> archetype) : Driver(std::move(archetype)) {}

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    heard = observations[0];
    decisions[0] = {.actions = {{{0}, true}}};
    return absl::OkStatus();
  }

  Observation heard;
};

constexpr const char* kSmallSoldier = R"(
name: scout
resources: [legs]
perceptions:
  zone: [enemy_flag_room, enemy_base, field, own_base, own_flag_room]
  flicker: [a, b, c]
actions:
  go_to_medkit: {uses: [legs]}
motivations:
  survival: {signal: score}
)";

TEST(VariantAdapterTest, TranslatesByNameScalesSignalsAndFlickers) {
  auto owned = std::make_unique<Listener>(ParseArchetypeYaml(kSmallSoldier, "scout").value());
  const Listener& listener = *owned;
  const std::shared_ptr<const Archetype> soldier = Original("flags");
  const std::unique_ptr<Driver> driver = AdaptVariant(soldier, std::move(owned), 1, 1000).value();
  const int medkit = soldier->FindAction("go_to_medkit").value_or(-1);

  ObservationBuilder seen;
  seen.Begin(3).Perceive(0, 1).Perceive(soldier->FindPerception("zone").value_or(-1), 1);
  seen.Signal(0, SignalField::kOwn, 10).Signal(2, SignalField::kRival, 2);
  seen.Unavailable({0}).Finished({medkit});
  const std::array observations = {seen.View()};
  std::array<Decision, 1> decisions;
  double flicker = -1;
  for (int frame = 0; frame < 50; ++frame) {
    ASSERT_TRUE(driver->Decide(observations, decisions).ok());
    EXPECT_NE(std::exchange(flicker, listener.heard.perceptions.values[1]),
              listener.heard.perceptions.values[1]);
  }
  const auto copy = [](auto span) { return std::vector(span.begin(), span.end()); };
  EXPECT_THAT(copy(listener.heard.perceptions.keys), ElementsAre(0, 1));
  EXPECT_THAT(copy(listener.heard.perceptions.values), ElementsAre(3, flicker));
  EXPECT_THAT(copy(listener.heard.signals.keys), ElementsAre(SignalKey(0, SignalField::kRival)));
  EXPECT_THAT(copy(listener.heard.signals.values), ElementsAre(2000));
  EXPECT_THAT(copy(listener.heard.finished), ElementsAre(ActionRef{0}));
  EXPECT_TRUE(listener.heard.unavailable.empty());
  EXPECT_EQ(decisions[0].actions[0].ref.action, medkit);
}

TEST(VariantAdapterTest, RefusesAVariantThatTheWorldCannotHonour) {
  const std::shared_ptr<const Archetype> raid = Original("raid");
  const auto fault = [&](void (*change)(ArchetypeSpec&)) {
    ArchetypeSpec spec = raid->spec();
    change(spec);
    return std::string(CheckVariant(*raid, *Archetype::Create(spec).value()).message());
  };
  EXPECT_EQ(fault([](ArchetypeSpec& spec) { spec.actions[1].cooldown = 20; }), "");
  EXPECT_THAT(fault([](ArchetypeSpec& spec) { spec.actions[1].cooldown = 1; }),
              HasSubstr("\"fireball\" must keep"));
  EXPECT_THAT(fault([](ArchetypeSpec& spec) { spec.actions[1].uses = {0}; }),
              HasSubstr("\"fireball\" must keep"));
  EXPECT_THAT(fault([](ArchetypeSpec& spec) { spec.perceptions[0].name = "helth"; }),
              HasSubstr("did you mean \"health\""));
  EXPECT_THAT(
      fault([](ArchetypeSpec& spec) { spec.target_perceptions[0].values[0].name = "ogre"; }),
      HasSubstr("\"kind\" must keep"));
  EXPECT_THAT(fault([](ArchetypeSpec& spec) { spec.motivations[0].signal = Signal::kNeed; }),
              HasSubstr("\"glory\" must keep"));
}

TEST(VariantAdapterTest, AVariantMayAddWhatStaysInsideTheBrain) {
  const auto fault = [](const std::string& yaml) {
    const auto own =
        ParseArchetypeYaml("name: own\nmotivations: {output: {signal: score}}\n" + yaml, "own");
    return std::string(CheckVariant(*Original("boss"), *own.value()).message());
  };
  EXPECT_EQ(fault(R"(
resources: [body]
perceptions: {health: {bands: [low, high], cuts: [50]}}
memory: {tired: bool}
timers: {age: {since: reset}}
actions: {slam: {uses: [body]}, twice: {steps: [slam, slam], requires: {age: {below: 9}}}}
)"),
            "");
  EXPECT_THAT(fault("perceptions: {enraged: bool}\nactions: {slam: {}}"),
              HasSubstr("unknown perception \"enraged\""));
  EXPECT_THAT(fault("actions: {smash: {}}"), HasSubstr("unknown action \"smash\""));
}

TEST(VariantTest, FlickerLeavesMemoryTimersAndThresholdsAsTheyWere) {
  for (const std::string task : {"dungeon", "boss"}) {
    const auto play = [&](bool flicker) {
      return Play({.task = task,
                   .modes = {"frozen"},
                   .variant = {.flicker = flicker},
                   .hours = 0.5})[0][0]
          .match.whole;
    };
    EXPECT_EQ(play(true), play(false));
  }
}

TEST(VariantTest, ARuleToDropNeedFitOnlyOneArchetypeOfSeveral) {
  const Experiment experiment =
      Prepare({.task = "dungeon", .variant = {.without_rules = {"finish_off"}}}).value();
  for (size_t role = 0; role < 3; ++role) {
    EXPECT_EQ(experiment.originals[role]->spec().motivations[0].rules.size() -
                  experiment.contenders[0].archetypes[role]->spec().motivations[0].rules.size(),
              role == 2 ? 1 : 0);
  }
}

TEST(PlanTest, CrossesLearnersWithModes) {
  const Experiment experiment =
      Prepare({.learners = {"paper", "paper_repaired", "random"}, .modes = {"frozen", "tune"}})
          .value();
  ASSERT_EQ(experiment.contenders.size(), 5);
  EXPECT_EQ(experiment.contenders[0].archetypes[0]->spec().learning,
            (LearningSpec{.learner = Learner::kPaper, .mode = Mode::kFrozen}));
  EXPECT_EQ(
      experiment.contenders[3].archetypes[0]->spec().learning,
      (LearningSpec{
          .learner = Learner::kPaper, .mode = Mode::kTune, .paper = RepairedPaperSettings()}));
  EXPECT_EQ(experiment.seconds, 24 * kSecondsPerHour);
  EXPECT_EQ(experiment.opponent->name, "expert");
}

TEST(PlanTest, NamesWhatIsWrong) {
  const auto fault = [](const Plan& plan) { return std::string(Prepare(plan).status().message()); };
  EXPECT_THAT(fault({.task = "mux-6"}), HasSubstr("did you mean \"mux6\""));
  EXPECT_THAT(fault({.opponent = "expret"}), HasSubstr("did you mean \"expert\""));
  EXPECT_THAT(fault({.task = "list", .opponent = "expert"}), HasSubstr("has no opponent"));
  EXPECT_THAT(fault({.modes = {"tune", "tune"}}), HasSubstr("given twice"));
  EXPECT_THAT(fault({.archetype_file = "archetypes/tasks/raid.yaml"}),
              HasSubstr("does not fit the task flags"));
  EXPECT_THAT(fault({.task = "dungeon", .archetype_file = "archetypes/tasks/raid.yaml"}),
              HasSubstr("unknown archetype \"raid\""));
  EXPECT_THAT(fault({.variant = {.motivations = 4}}), HasSubstr("has 3"));
  EXPECT_THAT(fault({.variant = {.without_rules = {"shoot:0"}}}), HasSubstr("fits \"shoot:0\""));
  EXPECT_THAT(fault({.seeds = 0}), HasSubstr("--seeds must be from 1"));
  EXPECT_THAT(fault({.hours = 10000.001}), HasSubstr("not 10000.001"));
  EXPECT_THAT(fault({.hours = std::nan("")}), HasSubstr("--hours must be"));
  const Experiment needs = Prepare({.task = "needs", .seeds = 3, .reward_scale = 2}).value();
  EXPECT_THAT(std::string(RunExperiment(needs, 2).status().message()),
              HasSubstr("cannot be above 1"));
}

TEST(SummaryTest, ComparesContendersSeedBySeed) {
  const Experiment experiment = Prepare({.task = "list",
                                         .learners = {"random", "scripted"},
                                         .first_seed = 11,
                                         .seeds = 6,
                                         .hours = 1.5})
                                    .value();
  const Outcomes outcomes = RunExperiment(experiment, 2).value();
  const nlohmann::json json =
      nlohmann::json::parse(FormatJson(std::vector<Played>{{experiment, outcomes}}));
  EXPECT_EQ(json["comparisons"][0]["w"], 21);
  EXPECT_EQ(json["comparisons"][0]["p"], 2.0 / 64);
  EXPECT_NEAR(json["comparisons"][0]["median_difference"].get<double>(), 0.75, 0.05);
  const nlohmann::json& last = json["contenders"][1]["seeds"][5];
  EXPECT_EQ(last["seed"], 16);
  ASSERT_EQ(last["hours"].size(), 2);
  EXPECT_NEAR(last["hours"][1]["score"].get<double>(), 1, 0.05);  // A half hour counts as a rate.
}

TEST(SummaryTest, ShowsTheRulesThatWeighMost) {
  v1::MotivationReport motivation;
  for (const auto& [text, strength, use] :
       {std::tuple("idle", 9, 0), {"for", 1, 2}, {"against", -3, 1}}) {
    v1::RuleReport& rule = *motivation.add_rules();
    rule.set_text(text);
    rule.set_strength(strength);
    rule.set_use(use);
  }
  const std::vector<v1::RuleReport> leading = LeadingRules(motivation, 2);
  ASSERT_EQ(leading.size(), 2);
  EXPECT_EQ(leading[0].text(), "against");
  EXPECT_EQ(leading[1].text(), "for");

  const Experiment experiment =
      Prepare({.task = "mux6", .modes = {"frozen"}, .hours = 0.1}).value();
  const Outcomes outcomes = RunExperiment(experiment, 1).value();
  EXPECT_EQ(RulesKept(outcomes[0][0]), 2);
}

}  // namespace
}  // namespace mhics::arena
