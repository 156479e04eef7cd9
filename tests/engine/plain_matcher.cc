#include "mhics/tests/engine/plain_matcher.h"

#include <algorithm>
#include <set>

namespace mhics::engine_test {

bool Holds(const Conditions& conditions, const Values& own, const Values& target,
           bool unknown_holds) {
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    const std::optional<int> value = (condition.on_target ? target : own).at(condition.perception);
    if (!value) return unknown_holds;
    return std::count(condition.values.begin(), condition.values.end(), *value) > 0;
  });
}

std::vector<int> PlainlyEligible(const ArchetypeSpec& spec, const std::vector<LearnedRule>& rules,
                                 const Values& own, const Values* target) {
  const Values none;
  const auto matches = [&](const RuleSpec& rule) {
    return spec.actions[rule.action].takes_target == (target != nullptr) &&
           Holds(rule.when, own, target != nullptr ? *target : none, false);
  };
  std::set<int> authored;
  for (const LearnedRule& learned : rules) {
    const RuleSpec& rule = learned.rule;
    if (rule.origin == Origin::kAuthored && matches(rule)) authored.insert(rule.action);
  }
  std::vector<int> eligible;
  for (int i = 0; i < std::ssize(rules); ++i) {
    const RuleSpec& rule = rules[i].rule;
    if (matches(rule) && !(rule.fallback && authored.contains(rule.action))) eligible.push_back(i);
  }
  return eligible;
}

}  // namespace mhics::engine_test
