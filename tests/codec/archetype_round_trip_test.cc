// An archetype written as YAML or protobuf reads back equal.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"

namespace mhics {
namespace {

struct SpecSizes {
  int resources = 0;
  int perceptions = 0;
  int actions = 0;
  int motivations = 0;
};

// Makes valid specs that use every field, with names that YAML would mangle if written bare.
class SpecMaker {
 public:
  explicit SpecMaker(uint64_t seed) : random_(seed) {}

  ArchetypeSpec Make(SpecSizes sizes) {
    spec_ = {.name = Names(1).front(), .resources = Names(sizes.resources)};
    spec_.perceptions = Named<PerceptionSpec>(sizes.perceptions);
    spec_.target_perceptions = Named<PerceptionSpec>(Below(4));
    spec_.actions = Named<ActionSpec>(sizes.actions);
    spec_.motivations = Named<MotivationSpec>(sizes.motivations);
    for (PerceptionSpec& own : spec_.perceptions) Fill(own, Number());
    for (PerceptionSpec& of_target : spec_.target_perceptions) Fill(of_target, 0);
    for (ActionSpec& action : spec_.actions) Fill(action);
    for (MotivationSpec& motivation : spec_.motivations) Fill(motivation);
    spec_.learning = {Pick<Learner>(2),
                      Pick<Mode>(3),
                      Number(),
                      1 + Number(),
                      1 + Number(),
                      10 + Below(500),
                      Below(11) / 10.0,
                      std::nullopt,
                      Below(2) == 0 ? std::optional(Below(11) / 10.0) : std::nullopt,
                      {Number() / 1000, Number() / 1000, Number(), Number(), -Number(), -Number(),
                       Number(), Number(), Pick<PaperSettings::Reward>(2),
                       Pick<PaperSettings::SlopeFrom>(2), Pick<PaperSettings::Compromise>(2)}};
    if (Below(2) == 0) spec_.difficulty_target = (1 + Below(9)) / 10.0;
    return spec_;
  }

 private:
  int Below(size_t count) { return static_cast<int>(random_() % count); }

  template <typename Enum>
  Enum Pick(size_t count) {
    return static_cast<Enum>(Below(count));
  }

  double Number() {
    const double number = std::uniform_real_distribution<double>(0, 1000)(random_);
    return std::vector{0.0, 1.0, number, number * 1e-30}[Below(4)];
  }

  std::vector<std::string> Names(int count) {
    std::vector<std::string> names = {"no",
                                      "null",
                                      "~",
                                      "1.0",
                                      "<<",
                                      "not",
                                      "a: b",
                                      "#x",
                                      "[",
                                      "}",
                                      "it's",
                                      "\"",
                                      "\\",
                                      " pad ",
                                      "a,b",
                                      "*x",
                                      "&x",
                                      "!x",
                                      "-",
                                      "---",
                                      "?",
                                      "é村🙂",
                                      "a\nb",
                                      "\x1b[0m",
                                      "\u00a0",
                                      "\u0085",
                                      "\ufeff",
                                      "%",
                                      "|",
                                      "bool",
                                      std::string(256, '\t')};
    while (std::ssize(names) < count) names.push_back("name_" + std::to_string(names.size()));
    std::shuffle(names.begin(), names.end(), random_);
    names.resize(count);
    return names;
  }

  template <typename Entry>
  std::vector<Entry> Named(int count) {
    const std::vector<std::string> names = Names(count);
    const std::vector<std::string> earlier = Names(count);
    std::vector<Entry> entries(count);
    for (int i = 0; i < count; ++i) {
      entries[i].name = names[i];
      if (Below(3) == 0) entries[i].was = earlier[i];
    }
    return entries;
  }

  std::vector<int> Subset(size_t count) {
    std::vector<int> subset;
    for (size_t i = 0; i < count; ++i) {
      if (Below(std::max<size_t>(2, count / 3)) == 0) subset.push_back(static_cast<int>(i));
    }
    return subset;
  }

  Conditions When(const ActionSpec& action) {
    Conditions conditions;
    for (const bool on_target : {false, true}) {
      if (on_target && !action.takes_target) continue;
      const auto& perceptions = on_target ? spec_.target_perceptions : spec_.perceptions;
      for (const int i : Subset(perceptions.size())) {
        conditions.push_back({on_target, i, Subset(perceptions[i].values.size())});
      }
    }
    return conditions;
  }

  void Fill(PerceptionSpec& perception, double hysteresis) {
    perception.kind = Pick<PerceptionKind>(3);
    perception.values =
        Named<ValueSpec>(perception.kind == PerceptionKind::kBool ? 2 : 1 + Below(5));
    if (perception.kind != PerceptionKind::kBands) return;
    perception.hysteresis = hysteresis;
    double cut = -Number();
    while (perception.cuts.size() + 1 < perception.values.size()) {
      perception.cuts.push_back(cut);
      cut += 1 + Number();
    }
  }

  void Fill(ActionSpec& action) {
    action.uses = Subset(spec_.resources.size());
    action.takes_target = Below(2) == 0;
    action.commit = Number();
    action.cooldown = Number();
    for (int i = Below(3); i > 0; --i) action.never.push_back(When(action));
  }

