#include "mhics/codec/yaml/reachability.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/engine/scope.h"

namespace mhics::internal {
namespace {

// A memory with one of its values, or a timer that has started, whose value is 0.
using Fact = Assignment;

// Starts from what holds at birth, and adds what the actions that can then finish bring about,
// until nothing changes. It ignores their order, so it errs only towards "reachable".
class Reachability {
 public:
  explicit Reachability(const ArchetypeSpec& spec)
      : spec_(spec), search_(spec), proposed_(WhereProposed(spec)), actions_(spec.actions.size()) {
    for (int i = 0; i < std::ssize(spec.perceptions); ++i) {
      const PerceptionSpec& kept = spec.perceptions[i];
      for (int value = 1; kept.memory && value < std::ssize(kept.values); ++value) {
        stuck_[{i, value}] = {};
      }
      if (kept.action) stuck_[{i, 0}] = {*kept.action};
    }
    for (int action = 0; action < std::ssize(spec.actions); ++action) {
      for (const Fact& fact : spec.actions[action].sets) {
        if (fact.value > 0) stuck_[fact].push_back(action);
      }
    }
    for (const auto& [fact, makers] : stuck_) {
      SetPossible(fact, false);
      for (const int action : makers) actions_[action].makes.push_back(fact);
    }
    for (bool changed = true; changed && !stuck_.empty();) {
      changed = false;
      for (int action = 0; action < std::ssize(actions_); ++action) changed |= Advance(action);
    }
  }

  // One warning for each memory or timer.
  void Warn(std::vector<ArchetypeWarning>& warnings) {
    std::set<int> warned;
    for (const auto& [fact, makers] : stuck_) {
      if (!warned.insert(fact.perception).second) continue;
      const PerceptionSpec& kept = spec_.perceptions[fact.perception];
      const std::string what = kept.memory
                                   ? absl::StrCat("the memory ", Quoted(kept.name), " is never ",
                                                  Quoted(kept.values[fact.value].name))
                                   : absl::StrCat("the timer ", Quoted(kept.name), " never starts");
      warnings.push_back({ArchetypeWarning::Subject::kPerception, fact.perception, 0,
                          absl::StrCat(what, ": ", Why(fact))});
    }
  }

 private:
  struct Progress {
    bool starts = false;
    size_t steps_done = 0;
    bool finishes = false;
    std::vector<Fact> makes;
    std::optional<Fact> waits_for;  // Why it last failed to start, or to go on.
  };

  void SetPossible(const Fact& fact, bool possible) {
    if (spec_.perceptions[fact.perception].memory) {
      return search_.SetPossible(fact.perception, fact.value, possible);
    }
    // A timer that has not started is infinite, and so below nothing.
    for (int i = 0; i < std::ssize(spec_.perceptions); ++i) {
      const PerceptionSpec& threshold = spec_.perceptions[i];
      if (threshold.is_derived() && threshold.number == fact.perception) {
        search_.SetPossible(i, 0, possible);
      }
    }
  }

  // A fact without which the conditions cannot hold, or, for a `never`, cannot fail.
  std::optional<Fact> Missing(const Conditions& conditions, bool to_hold) const {
    for (const Condition& condition : conditions) {
      if (condition.on_target) continue;
      const int count = static_cast<int>(spec_.perceptions[condition.perception].values.size());
      std::optional<Fact> missing;
      bool met = false;
      for (int value = 0; value < count && !met; ++value) {
        if (std::ranges::binary_search(condition.values, value) != to_hold) continue;
        met = search_.IsPossible(condition.perception, value);
        missing = Fact{static_cast<int>(SourceSlotOf(spec_, condition)), value};
      }
      if (missing && !met) return missing;
    }
    return std::nullopt;
  }

  bool TryStart(int action, const Conditions& situation) {
    if (search_.CanStart(action, situation)) return actions_[action].starts = true;
    std::optional<Fact> missing = Missing(situation, /*to_hold=*/true);
    for (const ActionSpec* next = &spec_.actions[action];; next = &spec_.actions[next->steps[0]]) {
      if (!missing) missing = Missing(next->required, /*to_hold=*/true);
      for (const Conditions& clause : next->never) {
        if (!missing) missing = Missing(clause, /*to_hold=*/false);
      }
      if (next->steps.empty()) break;
    }
    if (missing) actions_[action].waits_for = missing;
    return false;
  }

