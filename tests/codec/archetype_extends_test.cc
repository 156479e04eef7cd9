// The key `extends`: what merging gives, where its faults are placed, and how a base is found.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/engine/scope.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics::extends_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

using Loaded = absl::StatusOr<std::shared_ptr<const Archetype>>;

constexpr const char* kBrute = R"(name: brute
resources: [body]
perceptions:
  hp: {bands: [low, high], cuts: [30], hysteresis: 2}
  mood: {bands: [calm, wild], cuts: [1]}
  place: [den, road]
actions:
  swing: {uses: [body], cooldown: 2, requires: {hp: high}, never: [{place: den}]}
  flee: {uses: [body]}
motivations:
  menace:
    signal: score
    personality: 2
    rules:
      - {name: coward, when: {hp: low}, do: flee}
      - {when: {place: road}, do: swing}
learning: {horizon: 9, paper: {noise: 0.5}}
)";
constexpr const char* kOgre = "name: ogre\nextends: brute\n";

Loaded Child(const std::string& text, const FileLimits& limits = {}) {
  return ParseArchetypeYaml(text, "ogre.yaml", limits,
                            [](const std::string&) { return ParseArchetypeYaml(kBrute, "base"); });
}

std::string Fault(const Loaded& loaded) { return std::string(loaded.status().message()); }

TEST(Extends, MergesMapsByNameAndAddsOrReplacesRules) {
  const Loaded ogre = Child(absl::StrCat(kOgre, R"(resources: [voice, body]
perceptions:
  night: bool
  hp: {cuts: [50]}
  mood: {type: number}
actions:
  roar: {uses: [voice]}
  swing: {commit: 1, requires: {night: true}, never: [{place: road}]}
  flee:
motivations:
  menace:
    rules:
      - {name: loud, do: roar}
      - {name: coward, when: {mood: {below: 0}}, do: flee}
  rest: {signal: need}
learning: {mode: tune, paper: {min_eval: 1}}
)"));
  ASSERT_EQ(ogre.status(), absl::OkStatus());
  ArchetypeSpec whole = ParseArchetypeYaml(R"(name: ogre
resources: [body, voice]
perceptions:
  hp: {bands: [low, high], cuts: [50], hysteresis: 2}
  mood: number
  place: [den, road]
  night: bool
actions:
  swing: {uses: [body], cooldown: 2, commit: 1, requires: {hp: high, night: true},
          never: [{place: road}]}
  flee: {uses: [body]}
  roar: {uses: [voice]}
motivations:
  menace:
    signal: score
    personality: 2
    rules:
      - {name: coward, when: {mood: {below: 0}}, do: flee}
      - {when: {place: road}, do: swing}
      - {name: loud, do: roar}
  rest: {signal: need}
learning: {mode: tune, horizon: 9, paper: {noise: 0.5, min_eval: 1}}
)",
                                           "whole")
                            .value()
                            ->spec();
  EXPECT_EQ(ParseArchetypeYaml(ArchetypeToYaml((*ogre)->spec()), "shown").value()->spec(), whole);
  whole.extends = "brute";
  whole.overrides = (*ogre)->spec().overrides;
  EXPECT_EQ((*ogre)->spec(), whole);
}

TEST(Extends, AnActionWhoseRuleIsReplacedDoesNotBecomeFree) {
  const Loaded brave = Child(absl::StrCat(
      kOgre, "motivations: {menace: {rules: [{name: coward, when: {hp: low}, do: swing}]}}"));
  EXPECT_THAT(ScopesOf(brave.value()->spec()),
              ElementsAre(Scope::kWithinRules, Scope::kWithinRules));
}

TEST(Extends, LayoutAndCommentsMakeNoNewVersion) {
  EXPECT_EQ(Child(absl::StrCat(kOgre, "actions: {flee: {commit: 1, cooldown: 3}}")).value()->spec(),
            Child("# Big.\nactions:\n  'flee':\n    cooldown: 3\n    commit: 1\n"
                  "extends: \"brute\"\nname: ogre\n")
                .value()
                ->spec());
}

