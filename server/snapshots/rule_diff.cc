#include "mhics/server/snapshots/rule_diff.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <tuple>

namespace mhics {
namespace {

// Rules that say the same are told apart by their labels and origins, and then by their order.
using RuleKey = std::tuple<std::string, std::string, Origin>;
using Strengths = std::multimap<RuleKey, double>;

Strengths StrengthsOf(const Brain& brain, const std::string& motivation) {
  Strengths strengths;
  const std::optional<int> position = brain.archetype()->FindMotivation(motivation);
  if (!position) return strengths;
  for (const LearnedRule& learned : brain.Rules(*position)) {
    const RuleSpec& rule = learned.rule;
    strengths.emplace(RuleKey(brain.archetype()->Describe(rule), rule.name, rule.origin),
                      rule.strength.value_or(0));
  }
  return strengths;
}

double MedianSize(const Strengths& strengths) {
  std::vector<double> sizes;
  for (const auto& rule : strengths) sizes.push_back(std::abs(rule.second));
  std::sort(sizes.begin(), sizes.end());
  return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

void DiffMotivation(const std::string& motivation, const Strengths& before, Strengths after,
                    double min_change, std::vector<v1::RuleDiff>& diffs) {
  const auto first = std::ssize(diffs);
  const auto add = [&](const RuleKey& key, v1::DiffKind kind) -> v1::RuleDiff& {
    v1::RuleDiff& diff = diffs.emplace_back();
    diff.set_motivation(motivation);
    diff.set_text(std::get<0>(key));
    diff.set_name(std::get<1>(key));
    diff.set_kind(kind);
    return diff;
  };
  const double median = std::max(MedianSize(before), MedianSize(after));
  for (const auto& [key, was] : before) {
    const auto kept = after.lower_bound(key);
    if (kept == after.end() || kept->first != key) {
      add(key, v1::DIFF_KIND_REMOVED).set_strength_before(was);
      continue;
    }
    const double now = kept->second;
    after.erase(kept);
    if (std::abs(now - was) <= min_change * std::max({std::abs(was), std::abs(now), median}))
      continue;
    v1::RuleDiff& diff = add(key, v1::DIFF_KIND_CHANGED);
    diff.set_strength_before(was);
    diff.set_strength_after(now);
  }
  for (const auto& [key, now] : after) add(key, v1::DIFF_KIND_ADDED).set_strength_after(now);
  std::stable_sort(diffs.begin() + first, diffs.end(), [](const auto& a, const auto& b) {
    return std::abs(a.strength_after() - a.strength_before()) >
           std::abs(b.strength_after() - b.strength_before());
  });
}

}  // namespace

std::vector<v1::RuleDiff> DiffRules(const Brain& before, const Brain& after, double min_change) {
  std::vector<v1::RuleDiff> diffs;
  const auto compare = [&](const std::string& name) {
    DiffMotivation(name, StrengthsOf(before, name), StrengthsOf(after, name), min_change, diffs);
  };
  for (const MotivationSpec& motivation : after.archetype()->spec().motivations) {
    compare(motivation.name);
  }
  for (const MotivationSpec& motivation : before.archetype()->spec().motivations) {
    if (!after.archetype()->FindMotivation(motivation.name)) compare(motivation.name);
  }
  return diffs;
}

}  // namespace mhics
