#include "mhics/engine/internal/spec_check.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/exact_text.h"
#include "mhics/engine/learners.h"
#include "mhics/engine/sequences.h"

namespace mhics::internal {
namespace {

// The matcher keeps a bit for each pair of a value and a rule, so a short file within every other
// limit could still ask for gigabytes.
constexpr int64_t kMaxMatcherBits = 100'000'000;

// The engine links no library for text, and Protobuf would not read a stored name back otherwise.
bool IsUtf8(std::string_view text) {
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};  // By length.
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const int length = std::countl_one(lead);
    if (length == 1 || length > 4) return false;
    char32_t code = lead & (0x7FU >> length);
    for (int i = 1; i < length; ++i) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[at++] & 0x3FU);
    }
    if (code < kSmallest[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
      return false;
  }
  return true;
}

void FillIn(const std::vector<PerceptionSpec>& list, PerceptionSpec& perception) {
  using enum PerceptionKind;
  if (perception.kind == kBool) perception.values = {{"false"}, {"true"}};
  if (perception.kind == kNumber || perception.kind == kTimer) perception.values = {{"known"}};
  if (perception.kind == kThreshold && !perception.cuts.empty()) {
    const std::string cut = ExactText(perception.cuts.front());
    perception.values = {{"below " + cut}, {"at least " + cut}};
  }
  if (perception.kind == kPick) {
    const std::string best = perception.highest ? "the highest" : "the lowest";
    perception.values = {{"not " + best}, {best}};
    Normalize(perception.among);
  }
  if (perception.is_derived() && perception.number >= 0 && perception.number < std::ssize(list)) {
    perception.name = list[perception.number].name;
    perception.was.clear();
  }
}

void SortUnique(std::vector<int>& positions) {
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
}

// Keeps the first fault, with the entry in which it was found.
class Checker {
 public:
  explicit Checker(const ArchetypeSpec& spec) : spec_(spec) {}

  const absl::Status& status() const { return status_; }

  void Archetype() {
    Name(spec_.name);
    if (!spec_.export_id.empty()) Name(spec_.export_id);
    Names("resources", spec_.resources, 0, kMaxResources);
    Names("perceptions", spec_.perceptions, 0, kMaxPerceptions);
    Names("target perceptions", spec_.target_perceptions, 0,
          kMaxPerceptions - static_cast<int>(spec_.perceptions.size()));
    Names("actions", spec_.actions, 1, kMaxActions);
    Names("motivations", spec_.motivations, 1, kMaxMotivations);
    if (!spec_.extends.empty()) Name(spec_.extends);
    Require(IsUtf8(spec_.overrides), "its overrides are not valid UTF-8");
    Order(spec_.perceptions);
    Order(spec_.target_perceptions);
    for (const PerceptionSpec& perception : spec_.perceptions) {
      Perception(perception, spec_.perceptions);
      Require(perception.kind != PerceptionKind::kPick, "only a target can be picked");
      Require(!perception.name.starts_with("target."), "'target.' is kept for target perceptions");
    }
    for (const PerceptionSpec& perception : spec_.target_perceptions) {
      Perception(perception, spec_.target_perceptions);
      Require(perception.hysteresis == 0, "a target's perception cannot have hysteresis");
      Require(perception.is_sent() || perception.is_derived(), "nothing of a target is remembered");
    }
    for (const ActionSpec& action : spec_.actions) Action(action);
    if (const std::vector<int> cycle = FindStepCycle(spec_.actions); !cycle.empty()) {
      place_ = absl::StrCat("action '", spec_.actions[cycle.front()].name, "': ");
      Require(false, "its steps lead back to it");
    }
    for (const MotivationSpec& motivation : spec_.motivations) Motivation(motivation);
    Learning(spec_.learning);
    place_.clear();
    Range("expire_after", spec_.expire_after.value_or(1), 1, kMaxExpiry);
    place_ = "difficulty: ";
    Range("target", spec_.difficulty_target.value_or(0), 0, 1);
    MatcherSize();
  }

  void Rule(const RuleSpec& rule) {
    if (!rule.name.empty()) Name(rule.name);
    Range("a rule's strength", rule.strength.value_or(0), -kMaxSetting, kMaxSetting);
    Require(!rule.fallback || rule.origin == Origin::kDiscovered,
            "only a discovered rule can be a fallback");
    Range("a rule's priority", rule.priority, -kMaxSetting, kMaxSetting);
    Range("a rule's prior", rule.prior.value_or(0), 0, 1);
    Require(rule.origin == Origin::kAuthored || (rule.priority == 0 && !rule.prior),
            "only an authored rule can have a priority or a prior");
    if (Position("an action", rule.action, spec_.actions.size())) {
      When(rule.when, spec_.actions[rule.action], /*picks_for=*/rule.action);
    }
  }

 private:
  bool Require(bool holds, absl::string_view fault) {
    if (!holds && status_.ok()) status_ = absl::InvalidArgumentError(absl::StrCat(place_, fault));
    return holds;
  }