TEST(Extends, RebasingGivesWhatTheFileWould) {
  const std::string text = absl::StrCat(kOgre, R"(perceptions:
  "a: \"b\"\\\t": [null, "~", 'x, y', "é\u200b", "-"]
actions:
  flee:
  "null": &slow {cooldown: "1,5", uses: }
  nap: {<<: *slow, commit: +2}
)");
  auto patched =
      ParseArchetypeYaml(absl::StrReplaceAll(kBrute, {{"cooldown: 2", "cooldown: 7"}}), "base");
  const Loaded from_file =
      ParseArchetypeYaml(text, "ogre.yaml", {}, [&](const auto&) { return patched; });
  ASSERT_EQ(from_file.status(), absl::OkStatus());
  const Loaded rebased = RebaseArchetype(*Child(text).value(), **patched);
  ASSERT_EQ(rebased.status(), absl::OkStatus());
  EXPECT_EQ((*rebased)->spec(), (*from_file)->spec());
  EXPECT_EQ((*rebased)->spec().actions.at(0).cooldown, 7);
}

TEST(Extends, RebasingRefusesOverridesThatAreNotTheChilds) {
  const auto brute = ParseArchetypeYaml(kBrute, "base").value();
  for (const char* overrides : {"", "[", "[a]", "{name: troll, extends: brute}", "{name: ogre}"}) {
    ArchetypeSpec spec = Child(kOgre).value()->spec();
    spec.overrides = overrides;
    EXPECT_EQ(RebaseArchetype(*Archetype::Create(spec).value(), *brute).status().code(),
              absl::StatusCode::kInvalidArgument)
        << overrides;
  }
}

TEST(Extends, AFaultIsPlacedInTheChildsOwnText) {
  const auto fault = [](const char* more) { return Fault(Child(absl::StrCat(kOgre, more))); };
  EXPECT_EQ(fault("motivations:\n  menace:\n    rules: [{do: swnig}]"),
            "ogre.yaml:5:18: unknown action \"swnig\"; did you mean \"swing\"?");
  EXPECT_THAT(fault("actions: [flee]"), StartsWith("ogre.yaml:3:10: expected a map"));
  EXPECT_THAT(fault("resources: [body, body]"), StartsWith("ogre.yaml:3:19: repeated resource"));
  EXPECT_THAT(
      fault("perceptions: {place: [den, cave]}"),
      StartsWith("ogre.yaml:2:10: in what it inherits from \"brute\": unknown value \"road\""));
  EXPECT_THAT(Fault(Child("extends: brute")), HasSubstr("needs the key \"name\""));
  EXPECT_THAT(Fault(Child("name: a\nextends: [b, c]")),
              StartsWith("ogre.yaml:2:10: expected a name"));
  EXPECT_EQ(Fault(Child("name: a\nextends: a")),
            "ogre.yaml:2:10: an archetype cannot extend itself");
  EXPECT_THAT(Fault(ParseArchetypeYaml(kOgre, "text")),
              StartsWith("text:2:10: the base \"brute\""));
}

TEST(Extends, AChildCannotAdjustWhatItsBaseHasRenamed) {
  const auto renamed = ParseArchetypeYaml(
      absl::StrReplaceAll(kBrute, {{"flee: {", "run: {was: flee, "}, {"do: flee", "do: run"}}),
      "base");
  const Loaded ogre = Child(absl::StrCat(kOgre, "actions: {flee: {commit: 1}}"));
  EXPECT_EQ(Fault(RebaseArchetype(*ogre.value(), *renamed.value())),
            "the base has renamed \"flee\" to \"run\"; use that name");
}

TEST(Extends, AliasesCannotOutgrowTheSizeLimit) {
  std::string text = absl::StrCat(
      kOgre, "motivations: {menace: {rules: [&r {do: flee, name: ", std::string(200, 'n'), "}");
  for (int i = 0; i < 20; ++i) text += ", *r";
  EXPECT_THAT(Fault(Child(text + "]}}", {.bytes = 1000})), HasSubstr("--max-file-size"));
}

