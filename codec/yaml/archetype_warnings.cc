#include "mhics/codec/yaml/archetype_warnings.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/yaml/cover_search.h"
#include "mhics/codec/yaml/outranked_rules.h"
#include "mhics/codec/yaml/reachability.h"
#include "mhics/engine/scope.h"

namespace mhics {
namespace {

using Subject = ArchetypeWarning::Subject;
using internal::CoverSearch;

// Empty if it has none.
std::string ActionFault(const ArchetypeSpec& spec, int position,
                        const CoverSearch::Clauses& proposed, CoverSearch& search) {
  const ActionSpec& action = spec.actions[position];
  if (!search.CanRun(position, {})) {
    return R"(is always forbidden: its "never" holds in every situation)";
  }
  if (action.required.empty() && action.steps.empty()) return "";
  if (!search.CanHold(action.required)) return R"(can never start: its "requires" cannot hold)";
  if (!search.CanRun(position, action.required)) {
    return R"(can never start: its "never" holds wherever its "requires" does)";
  }
  if (!search.CanStart(position, {})) {
    return absl::StrCat("can never start: wherever it could, its first step, ",
                        Quoted(spec.actions[action.steps.front()].name), ", cannot");
  }
  for (const int step : action.steps) {
    if (search.CanStart(step, {})) continue;
    return absl::StrCat("can never finish: its step ", Quoted(spec.actions[step].name),
                        " can never start");
  }
  // A rule that cannot match, or is forbidden, has a warning of its own.
  const auto runs = [&](const Conditions* when) { return search.CanRun(position, *when); };
  const auto starts = [&](const Conditions* when) { return search.CanStart(position, *when); };
  if (std::ranges::none_of(proposed, runs) || std::ranges::any_of(proposed, starts)) return "";
  return absl::StrCat("is never started by its rules: wherever one matches, ",
                      action.steps.empty() ? R"(its "requires" fails or its "never" holds)"
                                           : "it or its first step cannot start");
}

void WarnOfRules(const ArchetypeSpec& spec, int motivation, CoverSearch& search,
                 std::vector<ArchetypeWarning>& warnings) {
  const std::vector<RuleSpec>& rules = spec.motivations[motivation].rules;
  std::vector<CoverSearch::Clauses> authored(spec.actions.size());
  for (const RuleSpec& rule : rules) {
    if (rule.origin == Origin::kAuthored) authored[rule.action].push_back(&rule.when);
  }
  for (int i = 0; i < std::ssize(rules); ++i) {
    const RuleSpec& rule = rules[i];
    const ActionSpec& action = spec.actions[rule.action];
    const auto warn = [&](const std::string& fault) {
      warnings.push_back(
          {Subject::kRule, motivation, i, "this rule for " + Quoted(action.name) + " " + fault});
    };
    if (std::any_of(rule.when.begin(), rule.when.end(),
                    [](const Condition& condition) { return condition.values.empty(); })) {
      warn("can never match: one of its conditions allows no value");
    } else if (!search.CanRun(rule.action, rule.when)) {
      warn(search.CanHold(rule.when)
               ? "is always forbidden: the action's \"never\" holds wherever the rule matches"
               : "can never match: no value meets all of its conditions");
    } else if (rule.fallback && search.Covers(authored[rule.action], rule.when)) {
      warn("can never match: it is a fallback, and an authored rule matches wherever it does");
    }
  }
}

// By slot: whether any condition reads the perception. A derived one counts as read.
std::vector<bool> PerceptionsRead(const ArchetypeSpec& spec) {
  std::vector<bool> read(spec.perceptions.size() + spec.target_perceptions.size());
  const auto note = [&](const Conditions& conditions) {
    for (const Condition& condition : conditions) {
      read[internal::SourceSlotOf(spec, condition)] = true;
    }
  };
  for (size_t slot = 0; slot < read.size(); ++slot) {
    const PerceptionSpec& perception = internal::PerceptionIn(spec, slot);
    if (perception.is_derived()) read[slot] = true;
    note(perception.among);
  }
  for (const ActionSpec& action : spec.actions) {
    std::ranges::for_each(action.never, note);
    note(action.required);
  }
  for (const MotivationSpec& motivation : spec.motivations) {
    for (const RuleSpec& rule : motivation.rules) note(rule.when);
  }
  return read;
}

// Discovery makes no thresholds of its own, so it has no use for a bare number or timer.
bool IsDiscoverable(const PerceptionSpec& perception) {
  return perception.kind <= PerceptionKind::kBands;
}

ArchetypeWarning AboutSlot(const ArchetypeSpec& spec, size_t slot, const std::string& message) {
  const bool own = slot < spec.perceptions.size();
  return {own ? Subject::kPerception : Subject::kTargetPerception,
          static_cast<int>(own ? slot : slot - spec.perceptions.size()), 0, message};
}

void WarnOfUnusedPerceptions(const ArchetypeSpec& spec, std::vector<ArchetypeWarning>& warnings) {
  const std::vector<bool> read = PerceptionsRead(spec);
  const bool has_targets = std::ranges::any_of(spec.actions, &ActionSpec::takes_target);
  for (size_t slot = 0; slot < read.size(); ++slot) {
    if (read[slot]) continue;
    const PerceptionSpec& perception = internal::PerceptionIn(spec, slot);
    const bool on_target = slot >= spec.perceptions.size();
    const auto warn = [&](const char* why) {
      const char* kind = on_target              ? "target perception"
                         : perception.is_sent() ? "perception"
                         : perception.memory    ? "memory"
                                                : "timer";
      warnings.push_back(
          AboutSlot(spec, slot,
                    absl::StrCat("the ", kind, " ", Quoted(perception.name), " is unused: ", why)));
    };
    if (on_target && !has_targets) {
      warn("no action takes a target");
    } else if (!IsDiscoverable(perception)) {
      warn("no condition compares it, and discovery uses only the thresholds in the file");
    } else if (spec.learning.mode != Mode::kDiscover) {
      warn("no condition reads it, and only mode: discover makes new rules");
    }
  }
}

void WarnOfActions(const ArchetypeSpec& spec, CoverSearch& search,
                   std::vector<ArchetypeWarning>& warnings) {
  const std::vector<CoverSearch::Clauses> proposed = internal::WhereProposed(spec);
  std::vector<bool> is_step(spec.actions.size());
  for (const ActionSpec& action : spec.actions) {
    for (const int step : action.steps) is_step[step] = true;
  }
  for (int i = 0; i < std::ssize(spec.actions); ++i) {
    const std::string fault = proposed[i].empty() && !is_step[i]
                                  ? absl::StrCat("is unused: no rule proposes it",
                                                 spec.learning.mode == Mode::kDiscover
                                                     ? ""
                                                     : ", and only mode: discover makes new rules")
                                  : ActionFault(spec, i, proposed[i], search);
    if (fault.empty()) continue;
    warnings.push_back(
        {Subject::kAction, i, 0, "the action " + Quoted(spec.actions[i].name) + " " + fault});
  }
}

}  // namespace

std::vector<ArchetypeWarning> FindArchetypeWarnings(const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  std::vector<ArchetypeWarning> warnings;
  WarnOfUnusedPerceptions(spec, warnings);
  internal::WarnOfStuckState(spec, warnings);
  CoverSearch search(spec);
  WarnOfActions(spec, search, warnings);
  for (int i = 0; i < std::ssize(spec.motivations); ++i) WarnOfRules(spec, i, search, warnings);
  internal::WarnOfOutrankedRules(spec, warnings);
  return warnings;
}

std::optional<ArchetypeWarning> FindActionsLeftToDiscovery(const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  if (spec.learning.mode != Mode::kDiscover) return std::nullopt;
  const std::vector<Scope> scopes = ScopesOf(spec);
  std::optional<ArchetypeWarning> note;
  for (int i = 0; i < std::ssize(scopes); ++i) {
    if (scopes[i] != Scope::kFree) continue;
    const char* const before =
        note ? ", " : "actions without a rule, which a brain may try anywhere: ";
    if (!note) note = {Subject::kAction, i};
    note->message += before + Quoted(spec.actions[i].name);
  }
  return note;
}

std::optional<ArchetypeWarning> FindPerceptionsLeftToDiscovery(const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  if (spec.learning.mode != Mode::kDiscover) return std::nullopt;
  const std::vector<bool> read = PerceptionsRead(spec);
  const size_t own = spec.perceptions.size();
  // Without such an action, the targets' perceptions have warnings of their own.
  const bool has_targets = std::ranges::any_of(spec.actions, &ActionSpec::takes_target);
  std::optional<ArchetypeWarning> note;
  for (size_t slot = 0; slot < (has_targets ? read.size() : own); ++slot) {
    const PerceptionSpec& perception = internal::PerceptionIn(spec, slot);
    if (read[slot] || !IsDiscoverable(perception)) continue;
    const std::string name = Quoted((slot < own ? "" : "target.") + perception.name);
    if (note) {
      note->message += ", " + name;
    } else {
      note = AboutSlot(spec, slot,
                       "perceptions unused until a brain discovers a rule for them: " + name);
    }
  }
  return note;
}

}  // namespace mhics