  void Range(absl::string_view what, double value, double low, double high) {
    if (value >= low && value <= high) return;
    Require(false, absl::StrCat(what, " must be from ", ExactText(low), " to ", ExactText(high),
                                ", not ", ExactText(value)));
  }

  bool Position(absl::string_view what, int position, size_t count) {
    return (position >= 0 && static_cast<size_t>(position) < count) ||
           Require(false, absl::StrCat("refers to ", what, " that does not exist"));
  }

  void Name(const std::string& name) {
    Range("a name's length in bytes", static_cast<double>(name.size()), 1, kMaxNameBytes);
    Require(IsUtf8(name), "a name is not valid UTF-8");
  }

  template <typename Entry>
  void Names(absl::string_view what, const std::vector<Entry>& entries, int least, int most) {
    Range(absl::StrCat("the number of ", what), static_cast<double>(entries.size()), least, most);
    std::set<std::string_view> names;
    std::set<std::string_view> earlier_names;
    const auto unique = [&](std::set<std::string_view>& seen, const std::string& name,
                            absl::string_view verb) {
      Name(name);
      if (seen.insert(name).second) return;
      Require(false, absl::StrCat("two ", what, " ", verb, " named '", name, "'"));
    };
    for (const Entry& entry : entries) {
      if constexpr (std::is_same_v<Entry, PerceptionSpec>) {
        if (entry.is_derived()) continue;
      }
      if constexpr (std::is_same_v<Entry, std::string>) {
        unique(names, entry, "are");
      } else {
        unique(names, entry.name, "are");
        if (!entry.was.empty()) unique(earlier_names, entry.was, "were");
      }
    }
  }

  void Order(const std::vector<PerceptionSpec>& list) {
    Require(std::ranges::is_partitioned(list, &PerceptionSpec::is_sent) &&
                std::ranges::is_partitioned(list, std::not_fn(&PerceptionSpec::is_derived)),
            "the perceptions that a game sends must come first, and derived ones last");
  }

  void Derived(const PerceptionSpec& perception, const std::vector<PerceptionSpec>& list) {
    if (Position("a perception", perception.number, list.size())) {
      Require(list[perception.number].is_number(), "only a number can be compared or picked by");
    }
    if (perception.kind != PerceptionKind::kPick) return;
    Require(perception.action.has_value(), "a pick needs an action");
    Require(std::ranges::all_of(perception.among, &Condition::on_target),
            "a pick is among targets, so its conditions must read the target");
    When(perception.among, {.takes_target = true});
  }

  void Perception(const PerceptionSpec& perception, const std::vector<PerceptionSpec>& list) {
    place_ = absl::StrCat("perception '", perception.name, "': ");
    Names("values", perception.values, 1, kMaxValues);
    Range("hysteresis", perception.hysteresis, 0, kMaxScore);
    Require(!perception.memory || perception.kind <= PerceptionKind::kValues,
            "a memory is a bool or a list of values");
    if (perception.action) Position("an action", *perception.action, spec_.actions.size());
    if (perception.is_derived()) Derived(perception, list);
    if (perception.kind != PerceptionKind::kBands &&
        perception.kind != PerceptionKind::kThreshold) {
      Require(perception.cuts.empty() && perception.hysteresis == 0,
              "only bands have cuts and hysteresis");
      return;
    }
    const std::vector<double>& cuts = perception.cuts;
    Require(cuts.size() + 1 == perception.values.size(), "needs one cut fewer than it has bands");
    Require(perception.kind == PerceptionKind::kBands || cuts.size() == 1, "needs one threshold");
    for (const double cut : cuts) Range("a cut", cut, -kMaxScore, kMaxScore);
    Require(std::adjacent_find(cuts.begin(), cuts.end(), std::greater_equal()) == cuts.end(),
            "its cuts must ascend");
  }

  void When(const Conditions& conditions, const ActionSpec& action, int picks_for = -1) {
    const Condition* previous = nullptr;
    for (const Condition& condition : conditions) {
      const auto& perceptions = condition.on_target ? spec_.target_perceptions : spec_.perceptions;
      Require(!condition.on_target || action.takes_target,
              "a condition reads the target of an action that takes none");
      Require(previous == nullptr || previous->on_target != condition.on_target ||
                  previous->perception != condition.perception,
              "two conditions read one perception");
      previous = &condition;
      if (!Position("a perception", condition.perception, perceptions.size())) continue;
      const PerceptionSpec& read = perceptions[condition.perception];
      for (const int value : condition.values) Position("a value", value, read.values.size());
      Require(read.kind != PerceptionKind::kNumber && read.kind != PerceptionKind::kTimer,
              "a condition on a number needs a threshold");
      Require(read.kind != PerceptionKind::kThreshold || condition.values.size() == 1,
              "a condition on a threshold needs one of its two sides");
      if (read.kind != PerceptionKind::kPick) continue;
      Require(read.action == std::exchange(picks_for, -1) && condition.values == std::vector{1},
              "only a rule can pick a target, once, and for its own action");
    }
  }

