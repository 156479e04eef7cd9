// Warnings about tiers, thresholds, sequences, memory and timers: each beside its nearest sound
// file.

#include "mhics/codec/yaml/archetype_warnings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_yaml.h"

namespace mhics {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// The actions `a` and `b` use the body. `rest` has further sections.
std::vector<std::string> WarningsFor(const std::string& a, const std::string& b,
                                     const std::string& rules, const std::string& rest = "",
                                     const std::string& more_actions = "") {
  const auto archetype = ParseArchetypeYaml(
      absl::StrCat(
          "name: ogre\nresources: [body, voice]\n",
          "perceptions: {lit: bool, hp: {bands: [low, high], cuts: [50], hysteresis: 5}}\n",
          "actions: {a: {uses: [body], ", a, "}, b: {uses: [body], ", b, "}, ", more_actions,
          "}\nmotivations: {m: {signal: score, rules: [", rules, "]}}\n", rest),
      "ogre.yaml");
  if (!archetype.ok()) return {archetype.status().ToString()};
  std::vector<std::string> messages;
  for (const ArchetypeWarning& warning : FindArchetypeWarnings(**archetype)) {
    messages.push_back(warning.message);
  }
  return messages;
}

auto WarnsOnce(const char* part) { return ElementsAre(HasSubstr(part)); }

TEST(ArchetypeWarningsTest, FindsATierThatHigherOnesCover) {
  const auto outranked = WarnsOnce(R"(rule for "b" is always outranked)");
  EXPECT_THAT(WarningsFor("", "", "{do: a, priority: 1}, {do: b}"), outranked);
  EXPECT_THAT(WarningsFor("", "", "{do: a}, {do: b, priority: -1}"), outranked);
  const std::string high = "{when: {hp: {below: 60}}, do: a, priority: 1}, ";
  EXPECT_THAT(WarningsFor("", "", high + "{when: {hp: {below: 30}}, do: b}"), outranked);
  EXPECT_THAT(WarningsFor("", "", high + "{when: {hp: low}, do: b}"), outranked);
  EXPECT_THAT(WarningsFor("", "", high + "{when: {hp: {below: 61}}, do: b}"), IsEmpty());

  const std::string both = high + "{when: {hp: {at_least: 40}}, do: a, priority: 2}, ";
  EXPECT_THAT(WarningsFor("", "", both + "{when: {hp: high}, do: b}"), outranked);
  // Until the game sends `hp`, only this rule matches.
  EXPECT_THAT(WarningsFor("", "", both + "{do: b}"), IsEmpty());
}

TEST(ArchetypeWarningsTest, ATierIsReachableIfTheHigherActionCanBeHeldBack) {
  const std::string rules = "{do: a, priority: 1}, {do: b}";
  for (const char* guard : {"cooldown: 1", "timeout: 1", "never: [{lit: true}]",
                            "requires: {lit: true}", "target: true"}) {
    EXPECT_THAT(WarningsFor(guard, "", rules), IsEmpty()) << guard;
  }
  EXPECT_THAT(WarningsFor("steps: [c]", "", rules, "", "c: {uses: [body], cooldown: 1}"),
              IsEmpty());
  EXPECT_THAT(WarningsFor("", "", "{do: c, priority: 1}, {do: b}", "", "c: {uses: [voice]}"),
              IsEmpty());
  // `d` takes the voice from `c`, which leaves the body to `b`.
  EXPECT_THAT(
      WarningsFor("", "", "{when: {lit: true}, do: d, priority: 2}, {do: c, priority: 1}, {do: b}",
                  "", "c: {uses: [body, voice]}, d: {uses: [voice]}"),
      IsEmpty());
  EXPECT_THAT(WarningsFor("", "", rules + ", {when: {lit: true}, do: b, priority: 1}"), IsEmpty());
}

TEST(ArchetypeWarningsTest, FindsThresholdsThatContradictEachOther) {
  const auto when = [](const std::string& test) {
    return WarningsFor("", "", "{when: {hp: " + test + "}, do: a}");
  };
  EXPECT_THAT(when("{at_least: 9, below: 5}"), WarnsOnce("can never match"));
  EXPECT_THAT(when("{at_least: 5, below: 9}"), IsEmpty());
  EXPECT_THAT(when("{not: high, at_least: 55}"), WarnsOnce("can never match"));
  EXPECT_THAT(when("{not: high, at_least: 54}"), IsEmpty());  // By hysteresis.
  EXPECT_THAT(WarningsFor("", "", "{when: {t: {below: 0}}, do: a}", "timers: {t: {since: reset}}"),
              WarnsOnce("can never match"));
  EXPECT_THAT(WarningsFor("never: [{hp: {below: 9}}, {hp: {at_least: 5}}]", "", ""),
              WarnsOnce("is always forbidden"));
  EXPECT_THAT(WarningsFor("never: [{hp: {below: 5}}, {hp: {at_least: 9}}]", "", ""), IsEmpty());
}

TEST(ArchetypeWarningsTest, FindsARequirementThatCannotBeMet) {
  EXPECT_THAT(WarningsFor("requires: {hp: {at_least: 9, below: 5}}", "", ""),
              WarnsOnce(R"(its "requires" cannot hold)"));
  EXPECT_THAT(WarningsFor("requires: {hp: {below: 5}}, never: [{hp: {below: 9}}]", "", ""),
              WarnsOnce(R"(its "never" holds wherever its "requires" does)"));
  const std::string dark = "{when: {lit: false}, do: a}";
  EXPECT_THAT(WarningsFor("requires: {lit: true}", "", dark),
              WarnsOnce("never started by its rules"));
  EXPECT_THAT(WarningsFor("requires: {lit: true}, explore: anywhere", "", dark), IsEmpty());
  // The first rule keeps going what the second has started.
  EXPECT_THAT(WarningsFor("requires: {lit: true}", "", dark + ", {when: {hp: low}, do: a}"),
              IsEmpty());
}

TEST(ArchetypeWarningsTest, FindsAStepThatCannotStart) {
  const auto with = [](const std::string& a, const std::string& sequence) {
    return WarningsFor(a, "", "{when: {lit: true}, do: c}", "", "c: {" + sequence + "}");
  };
  EXPECT_THAT(with("never: [{lit: true}]", "steps: [a, b]"), WarnsOnce("its first step cannot"));
  EXPECT_THAT(with("never: [{hp: low}]", "steps: [a, b], requires: {hp: low}"),
              WarnsOnce(R"(its first step, "a", cannot)"));
  // By the second step it may be dark.
  EXPECT_THAT(with("never: [{lit: true}]", "steps: [b, a]"), IsEmpty());
  EXPECT_THAT(with("never: [{}]", "steps: [b, a]"),
              ElementsAre(HasSubstr(R"("a" is always forbidden)"),
                          HasSubstr(R"("c" can never finish: its step "a")")));
}

TEST(ArchetypeWarningsTest, FindsMemoriesAndTimersThatNeverChange) {
  const std::string phases = "memory: {phase: [one, two, three]}";
  EXPECT_THAT(WarningsFor("sets: {phase: two}", "", "", phases),
              WarnsOnce(R"("phase" is never "three": no action sets it)"));
  EXPECT_THAT(
      WarningsFor("sets: {phase: three}, requires: {phase: two}", "sets: {phase: two}", "", phases),
      IsEmpty());
  EXPECT_THAT(
      WarningsFor("never: [{}]", "requires: {t: {below: 5}}", "", "timers: {t: {since: a}}"),
      ElementsAre(HasSubstr(R"("t" never starts: it needs "a", which can never finish)"),
                  HasSubstr("always forbidden")));
}

TEST(ArchetypeWarningsTest, FindsCyclesOfMemoriesAndTimers) {
  const std::string state = "memory: {angry: bool}\ntimers: {t: {since: b}}";
  const std::string rules = "{when: {angry: true}, do: b}";
  EXPECT_THAT(
      WarningsFor("sets: {angry: true}, requires: {t: {below: 5}}", "", rules, state),
      ElementsAre(R"(the memory "angry" is never "true": in a cycle, it needs "a", which waits )"
                  R"(for "t", which needs "b", which waits for "angry")",
                  HasSubstr(R"(the timer "t" never starts: in a cycle)")));
  // A timer is infinite until it starts, and discovery may start what no rule does.
  EXPECT_THAT(WarningsFor("sets: {angry: true}, requires: {t: {at_least: 5}}", "", rules, state),
              IsEmpty());
  EXPECT_THAT(WarningsFor("sets: {angry: true}, requires: {t: {below: 5}}", "explore: anywhere",
                          rules, state),
              IsEmpty());

  const auto steps = [](const std::string& order) {
    return WarningsFor("sets: {angry: true}", "never: [{angry: false}]", "{do: c}",
                       "memory: {angry: bool}", "c: {steps: " + order + "}");
  };
  EXPECT_THAT(steps("[a, b]"), IsEmpty());
  EXPECT_THAT(steps("[b, a]"), WarnsOnce(R"(it needs "a", which waits for "angry")"));
}

TEST(ArchetypeWarningsTest, ThresholdsPicksRequirementsAndStepsCountAsUses) {
  EXPECT_THAT(WarningsFor("target: true, requires: {lit: true}", "steps: [a]",
                          "{when: {hp: {below: 5}}, do: b, pick: {min: target.far, among: "
                          "{target.tame: false}}}",
                          "target_perceptions: {far: number, tame: bool}\nlearning: {mode: tune}"),
              IsEmpty());
  EXPECT_THAT(WarningsFor("target: true", "", "",
                          "target_perceptions: {far: number}\ntimers: {t: {since: a}}"),
              ElementsAre(HasSubstr(R"(the timer "t" is unused: no condition compares it)"),
                          HasSubstr(R"(the target perception "far" is unused)")));
}

TEST(ArchetypeWarningsTest, ALongChainOfMemoriesIsNoCycle) {
  constexpr int kLinks = 1000;
  std::string memory = "memory: {m0: bool";
  std::string actions;
  for (int i = kLinks; i > 0; --i) {
    absl::StrAppend(&memory, ", m", i, ": bool");
    absl::StrAppend(&actions, "c", i, ": {requires: {m", i - 1, ": true}, sets: {m", i,
                    ": true}},");
  }
  EXPECT_THAT(WarningsFor("sets: {m0: true}", "", "", memory + "}", actions), IsEmpty());
}

}  // namespace
}  // namespace mhics
