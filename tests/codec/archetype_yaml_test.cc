// Reading archetype files: the vocabulary, its faults, files as people save them, and warnings.

#include "mhics/codec/archetype_yaml.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr const char* kSentry = R"(name: sentry
resources: [legs, hands]
perceptions:
  raining: bool
  place: [home, field, market]
  gold: {bands: [poor, fine, rich], cuts: [10, 100], hysteresis: 2}
target_perceptions:
  hostile: bool
actions:
  guard: {uses: [legs, hands], commit: 5}
  greet: {uses: [hands], target: true, cooldown: 30, never: [{target.hostile: true}]}
motivations:
  duty:
    signal: need
    rules:
      - {when: {place: [home, market], gold: {not: poor}}, do: guard}
      - {name: polite, do: greet, strength: 0.5}
learning: {mode: discover, horizon: 12}
)";

std::string Edited(const std::string& from, const std::string& to, std::string text = kSentry) {
  return text.replace(text.find(from), from.size(), to);
}

ArchetypeSpec SpecOf(const std::string& text) {
  const auto archetype = ParseArchetypeYaml(text, "a.yaml");
  EXPECT_TRUE(archetype.ok()) << archetype.status();
  return archetype.ok() ? (*archetype)->spec() : ArchetypeSpec();
}

std::string FaultOf(const std::string& text) {
  const absl::Status status = ParseArchetypeYaml(text, "a.yaml").status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << text.substr(0, 1000);
  return std::string(status.message());
}

// Edits kSentry, and expects a fault where `to` has a "^".
void ExpectFault(const std::string& from, const std::string& to, const std::string& message) {
  std::string text = Edited(from, to);
  const size_t at = text.find('^');
  text.erase(at, 1);
  const std::string before = "\n" + text.substr(0, at);
  const std::string place = absl::StrCat("a.yaml:", std::count(before.begin(), before.end(), '\n'),
                                         ":", before.size() - before.rfind('\n'), ": ");
  EXPECT_THAT(FaultOf(text), AllOf(StartsWith(place), HasSubstr(message))) << to;
}

TEST(ArchetypeYamlTest, ReadsEachKeyIntoItsField) {
  const std::vector<ValueSpec> truth = {{"false"}, {"true"}};
  const ArchetypeSpec expected = {
      .name = "sentry",
      .resources = {"legs", "hands"},
      .perceptions =
          {{"raining", "", PerceptionKind::kBool, truth},
           {"place", "", PerceptionKind::kValues, {{"home"}, {"field"}, {"market"}}},
           {"gold", "", PerceptionKind::kBands, {{"poor"}, {"fine"}, {"rich"}}, {10, 100}, 2}},
      .target_perceptions = {{"hostile", "", PerceptionKind::kBool, truth}},
      .actions = {{.name = "guard", .uses = {0, 1}, .commit = 5},
                  {.name = "greet",
                   .uses = {1},
                   .takes_target = true,
                   .never = {{{true, 0, {1}}}},
                   .cooldown = 30}},
      .motivations = {{.name = "duty",
                       .signal = Signal::kNeed,
                       .rules = {{.when = {{false, 1, {0, 2}}, {false, 2, {1, 2}}}, .action = 0},
                                 {.name = "polite", .action = 1, .strength = 0.5}}}},
      .learning = {.horizon = 12}};
  EXPECT_TRUE(SpecOf(kSentry) == expected) << ArchetypeToYaml(SpecOf(kSentry));
}

