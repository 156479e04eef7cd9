// ArchetypeToYaml: one line for each perception, action and rule, so that two files diff well.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/text.h"
#include "mhics/codec/yaml/archetype_words.h"

namespace mhics {
namespace {

using Items = std::vector<std::string>;

// Bare only where every YAML tool reads the same text. Quoted's escapes are all valid in YAML.
std::string Name(const std::string& name) {
  const auto starts_word = [](char c) {
    return absl::ascii_isalpha(c) || c == '_' || !absl::ascii_isascii(c);
  };
  const auto continues_word = [&](char c) {
    return starts_word(c) || absl::ascii_isdigit(c) || c == '.' || c == '-';
  };
  const bool bare = !name.empty() && starts_word(name.front()) &&
                    std::all_of(name.begin(), name.end(), continues_word) &&
                    internal::UnquotedNameFault(name) == nullptr && !ParseBool(name) &&
                    absl::AsciiStrToLower(name) != "null";
  return bare ? name : Quoted(name);
}

std::string List(const Items& items) { return "[" + absl::StrJoin(items, ", ") + "]"; }
std::string Map(const Items& entries) { return "{" + absl::StrJoin(entries, ", ") + "}"; }

std::string Entry(std::string_view key, std::string_view value) {
  return std::string(key) + ": " + std::string(value);
}

// Nothing if there are no lines.
std::string Block(std::string_view key, const Items& lines, const std::string& indent = "") {
  if (lines.empty()) return "";
  const std::string next_line = "\n  " + indent;
  return absl::StrCat(std::string(key), ":", next_line, absl::StrJoin(lines, next_line));
}

void AddName(std::string_view key, const std::string& name, Items& entries) {
  if (!name.empty()) entries.push_back(Entry(key, Name(name)));
}

// The first value of each enum is its default.
template <typename Enum>
void AddChoice(std::string_view key, std::span<const std::string_view> words, Enum value,
               Items& entries) {
  if (value != Enum{}) entries.push_back(Entry(key, words[static_cast<size_t>(value)]));
}

void AddExplore(std::optional<Explore> explore, Items& entries) {
  if (explore)
    entries.push_back(Entry("explore", internal::kExploreWords[static_cast<size_t>(*explore)]));
}

template <typename Spec, typename Settings>
void AddNumbers(const Settings& settings, const Spec& spec, Items& entries) {
  const Spec defaults;
  for (const internal::NumberSetting<Spec>& setting : settings) {
    const double value = spec.*setting.field;
    if (value != defaults.*setting.field)
      entries.push_back(Entry(setting.key, FormatNumber(value)));
  }
}

std::string PerceptionText(const ArchetypeSpec& spec, const PerceptionSpec& perception) {
  Items values;
  for (const ValueSpec& value : perception.values) {
    values.push_back(value.was.empty()
                         ? Name(value.name)
                         : Map({Entry("name", Name(value.name)), Entry("was", Name(value.was))}));
  }
  Items entries;
  if (perception.kind == PerceptionKind::kTimer) {
    const std::optional<int> action = perception.action;
    entries = {Entry(
        "since", action ? Name(spec.actions[*action].name) : std::string(internal::kResetWord))};
  } else if (perception.kind == PerceptionKind::kBands) {
    Items cuts(perception.cuts.size());
    std::transform(perception.cuts.begin(), perception.cuts.end(), cuts.begin(), FormatNumber);
    entries = {Entry("bands", List(values)), Entry("cuts", List(cuts))};
    if (perception.hysteresis != 0) {
      entries.push_back(Entry("hysteresis", FormatNumber(perception.hysteresis)));
    }
  } else {
    const bool listed = perception.kind == PerceptionKind::kValues;
    std::string short_form = listed ? List(values) : perception.is_number() ? "number" : "bool";
    if (perception.was.empty()) return short_form;
    entries = {Entry(listed ? "values" : "type", short_form)};
  }
  AddName("was", perception.was, entries);
  return Map(entries);
}

bool IsTimer(const PerceptionSpec& perception) { return perception.kind == PerceptionKind::kTimer; }

template <typename Wanted>
Items PerceptionLines(const ArchetypeSpec& spec, const std::vector<PerceptionSpec>& perceptions,
                      Wanted wanted) {
  Items lines;
  for (const PerceptionSpec& perception : perceptions) {
    if (!std::invoke(wanted, perception)) continue;
    lines.push_back(Entry(Name(perception.name), PerceptionText(spec, perception)));
  }
  return lines;
}

const PerceptionSpec& SubjectOf(const ArchetypeSpec& spec, const Condition& condition) {
  return (condition.on_target ? spec.target_perceptions : spec.perceptions)[condition.perception];
}

std::string KeyText(const PerceptionSpec& perception, bool on_target) {
  std::string key = Name(perception.name);
  if (on_target) key.insert(key.starts_with('"') ? 1 : 0, internal::kTargetPrefix);
  return key;
}

std::string ValueText(const PerceptionSpec& perception, int value) {
  if (perception.kind == PerceptionKind::kBool) return value == 0 ? "false" : "true";
  return Name(perception.values[value].name);
}

// All that some conditions say about one declared perception.
struct Test {
  const std::vector<int>* values = nullptr;
  std::optional<double> at_least;
  std::optional<double> below;
};

// It names the values that satisfy the test or, where that is shorter, the ones that do not.
std::string TestText(const PerceptionSpec& perception, const Test& test) {
  Items entries;
  if (test.values != nullptr) {
    const bool is_bool = perception.kind == PerceptionKind::kBool;
    Items in;
    Items out;
    for (int value = 0; value < (is_bool ? 2 : std::ssize(perception.values)); ++value) {
      (std::ranges::count(*test.values, value) > 0 ? in : out)
          .push_back(ValueText(perception, value));
    }
    const auto text = [](const Items& named) {
      return named.size() == 1 ? named.front() : List(named);
    };
    if (!test.at_least && !test.below && (out.empty() || out.size() >= in.size())) return text(in);
    entries.push_back(Entry("not", text(out)));
  }
  if (test.at_least) entries.push_back(Entry("at_least", FormatNumber(*test.at_least)));
  if (test.below) entries.push_back(Entry("below", FormatNumber(*test.below)));
  return Map(entries);
}

// Leaves out any pick.
Items ConditionEntries(const ArchetypeSpec& spec, const Conditions& conditions) {
  std::map<std::pair<bool, int>, Test> tests;
  for (const Condition& condition : conditions) {
    const PerceptionSpec& read = SubjectOf(spec, condition);
    if (read.kind == PerceptionKind::kPick) continue;
    Test& test =
        tests[{condition.on_target, read.is_derived() ? read.number : condition.perception}];
    if (!read.is_derived()) {
      test.values = &condition.values;
    } else if (const double cut = read.cuts.front(); condition.values.front() == 0) {
      test.below = std::min(cut, test.below.value_or(cut));
    } else {
      test.at_least = std::max(cut, test.at_least.value_or(cut));
    }
  }
  Items entries;
  for (const auto& [subject, test] : tests) {
    const Condition on = {subject.first, subject.second};
    const PerceptionSpec& perception = SubjectOf(spec, on);
    entries.push_back(Entry(KeyText(perception, subject.first), TestText(perception, test)));
  }
  return entries;
}

void AddMap(std::string_view key, const Items& map, Items& entries) {
  if (!map.empty()) entries.push_back(Entry(key, Map(map)));
}

void AddList(std::string_view key, const Items& list, Items& entries) {
  if (!list.empty()) entries.push_back(Entry(key, List(list)));
}

std::string ActionText(const ArchetypeSpec& spec, const ActionSpec& action) {
  // What a sequence has from its steps is left for the reader to work out again.
  std::vector<int> own_uses = action.uses;
  bool own_target = action.takes_target;
  Items steps;
  for (const int position : action.steps) {
    const ActionSpec& step = spec.actions[position];
    steps.push_back(Name(step.name));
    std::erase_if(own_uses, [&](int used) { return std::ranges::binary_search(step.uses, used); });
    own_target &= !step.takes_target;
  }
  Items uses;
  for (const int resource : own_uses) uses.push_back(Name(spec.resources[resource]));
  Items never;
  for (const Conditions& clause : action.never)
    never.push_back(Map(ConditionEntries(spec, clause)));
  Items sets;
  for (const auto& [memory, value] : action.sets) {
    sets.push_back(
        Entry(Name(spec.perceptions[memory].name), ValueText(spec.perceptions[memory], value)));
  }
  Items entries;
  AddList("steps", steps, entries);
  AddList("uses", uses, entries);
  if (own_target) entries.push_back(Entry("target", "true"));
  AddNumbers(internal::kActionNumbers, action, entries);
  AddMap("requires", ConditionEntries(spec, action.required), entries);
  AddList("never", never, entries);
  AddMap("sets", sets, entries);
  AddExplore(action.explore, entries);
  AddName("was", action.was, entries);
  return Map(entries);
}

Items PickEntries(const ArchetypeSpec& spec, const RuleSpec& rule) {
  Conditions of_target;
  const PerceptionSpec* pick = nullptr;
  for (const Condition& condition : rule.when) {
    if (SubjectOf(spec, condition).kind == PerceptionKind::kPick) {
      pick = &SubjectOf(spec, condition);
    } else if (condition.on_target) {
      of_target.push_back(condition);
    }
  }
  if (pick == nullptr) return {};
  Items entries = {Entry(pick->highest ? "max" : "min", KeyText(*pick, /*on_target=*/true))};
  if (pick->among != of_target) {
    entries.push_back(Entry("among", Map(ConditionEntries(spec, pick->among))));
  }
  return entries;
}

std::string RuleText(const ArchetypeSpec& spec, const RuleSpec& rule) {
  Items entries;
  AddName("name", rule.name, entries);
  AddMap("when", ConditionEntries(spec, rule.when), entries);
  AddName("do", spec.actions[rule.action].name, entries);
  AddMap("pick", PickEntries(spec, rule), entries);
  if (rule.priority != 0) entries.push_back(Entry("priority", absl::StrCat(rule.priority)));
  if (rule.strength) entries.push_back(Entry("strength", FormatNumber(*rule.strength)));
  if (rule.prior) entries.push_back(Entry("prior", FormatNumber(*rule.prior)));
  AddChoice("origin", internal::kOriginWords, rule.origin, entries);
  if (rule.fallback) entries.push_back(Entry("fallback", "true"));
  return Map(entries);
}

std::string MotivationBlock(const ArchetypeSpec& spec, const MotivationSpec& motivation) {
  Items lines = {Entry("signal", internal::kSignalWords[static_cast<size_t>(motivation.signal)])};
  if (motivation.personality != MotivationSpec().personality) {
    lines.push_back(Entry("personality", FormatNumber(motivation.personality)));
  }
  AddName("was", motivation.was, lines);
  Items rules;
  for (const RuleSpec& rule : motivation.rules) rules.push_back("- " + RuleText(spec, rule));
  // Motivations that have the first one's rules share them through an anchor.
  const auto has_firsts = [&](const MotivationSpec& one) {
    return one.rules == spec.motivations.front().rules;
  };
  std::string block = Block("rules", rules, "    ");
  if (!rules.empty() && has_firsts(motivation) &&
      std::ranges::count_if(spec.motivations, has_firsts) > 1) {
    block = &motivation == &spec.motivations.front()
                ? "rules: &rules" + block.substr(block.find('\n'))
                : "rules: *rules";
  }
  if (!rules.empty()) lines.push_back(block);
  return Block(Name(motivation.name), lines, "  ");
}

Items LearningLines(const LearningSpec& learning) {
  Items lines;
  AddChoice("learner", internal::LearnerWords(), learning.learner, lines);
  AddChoice("mode", internal::kModeWords, learning.mode, lines);
  AddExplore(learning.explore, lines);
  AddNumbers(internal::kLearningNumbers, learning, lines);
  if (learning.max_rules != LearningSpec().max_rules) {
    lines.push_back(Entry("max_rules", absl::StrCat(learning.max_rules)));
  }
  if (learning.trials) lines.push_back(Entry("trials", FormatNumber(*learning.trials)));
  Items paper;
  AddNumbers(internal::kPaperNumbers, learning.paper, paper);
  AddChoice("reward", internal::kRewardWords, learning.paper.reward, paper);
  AddChoice("slope_from", internal::kSlopeFromWords, learning.paper.slope_from, paper);
  AddChoice("compromise", internal::kCompromiseWords, learning.paper.compromise, paper);
  if (!paper.empty()) lines.push_back(Block("paper", paper, "  "));
  return lines;
}

}  // namespace

std::string ArchetypeToYaml(const ArchetypeSpec& spec) {
  Items resources(spec.resources.size());
  std::transform(spec.resources.begin(), spec.resources.end(), resources.begin(), Name);
  Items actions;
  for (const ActionSpec& action : spec.actions) {
    actions.push_back(Entry(Name(action.name), ActionText(spec, action)));
  }
  Items motivations;
  for (const MotivationSpec& motivation : spec.motivations) {
    motivations.push_back(MotivationBlock(spec, motivation));
  }
  Items sections = {
      Entry("name", Name(spec.name)),
      spec.export_id.empty() ? "" : Entry("export_id", Name(spec.export_id)),
      resources.empty() ? "" : Entry("resources", List(resources)),
      Block("perceptions", PerceptionLines(spec, spec.perceptions, &PerceptionSpec::is_sent)),
      Block("target_perceptions",
            PerceptionLines(spec, spec.target_perceptions, &PerceptionSpec::is_sent)),
      Block("memory", PerceptionLines(spec, spec.perceptions, &PerceptionSpec::memory)),
      Block("timers", PerceptionLines(spec, spec.perceptions, IsTimer)),
      Block("actions", actions),
      Block("motivations", motivations),
      Block("learning", LearningLines(spec.learning)),
      spec.difficulty_target
          ? Entry("difficulty", Map({Entry("target", FormatNumber(*spec.difficulty_target))}))
          : "",
      spec.expire_after ? Entry("expire_after", FormatNumber(*spec.expire_after)) : ""};
  std::erase(sections, "");
  return absl::StrJoin(sections, "\n\n") + "\n";
}

}  // namespace mhics
