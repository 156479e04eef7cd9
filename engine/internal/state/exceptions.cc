#include "mhics/engine/internal/state/exceptions.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace mhics::internal {
namespace {

// Every pair is compared, so only so many rules take part, in the file's order.
constexpr size_t kMostCompared = 1024;

struct RuleScope {
  const RuleSpec* rule = nullptr;
  int* depth = nullptr;
  std::vector<int> refused;  // The literals where it does not match, whatever it picks. Ascending.
  Conditions of_target;      // With its pick.
  bool picks = false;
};

// Below 20 is also below 50, and at least 50 is also at least 20.
void RefuseImplied(const std::vector<PerceptionSpec>& list, const Vocabulary& vocabulary,
                   const Condition& condition, std::set<int>& refused) {
  const PerceptionSpec& read = list[condition.perception];
  if (read.kind != PerceptionKind::kThreshold || condition.values.size() != 1) return;
  const bool below = condition.values.front() == 0;
  for (int i = 0; i < std::ssize(list); ++i) {
    if (list[i].kind != PerceptionKind::kThreshold || list[i].number != read.number) continue;
    const int other = vocabulary.PerceptionOf({condition.on_target, i});
    refused.insert(vocabulary.Literal(other, kUnknown));
    if (below ? list[i].cuts > read.cuts : list[i].cuts < read.cuts) {
      refused.insert(vocabulary.Literal(other, below ? 2 : 1));
    }
  }
}

RuleScope ScopeOf(const ArchetypeSpec& spec, const Vocabulary& vocabulary, const RuleSpec& rule) {
  RuleScope scope = {.rule = &rule};
  std::set<int> refused;
  for (const Condition& condition : rule.when) {
    const auto& list = condition.on_target ? spec.target_perceptions : spec.perceptions;
    if (condition.on_target) scope.of_target.push_back(condition);
    if (list[condition.perception].kind == PerceptionKind::kPick) {
      scope.picks = true;
      continue;
    }
    const int perception = vocabulary.PerceptionOf(condition);
    for (int sensed = kUnknown; sensed <= vocabulary.values(perception); ++sensed) {
      if (std::ranges::binary_search(condition.values, sensed - 1)) continue;
      refused.insert(vocabulary.Literal(perception, sensed));
    }
    RefuseImplied(list, vocabulary, condition, refused);
  }
  scope.refused.assign(refused.begin(), refused.end());
  return scope;
}

bool IsException(const Layout& layout, const RuleScope& narrow, const RuleScope& wide) {
  const bool same_action = narrow.rule->action == wide.rule->action;
  // An action competes with itself only for a target.
  const bool compete = same_action ? narrow.of_target != wide.of_target
                                   : layout.Conflict(narrow.rule->action, wide.rule->action);
  const bool says_more =
      narrow.refused.size() > wide.refused.size() || (same_action && narrow.picks && !wide.picks);
  return compete && says_more && narrow.rule->priority == wide.rule->priority &&
         std::ranges::includes(narrow.refused, wide.refused);
}

}  // namespace

std::vector<std::vector<int>> ExceptionDepths(const ArchetypeSpec& spec, const Layout& layout) {
  std::vector<std::vector<int>> depths(spec.motivations.size());
  std::vector<RuleScope> scopes;
  for (size_t m = 0; m < depths.size(); ++m) {
    const std::vector<RuleSpec>& rules = spec.motivations[m].rules;
    depths[m].resize(rules.size());
    for (size_t i = 0; i < rules.size() && scopes.size() < kMostCompared; ++i) {
      if (rules[i].strength || rules[i].origin != Origin::kAuthored) continue;
      scopes.push_back(ScopeOf(spec, layout.vocabulary, rules[i]));
      scopes.back().depth = &depths[m][i];
    }
  }
  std::ranges::sort(scopes, {},
                    [](const RuleScope& s) { return std::tuple(s.refused.size(), s.picks); });
  for (auto narrow = scopes.begin(); narrow != scopes.end(); ++narrow) {
    for (auto wide = scopes.begin(); wide != narrow; ++wide) {
      if (*wide->depth >= *narrow->depth && IsException(layout, *narrow, *wide)) {
        *narrow->depth = *wide->depth + 1;
      }
    }
  }
  return depths;
}

}  // namespace mhics::internal