TEST(ArchetypeYamlTest, ReadsEveryLearningSetting) {
  const LearningSpec learning = SpecOf(Edited("{mode: discover, horizon: 12}", R"(
  {learner: paper, mode: tune, exploration: 2, horizon: 3, max_gap: 4, max_rules: 50,
   control_group: 0.25,
   paper: {learning_rate: 0.1, eval_rate: 0.2, initial_eval: 5, min_eval: 6, initial_strength: 7,
           covering_strength: -8, noise: 9, noise_hold: 11, reward: signal,
           slope_from: activation, compromise: max_plus_sum}})"))
                                    .learning;
  const PaperSettings paper = {0.1,
                               0.2,
                               5,
                               6,
                               7,
                               -8,
                               9,
                               11,
                               PaperSettings::Reward::kSignal,
                               PaperSettings::SlopeFrom::kActivation,
                               PaperSettings::Compromise::kMaxPlusSum};
  EXPECT_TRUE(learning == (LearningSpec{Learner::kPaper, Mode::kTune, 2, 3, 4, 50, 0.25,
                                        std::nullopt, std::nullopt, paper}));
}

TEST(ArchetypeYamlTest, NeedsOnlyANameAnActionAndASignal) {
  const ArchetypeSpec spec =
      SpecOf("name: a\nactions:\n  wait:\nmotivations: {m: {signal: score}}");
  EXPECT_EQ(spec.actions.at(0).name, "wait");
  EXPECT_TRUE(spec.learning == LearningSpec());
}

TEST(ArchetypeYamlTest, ATypoNeverPicksADefault) {
  ExpectFault("do: guard", "do: ^gaurd", R"(unknown action "gaurd"; did you mean "guard"?)");
  ExpectFault("commit: 5", "^comit: 5", R"(unknown key "comit"; did you mean "commit"?)");
  ExpectFault("learning:", "^lerning:", R"(did you mean "learning"?)");
  ExpectFault("mode: discover", "mode: ^frozn", R"(did you mean "frozen"?)");
  ExpectFault("horizon: 12", "paper: {^nois: 1}", R"(did you mean "noise"?)");
  ExpectFault("uses: [hands]", "uses: [^hand]", R"(did you mean "hands"?)");
  ExpectFault("{place: [", "{^palce: [", R"(did you mean "place"?)");
  ExpectFault("[home, market]", "[home, ^Market]", R"(did you mean "market"?)");
  ExpectFault("{not: poor}", "{^no: poor}", R"(did you mean "not"?)");
  ExpectFault("{target.hostile", "{^hostile", R"(did you mean "target.hostile"?)");
  ExpectFault("raining: bool", "raining: ^boool", R"("bool")");
  ExpectFault("learning:", "^inherits:", R"(unknown key "inherits". The keys here are)");
  ExpectFault("do: guard", "^then: guard", R"(did you mean "do"?)");
  ExpectFault("mode: discover", "mode: ^off", "one of discover, tune, frozen");
  ExpectFault("commit: 5", "^commit:5", "space after");
  ExpectFault("commit: 5", "^steps: []", "at least one step");
  ExpectFault("learning:", "memory: {angry: ^true}\nlearning:", R"("bool" or a list of values)");
  ExpectFault("commit: 5", "commit: 1,^5", "comma");
}

TEST(ArchetypeYamlTest, RefusesWhatIsGivenTwice) {
  ExpectFault("commit: 5", "commit: 5, ^commit: 6", R"(repeated key "commit")");
  ExpectFault("  greet:", "  ^'guard': {}\n  greet:", "first given on line 10");
  ExpectFault("[legs, hands]", "[legs, hands, ^legs]", "repeated resource");
  ExpectFault("uses: [hands]", "uses: [hands, ^hands]", "repeated resource");
  ExpectFault("field, market]", "field, market, {name: ^home}]", "repeated value");
  ExpectFault("  greet:", "  a: {was: c}\n  b: {was: ^c}\n  greet:", "two entries");
  ExpectFault("learning:", "---\n^learning:", "second YAML document");
}

TEST(ArchetypeYamlTest, RefusesValuesOfTheWrongKind) {
  ExpectFault("uses: [hands]", "uses: ^hands", "expected a list");
  ExpectFault("[{target.hostile: true}]", "^{target.hostile: true}", "expected a list");
  ExpectFault("[{target.hostile: true}]", "[^~]", "expected conditions");
  ExpectFault("target: true", "target: ^sometimes", "true or false");
  ExpectFault("commit: 5", "commit: ^5s", "not a number");
  ExpectFault("commit: 5", "commit: ^'1,500'", "ambiguous");
  ExpectFault("commit: 5", "commit: ^.nan", "not a finite number");
  ExpectFault("commit: 5", "commit: ^-1", "from 0 to 1000000");
  ExpectFault("commit: 5", "^commit: ", "found nothing");
  ExpectFault("horizon: 12", "horizon: ^0", "above 0");
  ExpectFault("horizon: 12", "max_rules: ^20.5", "whole number");
  ExpectFault("horizon: 12", "control_group: ^10", "from 0 to 1");
  ExpectFault("name: sentry", "name: ^[sentry]", "expected a name");
  ExpectFault("name: sentry", "name: ^" + std::string(257, 'x'), "limit is 256");
  ExpectFault("name: sentry", "name: ^sentry\u00a0", "invisible");
  ExpectFault("name: sentry", "name: ^sentry\u3000", "invisible");
  ExpectFault("name: sentry", "name: ^“sentry”", "curly quotes");
  ExpectFault("field, market]", "field, market, ^家，畑]", "type a plain one");
  ExpectFault("{not: poor}", "^!poor ", "as a tag");
  ExpectFault("{not: poor}", "^! poor", "as a tag");
  ExpectFault("{not: poor}", "^50", "unknown band");
}

TEST(ArchetypeYamlTest, RefusesWhatIsMissingOrContradictory) {
  ExpectFault("name: sentry\n", "^", R"(needs the key "name")");
  ExpectFault("duty:\n    signal: need", "^duty:", R"(needs the key "signal")");
  ExpectFault("{name: polite, do: greet,", "^{", R"(needs the key "do")");
  ExpectFault("[home, field, market]", "^[]", "at least one value");
  ExpectFault("raining: bool", "raining: ^{type: bool, values: [a]}", "exactly one");
  ExpectFault("raining: bool", "raining: {type: bool, ^cuts: [1]}", R"(needs "bands")");
  ExpectFault("raining: bool", "^target.raining: bool", "target_perceptions");
  ExpectFault("[10, 100]", "^[10]", "2, not 1");
  ExpectFault("[10, 100]", "[10, ^10]", "must ascend");
  ExpectFault("hostile: bool", "hostile: {bands: [a, b], cuts: [1], ^hysteresis: 1}", "hysteresis");
  ExpectFault("{place: [", "{^target.hostile: no, place: [", R"("guard" takes none)");
  ExpectFault("commit: 5", "never: [{^target.hostile: no}]", R"("guard" takes none)");
  ExpectFault("strength: 0.5", "^fallback: true", "origin: discovered");
}

TEST(ArchetypeYamlTest, ExplainsBrokenYaml) {
  ExpectFault("  raining", "^\training", "tab");
  ExpectFault("name: sentry", "^```yaml\nname: sentry", "Markdown fence");
  ExpectFault("resources: ", "resources:^\u00a0", "no-break space");
  ExpectFault("  raining", "^\u3000raining", "full-width space");
  ExpectFault("name: polite", "name: ^\"polite", "never closed");
  ExpectFault("uses: [hands]", "uses^:[hands]", "needs a space");
  ExpectFault("name: sentry", "^%TAG ! a\n---\nname: sentry", "%TAG");
  ExpectFault("learning:", "^\x04learning:", "control character");
  ExpectFault("commit: 5", "commit: ^*five", "anchor");
  ExpectFault("uses: [hands]", "uses: &loop [^*loop]", "own anchor");
  EXPECT_THAT(FaultOf(Edited("commit: 5}", "commit: 5")), HasSubstr("closing bracket"));
  EXPECT_EQ(FaultOf("# nothing yet\n"), "a.yaml:1:1: the file is empty");
  EXPECT_THAT(FaultOf("- a\n- b\n"), StartsWith("a.yaml:1:1: an archetype is a map"));
  EXPECT_THAT(FaultOf(", a"), StartsWith("a.yaml:1:1: not valid YAML"));
  EXPECT_THAT(FaultOf("{name: 村人, nmae: b}"), StartsWith("a.yaml:1:12: unknown key"));
}

TEST(ArchetypeYamlTest, TextThatYamlWouldRetypeStaysText) {
  const ArchetypeSpec spec = SpecOf(R"(name: null
perceptions:
  on: [no, off, 1, 1.0, 01, null, NULL, ~, true, 1e3, 2024-01-02]
actions:
  yes:
  null:
motivations:
  007:
    signal: need
    rules:
      - {when: {on: [null, 1.0]}, do: null}
      - when:
        do: yes
)");
  std::vector<std::string> names;
  for (const ValueSpec& value : spec.perceptions.at(0).values) names.push_back(value.name);
  EXPECT_THAT(names, ElementsAre("no", "off", "1", "1.0", "01", "null", "NULL", "~", "true", "1e3",
                                 "2024-01-02"));
  EXPECT_EQ(spec.name, "null");
  EXPECT_EQ(spec.motivations.at(0).name, "007");
  EXPECT_THAT(spec.motivations.at(0).rules.at(0).when.at(0).values, ElementsAre(3, 5));
  EXPECT_EQ(spec.motivations.at(0).rules.at(0).action, 1);
  EXPECT_THAT(FaultOf("name:\nnull: a"), HasSubstr(R"(unknown key "null")"));
}

TEST(ArchetypeYamlTest, AFileAsPeopleSaveItReadsLikeACleanOne) {
  const std::string clean = kSentry;
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) utf16 += {c, '\0'};
  for (const std::string& text :
       {"\ufeff" + clean, utf16, "---\n" + clean + "...\n", clean + "---\n",
        "# the guard's \"post [\n" + clean, absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{"\n", "\r"}}), absl::StrReplaceAll(clean, {{"\n", " \t\n\n"}}),
        absl::StrReplaceAll(clean, {{"true", "Yes"}, {"0.5", "'.50'"}, {"30", "+3e1"}}),
        absl::StrReplaceAll(clean, {{"bool", "Boolean"}, {"need", "NEED"}}),
        absl::StrReplaceAll(clean, {{"0.5", "'0,5'"}, {"30", "３０"}, {"sentry", ">\n  sentry"}}),
        Edited("raining: bool", "\"raining\": {type: !!str bool}")}) {
    EXPECT_TRUE(SpecOf(text) == SpecOf(clean)) << text;
  }
}

