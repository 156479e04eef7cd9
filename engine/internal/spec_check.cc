#include "mhics/engine/internal/spec_check.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/exact_text.h"
#include "mhics/engine/learners.h"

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
    for (const PerceptionSpec& perception : spec_.perceptions) {
      Perception(perception);
      Require(!perception.name.starts_with("target."), "'target.' is kept for target perceptions");
    }
    for (const PerceptionSpec& perception : spec_.target_perceptions) {
      Perception(perception);
      Require(perception.hysteresis == 0, "a target's perception cannot have hysteresis");
    }
    for (const ActionSpec& action : spec_.actions) Action(action);
    for (const MotivationSpec& motivation : spec_.motivations) Motivation(motivation);
    Learning(spec_.learning);
    MatcherSize();
  }

  void Rule(const RuleSpec& rule) {
    if (!rule.name.empty()) Name(rule.name);
    Range("a rule's strength", rule.strength.value_or(0), -kMaxSetting, kMaxSetting);
    Require(!rule.fallback || rule.origin == Origin::kDiscovered,
            "only a discovered rule can be a fallback");
    if (Position("an action", rule.action, spec_.actions.size())) {
      When(rule.when, spec_.actions[rule.action]);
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
      if constexpr (std::is_same_v<Entry, std::string>) {
        unique(names, entry, "are");
      } else {
        unique(names, entry.name, "are");
        if (!entry.was.empty()) unique(earlier_names, entry.was, "were");
      }
    }
  }

  void Perception(const PerceptionSpec& perception) {
    place_ = absl::StrCat("perception '", perception.name, "': ");
    Names("values", perception.values, 1, kMaxValues);
    Range("hysteresis", perception.hysteresis, 0, kMaxScore);
    if (perception.kind != PerceptionKind::kBands) {
      Require(perception.cuts.empty() && perception.hysteresis == 0,
              "only bands have cuts and hysteresis");
      return;
    }
    const std::vector<double>& cuts = perception.cuts;
    Require(cuts.size() + 1 == perception.values.size(), "needs one cut fewer than it has bands");
    for (const double cut : cuts) Range("a cut", cut, -kMaxScore, kMaxScore);
    Require(std::adjacent_find(cuts.begin(), cuts.end(), std::greater_equal()) == cuts.end(),
            "its cuts must ascend");
  }

  void When(const Conditions& conditions, const ActionSpec& action) {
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
      for (const int value : condition.values) {
        Position("a value", value, perceptions[condition.perception].values.size());
      }
    }
  }

  void Action(const ActionSpec& action) {
    place_ = absl::StrCat("action '", action.name, "': ");
    for (const int resource : action.uses) Position("a resource", resource, spec_.resources.size());
    Range("commit", action.commit, 0, kMaxSetting);
    Range("cooldown", action.cooldown, 0, kMaxSetting);
    Range("the number of never clauses", static_cast<double>(action.never.size()), 0, kMaxRules);
    for (const Conditions& clause : action.never) When(clause, action);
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
    for (PerceptionSpec& perception : *perceptions) {
      if (perception.kind == PerceptionKind::kBool) perception.values = {{"false"}, {"true"}};
    }
  }
  for (ActionSpec& action : spec.actions) {
    SortUnique(action.uses);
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
