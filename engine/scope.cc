#include "mhics/engine/scope.h"

namespace mhics {

std::vector<Scope> ScopesOf(const ArchetypeSpec& spec) {
  std::vector<bool> authored(spec.actions.size());
  bool has_rules = false;
  for (const MotivationSpec& motivation : spec.motivations) {
    for (const RuleSpec& rule : motivation.rules) {
      if (rule.origin == Origin::kAuthored) authored[rule.action] = has_rules = true;
    }
  }
  std::vector<bool> is_step(spec.actions.size());
  for (const ActionSpec& action : spec.actions) {
    for (const int step : action.steps) is_step[step] = true;
  }
  const bool covers = spec.learning.explore ? spec.learning.explore == Explore::kAnywhere
                                            : spec.learning.learner == Learner::kPaper;
  std::vector<Scope> scopes;
  for (const ActionSpec& action : spec.actions) {
    const size_t position = scopes.size();
    Scope scope = covers || !has_rules ? Scope::kAnywhere : Scope::kFree;
    if (authored[position] ? !covers : is_step[position]) scope = Scope::kWithinRules;
    if (action.explore) {
      scope = action.explore == Explore::kAnywhere ? Scope::kAnywhere : Scope::kWithinRules;
    }
    scopes.push_back(scope);
  }
  return scopes;
}

}  // namespace mhics