TEST(ArchetypeYamlTest, ReadsWhatYamlAndJsonAllow) {
  EXPECT_EQ(SpecOf(R"({"name": "\ud83d\udc3a", "actions": {"go": {}}, )"
                   R"("motivations": {"m": {"signal": "need"}}})")
                .name,
            "🐺");
  ExpectFault("name: polite", R"(name: "\ud83d\udc3a", ^nmae: b)", "unknown key");
  EXPECT_EQ(SpecOf(Edited("sentry", "'a:}'")).name, "a:}");
  EXPECT_EQ(SpecOf(Edited("polite", "safe?")).motivations.at(0).rules.at(1).name, "safe?");
  EXPECT_EQ(
      SpecOf("name: a\nactions: {go:, wait:}\n\t\n\t# why\nmotivations: {\nm: {signal: need}\n}")
          .actions.size(),
      2);
}

TEST(ArchetypeYamlTest, AccentsReadTheSameComposedOrNot) {
  const std::string composed = absl::StrReplaceAll(kSentry, {{"market", "march\u00e9"}});
  const std::string mixed = Edited("march\u00e9", "marche\u0301", composed);
  EXPECT_TRUE(SpecOf(mixed) == SpecOf(composed));
  EXPECT_TRUE(SpecOf(Edited("march\u00e9", R"("marche\u0301")", mixed)) == SpecOf(composed));
  EXPECT_THAT(FaultOf(Edited("field", "march\u00e9", mixed)), HasSubstr("repeated value"));
}