  void Fill(MotivationSpec& motivation) {
    motivation.signal = Pick<Signal>(2);
    motivation.personality = Number();
    motivation.rules.resize(Below(8));
    for (RuleSpec& rule : motivation.rules) {
      if (Below(2) == 0) rule.name = Names(1).front();
      rule.action = Below(spec_.actions.size());
      rule.when = When(spec_.actions[rule.action]);
      if (Below(2) == 0) rule.strength = -Number();
      rule.origin = Pick<Origin>(2);
      rule.fallback = rule.origin == Origin::kDiscovered && Below(2) == 0;
    }
  }

  std::mt19937_64 random_;
  ArchetypeSpec spec_;
};

void ExpectRoundTrips(const ArchetypeSpec& spec) {
  const auto original = Archetype::Create(spec);
  ASSERT_TRUE(original.ok()) << original.status();

  const std::string yaml = ArchetypeToYaml((*original)->spec());
  const auto from_yaml = ParseArchetypeYaml(yaml, "written");
  ASSERT_TRUE(from_yaml.ok()) << from_yaml.status() << "\n" << yaml;
  EXPECT_TRUE((*from_yaml)->spec() == (*original)->spec()) << yaml;

  v1::Archetype proto;
  ASSERT_TRUE(proto.ParseFromString(ArchetypeToProto(**original).SerializeAsString()));
  const auto from_proto = ArchetypeFromProto(proto);
  ASSERT_TRUE(from_proto.ok()) << from_proto.status();
  EXPECT_TRUE((*from_proto)->spec() == (*original)->spec()) << yaml;
}

TEST(ArchetypeRoundTripTest, RandomArchetypes) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    ExpectRoundTrips(SpecMaker(seed).Make({seed % 4, seed % 7, 1 + seed % 5, 1 + seed % 3}));
  }
}

TEST(ArchetypeRoundTripTest, AnArchetypeTheSizeOfARealGames) {
  ExpectRoundTrips(
      SpecMaker(1).Make({.resources = 32, .perceptions = 256, .actions = 256, .motivations = 16}));
}

constexpr const char* kWrittenByHand = R"(name: cook

resources: [hands]

perceptions:
  oven: [cold, warm, hot]

actions:
  bake: {uses: [hands], commit: 0.1}

motivations:
  pride:
    signal: need
    rules:
      - {when: {oven: {not: cold}}, do: bake, strength: -2, origin: discovered}

learning:
  mode: frozen
  paper:
    reward: signal
)";

TEST(ArchetypeRoundTripTest, WritesYamlAsADesignerWould) {
  EXPECT_EQ(ArchetypeToYaml(ParseArchetypeYaml(kWrittenByHand, "cook").value()->spec()),
            kWrittenByHand);
}

TEST(ArchetypeProtoTest, EnumsKeepTheirMeaning) {
  const v1::Archetype proto = ArchetypeToProto(*ParseArchetypeYaml(kWrittenByHand, "cook").value());
  EXPECT_EQ(proto.perceptions(0).kind(), v1::PerceptionSpec::KIND_VALUES);
  EXPECT_EQ(proto.motivations(0).signal(), v1::MotivationSpec::SIGNAL_NEED);
  EXPECT_EQ(proto.motivations(0).rules(0).origin(), v1::RuleSpec::ORIGIN_DISCOVERED);
  EXPECT_EQ(proto.learning().learner(), v1::LearningSpec::LEARNER_ACTOR_CRITIC);
  EXPECT_EQ(proto.learning().mode(), v1::LearningSpec::MODE_FROZEN);
  EXPECT_EQ(proto.learning().paper().reward(), v1::PaperSettings::REWARD_SIGNAL);
  EXPECT_EQ(proto.learning().paper().slope_from(), v1::PaperSettings::SLOPE_FROM_EVALUATION);
  EXPECT_EQ(proto.learning().paper().compromise(), v1::PaperSettings::COMPROMISE_MAX);
}

TEST(ArchetypeProtoTest, UnsetFieldsTakeDefaultsAndUnreadableOnesAreRefused) {
  v1::Archetype proto;
  proto.set_name("bare");
  proto.add_actions()->set_name("wait");
  proto.add_motivations()->set_name("calm");
  EXPECT_THAT(ArchetypeFromProto(proto).status().ToString(), testing::HasSubstr("signal"));

  proto.mutable_motivations(0)->set_signal(v1::MotivationSpec::SIGNAL_SCORE);
  const ArchetypeSpec spec = ArchetypeFromProto(proto).value()->spec();
  EXPECT_EQ(spec.motivations[0].personality, 1);
  EXPECT_TRUE(spec.learning == LearningSpec());

  proto.mutable_learning()->set_mode(static_cast<v1::LearningSpec::Mode>(9));
  EXPECT_THAT(ArchetypeFromProto(proto).status().ToString(), testing::HasSubstr("mode is 9"));
  proto.set_format_version(2);
  EXPECT_THAT(ArchetypeFromProto(proto).status().ToString(), testing::HasSubstr("newer mhics"));
}

}  // namespace
}  // namespace mhics
