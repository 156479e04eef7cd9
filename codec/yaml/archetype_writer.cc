// ArchetypeToYaml: one line for each perception, action and rule, so that two files diff well.

#include <algorithm>
#include <cstddef>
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

template <typename Spec, typename Settings>
void AddNumbers(const Settings& settings, const Spec& spec, Items& entries) {
  const Spec defaults;
  for (const internal::NumberSetting<Spec>& setting : settings) {
    const double value = spec.*setting.field;
    if (value != defaults.*setting.field)
      entries.push_back(Entry(setting.key, FormatNumber(value)));
  }
}

std::string PerceptionText(const PerceptionSpec& perception) {
  Items values;
  for (const ValueSpec& value : perception.values) {
    values.push_back(value.was.empty()
                         ? Name(value.name)
                         : Map({Entry("name", Name(value.name)), Entry("was", Name(value.was))}));
  }
  Items entries;
  if (perception.kind == PerceptionKind::kBands) {
    Items cuts(perception.cuts.size());
    std::transform(perception.cuts.begin(), perception.cuts.end(), cuts.begin(), FormatNumber);
    entries = {Entry("bands", List(values)), Entry("cuts", List(cuts))};
    if (perception.hysteresis != 0) {
      entries.push_back(Entry("hysteresis", FormatNumber(perception.hysteresis)));
    }
  } else {
    const bool is_bool = perception.kind == PerceptionKind::kBool;
    std::string short_form = is_bool ? "bool" : List(values);
    if (perception.was.empty()) return short_form;
    entries = {Entry(is_bool ? "type" : "values", short_form)};
  }
  AddName("was", perception.was, entries);
  return Map(entries);
}

Items PerceptionLines(const std::vector<PerceptionSpec>& perceptions) {
  Items lines;
  for (const PerceptionSpec& perception : perceptions) {
    lines.push_back(Entry(Name(perception.name), PerceptionText(perception)));
  }
  return lines;
}

// The values that satisfy the condition or, where that is shorter, the ones that do not.
std::string TestText(const PerceptionSpec& perception, const std::vector<int>& values) {
  const bool is_bool = perception.kind == PerceptionKind::kBool;
  Items in;
  Items out;
  for (int value = 0; value < (is_bool ? 2 : std::ssize(perception.values)); ++value) {
    const bool holds = std::find(values.begin(), values.end(), value) != values.end();
    const char* truth = value == 0 ? "false" : "true";
    (holds ? in : out).push_back(is_bool ? truth : Name(perception.values[value].name));
  }
  const bool negated = !out.empty() && out.size() < in.size();
  const Items& named = negated ? out : in;
  const std::string text = named.size() == 1 ? named.front() : List(named);
  return negated ? Map({Entry("not", text)}) : text;
}

std::string ConditionsText(const ArchetypeSpec& spec, const Conditions& conditions) {
  Items entries;
  for (const Condition& condition : conditions) {
    const PerceptionSpec& perception =
        (condition.on_target ? spec.target_perceptions : spec.perceptions)[condition.perception];
    std::string key = Name(perception.name);
    if (condition.on_target) key.insert(key.starts_with('"') ? 1 : 0, internal::kTargetPrefix);
    entries.push_back(Entry(key, TestText(perception, condition.values)));
  }
  return Map(entries);
}

std::string ActionText(const ArchetypeSpec& spec, const ActionSpec& action) {
  Items uses;
  for (const int resource : action.uses) uses.push_back(Name(spec.resources[resource]));
  Items never;
  for (const Conditions& conditions : action.never)
    never.push_back(ConditionsText(spec, conditions));
  Items entries;
  if (!uses.empty()) entries.push_back(Entry("uses", List(uses)));
  if (action.takes_target) entries.push_back(Entry("target", "true"));
  AddNumbers(internal::kActionNumbers, action, entries);
  if (!never.empty()) entries.push_back(Entry("never", List(never)));
  AddName("was", action.was, entries);
  return Map(entries);
}

std::string RuleText(const ArchetypeSpec& spec, const RuleSpec& rule) {
  Items entries;
  AddName("name", rule.name, entries);
  if (!rule.when.empty()) entries.push_back(Entry("when", ConditionsText(spec, rule.when)));
  AddName("do", spec.actions[rule.action].name, entries);
  if (rule.strength) entries.push_back(Entry("strength", FormatNumber(*rule.strength)));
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
  if (!rules.empty()) lines.push_back(Block("rules", rules, "    "));
  return Block(Name(motivation.name), lines, "  ");
}

Items LearningLines(const LearningSpec& learning) {
  Items lines;
  AddChoice("learner", internal::LearnerWords(), learning.learner, lines);
  AddChoice("mode", internal::kModeWords, learning.mode, lines);
  AddNumbers(internal::kLearningNumbers, learning, lines);
  if (learning.max_rules != LearningSpec().max_rules) {
    lines.push_back(Entry("max_rules", absl::StrCat(learning.max_rules)));
  }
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
  Items sections = {Entry("name", Name(spec.name)),
                    spec.export_id.empty() ? "" : Entry("export_id", Name(spec.export_id)),
                    resources.empty() ? "" : Entry("resources", List(resources)),
                    Block("perceptions", PerceptionLines(spec.perceptions)),
                    Block("target_perceptions", PerceptionLines(spec.target_perceptions)),
                    Block("actions", actions),
                    Block("motivations", motivations),
                    Block("learning", LearningLines(spec.learning))};
  std::erase(sections, "");
  return absl::StrJoin(sections, "\n\n") + "\n";
}

}  // namespace mhics