  // Returns whether the action, or a step of it, got any further.
  bool Advance(int action) {
    Progress& progress = actions_[action];
    if (progress.finishes) return false;
    const std::vector<int>& steps = spec_.actions[action].steps;
    if (!progress.starts) {
      return std::ranges::any_of(proposed_[action],
                                 [&](const Conditions* when) { return TryStart(action, *when); });
    }
    for (; progress.steps_done < steps.size(); ++progress.steps_done) {
      const int step = steps[progress.steps_done];
      if (!actions_[step].starts && TryStart(step, {})) return true;
      progress.waits_for = actions_[step].waits_for;
      if (!actions_[step].finishes) return false;
    }
    for (const Fact& fact : progress.makes) {
      if (stuck_.erase(fact) > 0) SetPossible(fact, true);
    }
    return progress.finishes = true;
  }

  // A step with no reason of its own waits for whatever its sequence does.
  std::optional<Fact> WaitsFor(int action) {
    std::optional<Fact> fact = actions_[action].waits_for;
    if (fact && stuck_.contains(*fact)) return fact;
    for (int outer = 0; outer < std::ssize(actions_); ++outer) {
      const std::vector<int>& steps = spec_.actions[outer].steps;
      if (!search_.Spend(1 + std::ssize(steps))) break;
      if (std::ranges::find(steps, action) == steps.end()) continue;
      if (fact = WaitsFor(outer); fact) return fact;
    }
    return std::nullopt;
  }

  std::string Why(const Fact& fact) {
    constexpr int kLongestCycleShown = 16;
    const std::vector<int>& makers = stuck_.at(fact);
    if (makers.empty()) return "no action sets it to that";
    std::string cycle;
    std::optional<Fact> next = fact;
    for (int i = 0; i < kLongestCycleShown && !stuck_.at(*next).empty(); ++i) {
      const int maker = stuck_.at(*next).front();
      next = WaitsFor(maker);
      if (!next) break;
      absl::StrAppend(&cycle, i == 0 ? "" : ", which needs ", Quoted(spec_.actions[maker].name),
                      ", which waits for ", Quoted(spec_.perceptions[next->perception].name));
      if (*next == fact) return "in a cycle, it needs " + cycle;
    }
    return absl::StrCat("it needs ", Quoted(spec_.actions[makers.front()].name),
                        makers.size() > 1 ? " or another action that sets it, and none can ever"
                                          : ", which can never",
                        " finish");
  }

  const ArchetypeSpec& spec_;
  CoverSearch search_;
  const std::vector<CoverSearch::Clauses> proposed_;
  std::vector<Progress> actions_;
  std::map<Fact, std::vector<int>> stuck_;  // With the actions that would bring each about.
};

}  // namespace

std::vector<CoverSearch::Clauses> WhereProposed(const ArchetypeSpec& spec) {
  static const auto* const kAlways = new Conditions();
  std::vector<CoverSearch::Clauses> authored(spec.actions.size());
  std::vector<CoverSearch::Clauses> all(spec.actions.size());
  for (const MotivationSpec& motivation : spec.motivations) {
    for (const RuleSpec& rule : motivation.rules) {
      if (rule.origin == Origin::kAuthored) authored[rule.action].push_back(&rule.when);
      all[rule.action].push_back(&rule.when);
    }
  }
  const std::vector<Scope> scopes = ScopesOf(spec);
  for (size_t i = 0; i < all.size(); ++i) {
    if (scopes[i] == Scope::kWithinRules) {
      all[i] = authored[i];
    } else if (spec.learning.mode == Mode::kDiscover) {
      all[i] = {kAlways};
    }
  }
  return all;
}

void WarnOfStuckState(const ArchetypeSpec& spec, std::vector<ArchetypeWarning>& warnings) {
  Reachability(spec).Warn(warnings);
}

}  // namespace mhics::internal
