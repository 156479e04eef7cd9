#include "mhics/codec/yaml/condition_reader.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/yaml/archetype_words.h"

namespace mhics::internal {

ConditionReader::ConditionReader(YamlReader& in, ArchetypeSpec& spec) : in_(in), spec_(spec) {
  for (const bool on_target : {false, true}) {
    for (Key key = {on_target}; key.index < std::ssize(ListOf(key)); ++key.index) {
      const PerceptionSpec& perception = ListOf(key)[key.index];
      if (!names_.Add(std::string(on_target ? kTargetPrefix : "") + perception.name)) continue;
      keys_.push_back(key);
      for (const ValueSpec& value : perception.values) keys_.back().values.Add(value.name);
    }
  }
}

Conditions ConditionReader::Read(YamlEntry map, const ActionSpec& action) {
  std::vector<std::pair<const Key*, YamlEntry>> tests;
  for (const YamlEntry entry : in_.Map(map)) {
    if (const Key* key = Lookup(KeyOf(entry), action)) tests.emplace_back(key, entry);
  }
  // So that thresholds get the same positions in whatever order the keys are written.
  std::ranges::sort(tests, {}, [](const auto& test) { return test.first; });
  Conditions conditions;
  for (const auto& [key, entry] : tests) ReadTest(entry, *key, conditions);
  return conditions;
}

void ConditionReader::ReadPick(YamlEntry pick, RuleSpec& rule) {
  if (!IsGiven(pick)) return;
  in_.AllowKeys(pick, {"min", "max", "among"});
  const YamlEntry lowest = Field(*pick.value, "min");
  const YamlEntry highest = Field(*pick.value, "max");
  if (IsGiven(lowest) == IsGiven(highest)) {
    return in_.Fail(*pick.key, "\"pick\" needs either {min: target.NAME} or {max: target.NAME}");
  }
  const YamlEntry name = IsGiven(lowest) ? lowest : highest;
  const ActionSpec& action = spec_.actions[rule.action];
  const Key* key = Lookup(name, action);
  if (key == nullptr) return;
  if (!key->on_target || !ListOf(*key)[key->index].is_number()) {
    return in_.Expected(name, "a target perception that is a number or has bands");
  }
  const YamlEntry given = Field(*pick.value, "among");
  Conditions among = IsGiven(given) ? Read(given, action) : rule.when;
  if (std::erase_if(among, [](const Condition& one) { return !one.on_target; }) > 0 &&
      IsGiven(given)) {
    in_.Fail(*given.key, "\"among\" can only read the target; put the rest under \"when\"");
  }
  std::ranges::sort(among, {}, &Condition::perception);
  const PerceptionSpec derived = {.kind = PerceptionKind::kPick,
                                  .number = key->index,
                                  .action = rule.action,
                                  .highest = IsGiven(highest),
                                  .among = std::move(among)};
  rule.when.push_back({true, Derive(derived, *key, *pick.key), {1}});
}

std::vector<Assignment> ConditionReader::ReadSets(YamlEntry map) {
  std::vector<Assignment> sets;
  for (const YamlEntry entry : in_.Map(map)) {
    const std::optional<int> found = in_.Lookup(KeyOf(entry), names_, "memory");
    if (!found) break;
    const Key& key = keys_[*found];
    if (!ListOf(key)[key.index].memory) {
      in_.Fail(*entry.key, Quoted(entry.key->text) +
                               " is not declared under \"memory\", so no action can set it");
    }
    sets.push_back({key.index, ReadValue(entry, key).value_or(0)});
  }
  return sets;
}

std::vector<PerceptionSpec>& ConditionReader::ListOf(const Key& key) {
  return key.on_target ? spec_.target_perceptions : spec_.perceptions;
}

const ConditionReader::Key* ConditionReader::Lookup(YamlEntry name, const ActionSpec& action) {
  const std::string& text = name.value->text;
  const std::string prefixed = std::string(kTargetPrefix) + text;
  if (!names_.Find(text) && names_.Find(prefixed)) {
    in_.Fail(*name.value, MistakenName("perception", text, prefixed));
  }
  const std::optional<int> found = in_.Lookup(name, names_, "perception");
  if (!found) return nullptr;
  if (keys_[*found].on_target && !action.takes_target) {
    in_.Fail(*name.value,
             absl::StrCat(Quoted(text), " reads a target, but the action ", Quoted(action.name),
                          " takes none; give the action target: true"));
  }
  return &keys_[*found];
}

// A value, a list of values, or a map with any of `not`, `at_least` and `below`.
void ConditionReader::ReadTest(YamlEntry entry, const Key& key, Conditions& conditions) {
  const bool in_braces = entry.value->kind == YamlNode::Kind::kMap;
  const bool has_values = ListOf(key)[key.index].kind <= PerceptionKind::kBands;
  if (!has_values) {
    if (!in_braces || entry.value->entries.empty())
      return in_.Expected(entry, "{below: NUMBER} or {at_least: NUMBER}");
    in_.AllowKeys(entry, {"at_least", "below"});
  }
  if (!in_braces) {
    return conditions.push_back({key.on_target, key.index, ReadValues(entry, key, false)});
  }
  in_.AllowKeys(entry, {"not", "at_least", "below"});
  if (entry.value->entries.empty()) in_.Require(*entry.value, "not", "a condition in braces");
  if (const YamlEntry negated = Field(*entry.value, "not"); IsGiven(negated)) {
    conditions.push_back(
        {key.on_target, key.index, ReadValues({entry.key, negated.value}, key, true)});
  }
  ReadComparison(Field(*entry.value, "at_least"), 1, key, conditions);
  ReadComparison(Field(*entry.value, "below"), 0, key, conditions);
}

void ConditionReader::ReadComparison(YamlEntry bound, int side, const Key& key,
                                     Conditions& conditions) {
  const std::optional<double> cut = in_.Number(bound, kCutRange);
  if (!cut) return;
  if (const PerceptionSpec& read = ListOf(key)[key.index]; !read.is_number()) {
    return in_.Fail(*bound.key,
                    absl::StrCat(Quoted(bound.key->text), " needs a number, bands or a timer, and ",
                                 Quoted(read.name), " is none"));
  }
  const int position =
      Derive({.kind = PerceptionKind::kThreshold, .cuts = {*cut + 0.0}, .number = key.index}, key,
             *bound.key);
  if (!conditions.empty() && conditions.back().on_target == key.on_target &&
      conditions.back().perception == position) {
    return in_.Fail(*bound.key, "no number is both below and at least " + FormatNumber(*cut));
  }
  conditions.push_back({key.on_target, position, {side}});
}

std::vector<int> ConditionReader::ReadValues(YamlEntry entry, const Key& key, bool negated) {
  std::vector<bool> named(key.values.names().size());
  const bool several = entry.value->kind == YamlNode::Kind::kList;
  for (const YamlEntry item : several ? in_.List(entry) : std::vector{entry}) {
    if (const std::optional<int> value = ReadValue(item, key)) named[*value] = true;
  }
  std::vector<int> values;
  for (size_t value = 0; value < named.size(); ++value) {
    if (named[value] != negated) values.push_back(static_cast<int>(value));
  }
  return values;
}

std::optional<int> ConditionReader::ReadValue(YamlEntry entry, const Key& key) {
  const PerceptionKind kind = ListOf(key)[key.index].kind;
  if (kind == PerceptionKind::kBool) return in_.Bool(entry);
  return in_.Lookup(entry, key.values, kind == PerceptionKind::kBands ? "band" : "value");
}

int ConditionReader::Derive(const PerceptionSpec& derived, const Key& key, const YamlNode& place) {
  std::vector<PerceptionSpec>& list = ListOf(key);
  const auto position = static_cast<int>(std::ranges::find(list, derived) - list.begin());
  if (position < std::ssize(list)) return position;
  if (spec_.perceptions.size() + spec_.target_perceptions.size() >= kMaxPerceptions) {
    in_.Fail(place, absl::StrCat("more than ", kMaxPerceptions,
                                 " perceptions, counting each threshold and pick as one"));
  }
  list.push_back(derived);
  return position;
}

}  // namespace mhics::internal