TEST(Extends, FindsABaseByItsNameWhateverElseIsInTheFolder) {
  const test::TempDir dir;
  dir.Write("z.yml", kBrute);
  dir.Write("brute.yaml", "name: wolf");
  dir.Write("broken.yaml", "{[");
  ASSERT_EQ(mkfifo(dir.Path("pipe.yaml").c_str(), 0600), 0);
  const std::string file = dir.Write("ogre.yaml", kOgre);
  EXPECT_EQ(LoadArchetype(file).value()->spec(), Child(kOgre).value()->spec());
  EXPECT_THAT(LoadArchetypes(file).value(), SizeIs(1));

  EXPECT_THAT(Fault(LoadArchetype(dir.Write("a.yaml", "name: a\nextends: brutte"))),
              AllOf(HasSubstr("a.yaml:2:10: unknown base \"brutte\"; did you mean \"brute\"?"),
                    HasSubstr("broken.yaml")));
  EXPECT_THAT(
      Fault(LoadArchetype(dir.Write("a.yaml", "name: a\nextends: wolf"))),
      AllOf(HasSubstr("a.yaml:2:10: the base \"wolf\" has a fault"), HasSubstr("brute.yaml:1:1")));
  dir.Write("copy.yaml", kBrute);
  EXPECT_THAT(Fault(LoadArchetype(file)), AllOf(HasSubstr("copy.yaml"), HasSubstr("z.yml")));
}

TEST(Extends, AGivenBaseComesBeforeOneThatIsOnlyInTheFolder) {
  const test::TempDir dir;
  const std::string beside = dir.Write("old/brute.yaml", kBrute);
  const std::string ogre = dir.Write("old/ogre.yaml", kOgre);
  const std::string other =
      dir.Write("new/brute.yaml", absl::StrReplaceAll(kBrute, {{"horizon: 9", "horizon: 4"}}));
  const auto horizon = [](const std::vector<std::string>& paths) {
    return CheckArchetypes(paths).front().value().archetype->spec().learning.horizon;
  };
  EXPECT_EQ(horizon({ogre, other}), 4);
  EXPECT_EQ(horizon({ogre, other, beside, beside}), 9);
}

TEST(Extends, ResolvesALongChainAndReportsACycle) {
  const test::TempDir dir;
  constexpr int kLength = 200;
  for (int i = 0; i < kLength; ++i) {
    dir.Write(absl::StrCat(i, ".yaml"),
              absl::StrCat("name: n", i, "\nextends: n", i + 1, "\nresources: [r", i, "]"));
  }
  dir.Write("last.yaml", absl::StrReplaceAll(kBrute, {{"brute", absl::StrCat("n", kLength)}}));
  EXPECT_THAT(LoadArchetypes(dir.path()).value().front()->spec().resources, SizeIs(kLength + 1));

  dir.Write("last.yaml", "name: n200\nextends: n199");
  const auto results = CheckArchetypes(dir.path());
  ASSERT_THAT(results, SizeIs(kLength + 1));
  for (const auto& checked : results) {
    EXPECT_THAT(std::string(checked.status().message()),
                HasSubstr("last.yaml:2:10: these archetypes extend each other in a cycle: "
                          "\"n200\" -> \"n199\" -> \"n200\""));
  }
}

TEST(Extends, AChildHasOnlyItsOwnWarnings) {
  const test::TempDir dir;
  dir.Write("brute.yaml", absl::StrReplaceAll(kBrute, {{"place: road}, do", "place: den}, do"}}));
  dir.Write("ogre.yaml", kOgre);
  dir.Write("troll.yaml",
            "name: troll\nextends: brute\nmotivations:\n  rest:\n    signal: need\n"
            "    rules:\n      - {when: {place: den, hp: high}, do: swing}");
  const auto checked = CheckArchetypes(dir.path());
  EXPECT_THAT(checked.at(0).value().warnings, SizeIs(1));
  EXPECT_THAT(checked.at(1).value().warnings, IsEmpty());
  EXPECT_THAT(checked.at(1).value().notes, IsEmpty());
  EXPECT_THAT(checked.at(2).value().warnings, ElementsAre(HasSubstr("troll.yaml:7:9: warning")));
}

}  // namespace
}  // namespace mhics::extends_test