TEST(ArchetypeYamlTest, TheEngineTooRefusesANameThatIsNotUtf8) {
  using Name = std::string& (*)(ArchetypeSpec&);
  for (const Name name : std::initializer_list<Name>{
           [](ArchetypeSpec& spec) -> std::string& { return spec.name; },
           [](ArchetypeSpec& spec) -> std::string& { return spec.actions[0].was; },
           [](ArchetypeSpec& spec) -> std::string& { return spec.perceptions[1].values[0].name; },
           [](ArchetypeSpec& spec) -> std::string& { return spec.motivations[0].rules[0].name; }}) {
    ArchetypeSpec spec = SpecOf(kSentry);
    name(spec) = "caf\xe9";
    EXPECT_THAT(Archetype::Create(spec).status().ToString(), HasSubstr("not valid UTF-8"));
  }
}

TEST(ArchetypeYamlTest, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  const ArchetypeSpec spec = SpecOf(Edited("  greet:", R"(  a: &a {commit: 1, cooldown: 2}
  b: &b {<<: *a, cooldown: 3, target: true}
  c: {commit: 4, <<: [*a, *b]}
  greet:)"));
  EXPECT_TRUE(spec.actions.at(2) ==
              (ActionSpec{.name = "b", .takes_target = true, .commit = 1, .cooldown = 3}));
  EXPECT_TRUE(spec.actions.at(3) ==
              (ActionSpec{.name = "c", .takes_target = true, .commit = 4, .cooldown = 2}));
  ExpectFault("commit: 5", "^<<: 5", "takes a map");
}

TEST(ArchetypeYamlTest, RefusesInputPastItsLimits) {
  EXPECT_THAT(FaultOf(kSentry + std::string(4 << 20, '\n')), HasSubstr("larger than 4 MiB"));
  EXPECT_THAT(FaultOf("a: " + std::string(100'000, '[')), StartsWith("a.yaml:1:35: nested more"));
  std::string dashes;
  std::string aliases = "a0: &a0 [x, x]\n";
  std::string merges = "a0: &a0 {x: x}\n";
  std::string motivations = "motivations:\n";
  for (int i = 1; i <= 64; ++i) {
    dashes += "- ";
    absl::StrAppend(&aliases, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
    absl::StrAppend(&merges, "a", i, ": &a", i, " {<<: [*a", i - 1, ", *a", i - 1, "]}\n");
    absl::StrAppend(&motivations, "  m", i, ": {signal: need}\n");
  }
  EXPECT_THAT(FaultOf(dashes + "x"), HasSubstr("nested more than 32"));
  EXPECT_THAT(FaultOf(aliases), HasSubstr("more than 500000 keys and values"));
  EXPECT_THAT(FaultOf(merges), HasSubstr("more than 500000 keys and values"));
  ExpectFault("motivations:\n", "^" + motivations, "65 entries, but the limit is 64");
  EXPECT_THAT(std::string(LoadArchetype("/dev/zero").status().message()), HasSubstr("4 MiB"));
}

// Each test has a folder of its own.
class ArchetypeFilesTest : public testing::Test {
 protected:
  // Without the file's name.
  std::vector<std::string> Warnings(const std::string& text) {
    const std::string file = folder_.Write("a.yaml", text);
    const absl::StatusOr<CheckedArchetype> checked = CheckArchetypes(file).at(0);
    if (!checked.ok()) return {checked.status().ToString()};
    std::vector<std::string> warnings = checked->warnings;
    for (std::string& warning : warnings) warning.erase(0, file.size() + 1);
    return warnings;
  }

  test::TempDir folder_;
};

TEST_F(ArchetypeFilesTest, LoadsAFolderInTheOrderOfItsNames) {
  EXPECT_EQ(LoadArchetypes(folder_.path()).status().code(), absl::StatusCode::kNotFound);
  EXPECT_EQ(LoadArchetypes(folder_.Path("absent")).status().code(), absl::StatusCode::kNotFound);
  folder_.Write("b.YML", kSentry);
  folder_.Write("a.yaml", Edited("sentry", "watch"));
  folder_.Write("._a.yaml", "an editor's leavings");
  folder_.Write("notes.txt", "not an archetype");
  const auto archetypes = LoadArchetypes(folder_.path());
  ASSERT_TRUE(archetypes.ok()) << archetypes.status();
  ASSERT_EQ(archetypes->size(), 2);
  EXPECT_EQ(archetypes->front()->name(), "watch");

  folder_.Write("c.yaml", kSentry);
  EXPECT_THAT(std::string(LoadArchetypes(folder_.path()).status().message()),
              AllOf(HasSubstr("c.yaml:1:7: "), HasSubstr("b.YML")));
}

TEST_F(ArchetypeFilesTest, TheCheckCommandReportsOnEveryFileAndFailsOnlyForErrors) {
  const std::string bad = folder_.Write("a.yaml", Edited("do: guard", "do: \"\\e[2J\""));
  const std::string doubtful = folder_.Write("b.yaml", Edited("discover", "frozen"));
  const test::Outcome all = test::RunMhics({"check", folder_.path(), "archetypes/soldier.yaml"});
  EXPECT_EQ(all.exit_code, 1);
  EXPECT_THAT(all.err, StartsWith(bad + R"(:16:64: unknown action "\x1b[2J")"));
  EXPECT_THAT(all.out, AllOf(StartsWith(doubtful + ": ok: "), HasSubstr("soldier.yaml: ok: ")));

  const test::Outcome warned = test::RunMhics({"check", doubtful});
  EXPECT_EQ(warned.exit_code, 0);
  EXPECT_THAT(warned.err, StartsWith(doubtful + ":4:3: warning: "));
  EXPECT_EQ(warned.out,
            doubtful +
                ": ok: sentry has 4 perceptions, 2 actions, 1 motivation and 2 rules; 1 warning\n");

  const test::Outcome misspelt = test::RunMhics({"chekc", doubtful});
  EXPECT_EQ(misspelt.exit_code, 2);
  EXPECT_THAT(misspelt.err, HasSubstr(R"(did you mean "check"?)"));
}

TEST_F(ArchetypeFilesTest, WarnsOfRulesThatCannotTakeEffect) {
  EXPECT_THAT(Warnings(kSentry), IsEmpty());
  EXPECT_THAT(Warnings(Edited("not: poor", "not: [poor, fine, rich]")),
              ElementsAre(StartsWith(R"(16:9: warning: this rule for "guard" can never match)")));
  EXPECT_THAT(
      Warnings(Edited("0.5}", "0.5}\n      - {do: greet, origin: discovered, fallback: y}")),
      ElementsAre(AllOf(StartsWith("18:9: "), HasSubstr("it is a fallback"))));

  // No one clause forbids the rule, but together they leave it nothing.
  const std::string most = "never: [{place: home}, {gold: rich, raining: no}, {gold: fine}";
  EXPECT_THAT(Warnings(Edited("commit: 5", most + "]")), IsEmpty());
  EXPECT_THAT(Warnings(Edited("commit: 5", most + ", {place: market, raining: yes}]")),
              ElementsAre(StartsWith(R"(16:9: warning: this rule for "guard" is always forbid)")));
  EXPECT_THAT(Warnings(Edited("  greet:", "  a: {never: [{raining: y}, {raining: n}]}\n  greet:")),
              ElementsAre(StartsWith(R"(11:3: warning: the action "a" is always forbidden)")));
}

TEST_F(ArchetypeFilesTest, WarnsOfWhatNoRuleCanEverUse) {
  const std::string spare_action = Edited("  greet:", "  nap:\n  greet:");
  EXPECT_THAT(Warnings(spare_action), IsEmpty());
  EXPECT_THAT(Warnings(Edited("discover", "tune", spare_action)),
              ElementsAre(StartsWith(R"(4:3: warning: the perception "raining" is unused)"),
                          StartsWith(R"(11:3: warning: the action "nap" is unused)")));
  EXPECT_THAT(Warnings(Edited("target: true, cooldown: 30, never: [{target.hostile: true}]", "")),
              ElementsAre(AllOf(StartsWith("8:3: "), HasSubstr("no action takes a target"))));
}

TEST_F(ArchetypeFilesTest, NotesThePerceptionsThatOnlyDiscoveryCanUse) {
  const std::string file =
      folder_.Write("a.yaml", Edited("  hostile:", "  tall: bool\n  hostile:"));
  const test::Outcome noted = test::RunMhics({"check", file});
  EXPECT_EQ(noted.exit_code, 0);
  EXPECT_EQ(noted.err, file +
                           R"(:4:3: note: perceptions unused until a brain discovers a rule )"
                           R"(for them: "raining", "target.tall")" +
                           "\n");
  EXPECT_EQ(test::RunMhics({"check", "archetypes/villager.yaml"}).err, "");
}

TEST_F(ArchetypeFilesTest, TheShippedArchetypesAndTheManualsExampleAreClean) {
  const std::vector<std::string> folders = {"archetypes", "archetypes/tasks", "archetypes/zone"};
  for (const absl::StatusOr<CheckedArchetype>& checked : CheckArchetypes(folders)) {
    ASSERT_TRUE(checked.ok()) << checked.status();
    EXPECT_THAT(checked->warnings, IsEmpty());
  }
  const std::string manual = test::ReadFile("docs/archetypes.md");
  std::string example = manual.substr(manual.find("```yaml\n") + 8);
  example.erase(example.find("```"));
  EXPECT_THAT(Warnings(example), IsEmpty());
  const std::string typo = FaultOf(Edited("do: patrol", "do: partol", example));
  EXPECT_THAT(manual, HasSubstr(Edited("a.yaml", "guard.yaml", typo)));
  const ArchetypeSpec spec = SpecOf(example);
  EXPECT_EQ(spec.perceptions.at(1).values.at(2).was, "dormitory");
  EXPECT_EQ(spec.target_perceptions.at(1).was, "friendly");
  EXPECT_EQ(spec.actions.at(1).was, "sleep");
}

}  // namespace
}  // namespace mhics
