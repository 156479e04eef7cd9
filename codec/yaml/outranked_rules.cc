#include "mhics/codec/yaml/outranked_rules.h"

#include <algorithm>
#include <bitset>
#include <functional>
#include <optional>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/yaml/cover_search.h"
#include "mhics/engine/sequences.h"

namespace mhics::internal {
namespace {

class Tiers {
 public:
  explicit Tiers(const ArchetypeSpec& spec)
      : spec_(spec), search_(spec), rivals_(spec.actions.size()) {
    std::vector<ActionSet> users(spec.resources.size());
    for (size_t i = 0; i < spec.actions.size(); ++i) {
      const ActionSpec& action = spec.actions[i];
      for (const int resource : action.uses) users[resource].set(i);
      // One without resources takes none, and as a step it has rivals that they do not show.
      unhindered_[i] = action.never.empty() && action.required.empty() && action.cooldown == 0 &&
                       action.timeout == 0 && !action.uses.empty();
    }
    for (size_t i = 0; i < spec.actions.size(); ++i) {
      for (const int resource : spec.actions[i].uses) rivals_[i] |= users[resource];
    }
    for (const int sequence : SequencesInnermostFirst(spec.actions)) {
      for (const int step : spec.actions[sequence].steps) {
        if (!unhindered_[step]) unhindered_.reset(sequence);
      }
    }
    for (const MotivationSpec& motivation : spec.motivations) {
      for (const RuleSpec& rule : motivation.rules) {
        if (rule.origin == Origin::kAuthored) rules_.push_back(&rule);
      }
    }
    std::ranges::stable_sort(rules_, std::greater(), &RuleSpec::priority);
  }

  // One of the actions that, between them, beat the rule wherever it matches.
  std::optional<int> Outranker(const RuleSpec& rule) {
    CoverSearch::Clauses covers;
    std::optional<int> winner;
    for (const RuleSpec* higher : rules_) {
      if (higher->priority <= rule.priority || !search_.Spend(1 + std::ssize(higher->when))) break;
      const bool same = higher->action == rule.action;
      if (!same && !Displaces(*higher, rule)) continue;
      if (!search_.CanHold(Both(rule.when, higher->when))) continue;
      // Where that rule lifts the action to its tier, this one's strength counts too.
      if (same) return std::nullopt;
      covers.push_back(&higher->when);
      if (!winner) winner = higher->action;
    }
    return winner && search_.Covers(covers, rule.when) ? winner : std::nullopt;
  }

 private:
  using ActionSet = std::bitset<kMaxActions>;

  // Whether `low` cannot win while both match.
  bool Displaces(const RuleSpec& high, const RuleSpec& low) const {
    const ActionSpec& winner = spec_.actions[high.action];
    const ActionSpec& loser = spec_.actions[low.action];
    if (!unhindered_[high.action] || (winner.takes_target && !loser.takes_target)) return false;
    // A third action could beat the winner and leave the loser's resources free, and up to
    // priority 0 so could idling.
    if ((rivals_[high.action] & ~rivals_[low.action]).any() || !rivals_[high.action][low.action] ||
        (high.priority <= 0 && !std::ranges::includes(loser.uses, winner.uses))) {
      return false;
    }
    // The lower rule may be meant for when the game leaves a perception out.
    return std::ranges::all_of(high.when, [&](const Condition& needed) {
      const size_t source = SourceSlotOf(spec_, needed);
      return !PerceptionIn(spec_, source).is_sent() ||
             std::ranges::any_of(low.when, [&](const Condition& known) {
               return SourceSlotOf(spec_, known) == source;
             });
    });
  }

  const ArchetypeSpec& spec_;
  CoverSearch search_;
  ActionSet unhindered_;                // Nothing in the file keeps these from starting.
  std::vector<ActionSet> rivals_;       // By action: those with which it shares a resource.
  std::vector<const RuleSpec*> rules_;  // The authored ones, highest priority first.
};

}  // namespace

void WarnOfOutrankedRules(const ArchetypeSpec& spec, std::vector<ArchetypeWarning>& warnings) {
  Tiers tiers(spec);
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    for (int i = 0; i < std::ssize(spec.motivations[m].rules); ++i) {
      const RuleSpec& rule = spec.motivations[m].rules[i];
      if (rule.origin != Origin::kAuthored) continue;
      const std::optional<int> winner = tiers.Outranker(rule);
      if (!winner) continue;
      warnings.push_back(
          {ArchetypeWarning::Subject::kRule, m, i,
           absl::StrCat("this rule for ", Quoted(spec.actions[rule.action].name),
                        " is always outranked: wherever it matches, an action of higher priority, "
                        "such as ",
                        Quoted(spec.actions[*winner].name),
                        ", takes its resources, unless the game refuses that or makes it "
                        "unavailable")});
    }
  }
}

}  // namespace mhics::internal