  void Action(const ActionSpec& action) {
    place_ = absl::StrCat("action '", action.name, "': ");
    for (const int resource : action.uses) Position("a resource", resource, spec_.resources.size());
    Range("commit", action.commit, 0, kMaxSetting);
    Range("cooldown", action.cooldown, 0, kMaxSetting);
    Range("persistence", action.persistence, 0, kMaxSetting);
    Range("the number of never clauses", static_cast<double>(action.never.size()), 0, kMaxRules);
    for (const Conditions& clause : action.never) When(clause, action);
    When(action.required, action);
    Range("timeout", action.timeout, 0, kMaxSetting);
    Range("the number of steps", static_cast<double>(action.steps.size()), 0, kMaxSteps);
    for (const int step : action.steps) Position("a step", step, spec_.actions.size());
    for (const auto& [perception, value] : action.sets) {
      if (!Position("a memory", perception, spec_.perceptions.size())) continue;
      Require(spec_.perceptions[perception].memory, "only a memory can be set");
      Position("a value", value, spec_.perceptions[perception].values.size());
    }
  }

  void Motivation(const MotivationSpec& motivation) {
    place_ = absl::StrCat("motivation '", motivation.name, "': ");
    Range("personality", motivation.personality, 0, kMaxSetting);
    Range("the number of rules", static_cast<double>(motivation.rules.size()), 0, kMaxRules);
    for (const RuleSpec& rule : motivation.rules) Rule(rule);
  }

  void Learning(const LearningSpec& learning) {
    place_ = "learning: ";
    Position("a learner", static_cast<int>(learning.learner), LearnerNames().size());
    Range("exploration", learning.exploration, 0, kMaxSetting);
    Range("horizon", learning.horizon, 0, kMaxSetting);
    Range("max_gap", learning.max_gap, 0, kMaxSetting);
    Require(learning.horizon > 0 && learning.max_gap > 0, "horizon and max_gap must be above 0");
    Range("max_rules", learning.max_rules, 10, kMaxRules);
    Range("control_group", learning.control_group, 0, 1);
    Range("trials", learning.trials.value_or(0), 0, 1);
    const PaperSettings& paper = learning.paper;
    Range("learning_rate", paper.learning_rate, 0, 1);
    Range("eval_rate", paper.eval_rate, 0, 1);
    Range("initial_eval", paper.initial_eval, 0, kMaxSetting);
    Range("min_eval", paper.min_eval, 0, kMaxSetting);
    Range("initial_strength", paper.initial_strength, -kMaxSetting, kMaxSetting);
    Range("covering_strength", paper.covering_strength, -kMaxSetting, kMaxSetting);
    Range("noise", paper.noise, 0, kMaxSetting);
    Range("noise_hold", paper.noise_hold, 0, kMaxSetting);
  }

  void MatcherSize() {
    place_.clear();
    int64_t values = 0;
    for (const auto* perceptions : {&spec_.perceptions, &spec_.target_perceptions}) {
      for (const PerceptionSpec& perception : *perceptions) values += std::ssize(perception.values);
    }
    int64_t rules = 0;
    for (const ActionSpec& action : spec_.actions) rules += std::ssize(action.never);
    for (const MotivationSpec& motivation : spec_.motivations)
      rules += std::ssize(motivation.rules);
    Require(values * rules <= kMaxMatcherBits,
            absl::StrCat(values, " values of perceptions times ", rules,
                         " rules and never clauses is more than the limit of ", kMaxMatcherBits));
  }

  const ArchetypeSpec& spec_;
  std::string place_;
  absl::Status status_;
};

}  // namespace

void Normalize(Conditions& conditions) {
  for (Condition& condition : conditions) SortUnique(condition.values);
  std::sort(conditions.begin(), conditions.end(), [](const Condition& a, const Condition& b) {
    return std::tie(a.on_target, a.perception) < std::tie(b.on_target, b.perception);
  });
}

void Normalize(ArchetypeSpec& spec) {
  for (auto* perceptions : {&spec.perceptions, &spec.target_perceptions}) {
    for (PerceptionSpec& perception : *perceptions) FillIn(*perceptions, perception);
  }
  InheritFromSteps(spec.actions);
  for (ActionSpec& action : spec.actions) {
    SortUnique(action.uses);
    Normalize(action.required);
    std::ranges::sort(action.sets);
    for (Conditions& clause : action.never) Normalize(clause);
  }
  for (MotivationSpec& motivation : spec.motivations) {
    for (RuleSpec& rule : motivation.rules) Normalize(rule.when);
  }
}

absl::Status CheckSpec(const ArchetypeSpec& spec) {
  Checker checker(spec);
  checker.Archetype();
  return checker.status();
}

}  // namespace mhics::internal
