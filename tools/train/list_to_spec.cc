#include "mhics/tools/train/list_to_spec.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "mhics/tools/train/features.h"
#include "mhics/tools/train/strengths.h"

namespace mhics::train {
namespace {

// An action is left open to trials and discovery only after so many chances to idle in its place.
constexpr int kOptionsForAnywhere = 100;

// The number with the fewest digits that is above `low`, and no more than `high`.
double Roundest(double low, double high) {
  if (low < 0 && high >= 0) return 0;
  for (int power = static_cast<int>(std::log10(std::max(std::abs(low), std::abs(high)))) + 1;
       power > -9; --power) {
    const double scale = std::pow(10.0, std::abs(power));
    for (const double step : {1.0, 0.5}) {
      // The nearest to the middle, and worked out so that 0.3 is not 0.30000000000000004.
      const double middle = low / 2 + high / 2;
      const double round = power >= 0 ? std::round(middle / scale / step) * step * scale
                                      : std::round(middle * scale / step) * step / scale;
      if (round > low && round <= high) return round;
    }
  }
  return high;
}

class SpecWriter {
 public:
  SpecWriter(const Probe& probe, const Dataset& data, const DecisionList& list)
      : probe_(probe), data_(data), list_(list), spec_(probe.base) {}

  ArchetypeSpec Write() && {
    AddTimers();
    const std::vector<double> strengths = StrengthsOf(data_, list_, spec_);
    std::vector<RuleSpec> rules;
    for (size_t i = 0; i < list_.size(); ++i) {
      const Entry& entry = list_[i];
      if (entry.goes_on) {
        spec_.actions[entry.action].persistence = strengths[i];
      } else {
        rules.push_back(
            {.when = ConditionsOf(entry), .action = entry.action, .strength = strengths[i]});
      }
    }
    std::ranges::stable_sort(rules, std::greater(), &RuleSpec::strength);
    for (MotivationSpec& motivation : spec_.motivations) {
      motivation.rules.insert(motivation.rules.end(), rules.begin(), rules.end());
    }
    SetScopes();
    return std::move(spec_);
  }

 private:
  void AddTimers() {
    for (const Entry& entry : list_) {
      for (const Literal& literal : entry.when) {
        const Feature& feature = data_.actions[entry.action].features[literal.feature];
        if (feature.on_target || feature.perception < probe_.first_timer ||
            timers_.contains(feature.perception)) {
          continue;
        }
        const int place = probe_.first_timer + static_cast<int>(timers_.size());
        InsertPerception(probe_.archetype->spec().perceptions[feature.perception], place, spec_);
        timers_[feature.perception] = place;
      }
    }
  }

  // Where the AI never idles, an action without a matching rule trails all others, and only a trial
  // can bring it in. Anywhere else it would be tried at once, in place of idling.
  void SetScopes() {
    for (int action = 0; action < std::ssize(spec_.actions) && !spec_.learning.explore; ++action) {
      ActionSpec& own = spec_.actions[action];
      const OptionTable& table = data_.actions[action];
      const auto proposes = [&](const RuleSpec& rule) { return rule.action == action; };
      const auto& motivations = probe_.base.motivations;
      const bool has_priority = std::ranges::any_of(motivations, [&](const MotivationSpec& one) {
        return std::ranges::any_of(one.rules, proposes);
      });
      if (own.explore || has_priority) continue;
      if (table.idle == 0 && table.size() >= kOptionsForAnywhere) {
        own.explore = Explore::kAnywhere;
      } else if (std::ranges::none_of(spec_.motivations.front().rules, proposes)) {
        own.explore = Explore::kWithinRules;
      }
    }
  }

  // Finds or adds a derived perception.
  Condition Derive(const PerceptionSpec& derived, bool on_target, int value) {
    std::vector<PerceptionSpec>& list = on_target ? spec_.target_perceptions : spec_.perceptions;
    const auto position = static_cast<int>(std::ranges::find(list, derived) - list.begin());
    if (position == std::ssize(list)) list.push_back(derived);
    return {on_target, position, {value}};
  }

  // Any threshold would do that splits the options which the rule's other conditions leave.
  double Threshold(const Entry& entry, const Literal& literal) const {
    std::vector<Literal> others = entry.when;
    std::erase(others, literal);
    const Entry wider = MakeRule(data_, entry.action, others);
    const Feature& feature = data_.actions[entry.action].features[literal.feature];
    double low = -kMaxScore;
    double high = kMaxScore;
    for (size_t option = 0; option < feature.bins.size(); ++option) {
      if (wider.matches->options[option] == 0 || feature.bins[option] == Feature::kUnknown)
        continue;
      const double number = feature.numbers[option];
      feature.bins[option] < literal.bin ? low = std::max(low, number)
                                         : high = std::min(high, number);
    }
    // A timer that has never started is infinite.
    return Roundest(low, std::min(high, low + 2 * std::abs(low) + 1e3));
  }

  void AddValues(const Feature& feature, const Literal& literal, Conditions& conditions) const {
    const auto reads_it = [&](const Condition& condition) {
      return condition.on_target == feature.on_target && condition.perception == feature.perception;
    };
    auto condition = std::ranges::find_if(conditions, reads_it);
    if (condition == conditions.end()) {
      condition = conditions.insert(condition, {feature.on_target, feature.perception});
      const auto& list = feature.on_target ? spec_.target_perceptions : spec_.perceptions;
      for (int value = 0; value < std::ssize(list[feature.perception].values); ++value) {
        condition->values.push_back(value);
      }
    }
    std::erase_if(condition->values, [&](int value) {
      const bool high =
          feature.kind == Feature::Kind::kBand ? value >= literal.bin : value == feature.value;
      return high != literal.at_least;
    });
  }

  // A pick is plainest among the targets that meet the rule's conditions, if that is the same.
  bool PicksAmongItsTargets(const Entry& entry, const Literal& pick) const {
    const OptionTable& table = data_.actions[entry.action];
    const Feature& feature = table.features[pick.feature];
    std::vector<Literal> others = entry.when;
    std::erase(others, pick);
    const auto number = std::ranges::find_if(table.features, [&](const Feature& one) {
      return one.kind == Feature::Kind::kNumber && one.on_target &&
             one.perception == feature.perception;
    });
    return std::ranges::equal(Picks(table, number->numbers, feature.highest, others),
                              entry.matches->options);
  }

  Conditions ConditionsOf(const Entry& entry) {
    const OptionTable& table = data_.actions[entry.action];
    Conditions conditions;
    const Literal* pick = nullptr;
    for (const Literal& literal : entry.when) {
      const Feature& feature = table.features[literal.feature];
      if (feature.kind == Feature::Kind::kPick) {
        pick = &literal;
      } else if (feature.kind == Feature::Kind::kNumber) {
        const bool added = !feature.on_target && timers_.contains(feature.perception);
        const Condition side =
            Derive({.kind = PerceptionKind::kThreshold,
                    .cuts = {Threshold(entry, literal)},
                    .number = added ? timers_.at(feature.perception) : feature.perception},
                   feature.on_target, literal.at_least ? 1 : 0);
        if (std::ranges::count(conditions, side) == 0) conditions.push_back(side);
      } else {
        AddValues(feature, literal, conditions);
      }
    }
    if (pick == nullptr) return conditions;
    const Feature& feature = table.features[pick->feature];
    Conditions among;
    if (PicksAmongItsTargets(entry, *pick)) {
      std::ranges::copy_if(conditions, std::back_inserter(among), &Condition::on_target);
    } else {
      for (const Literal& one : feature.among) AddValues(table.features[one.feature], one, among);
    }
    conditions.push_back(Derive({.kind = PerceptionKind::kPick,
                                 .number = feature.perception,
                                 .action = entry.action,
                                 .highest = feature.highest,
                                 .among = std::move(among)},
                                /*on_target=*/true, 1));
    return conditions;
  }

  const Probe& probe_;
  const Dataset& data_;
  const DecisionList& list_;
  ArchetypeSpec spec_;
  std::map<int, int> timers_;  // From their positions in the probe to those in `spec_`.
};

}  // namespace

ArchetypeSpec ListToSpec(const Probe& probe, const Dataset& data, const DecisionList& list) {
  return SpecWriter(probe, data, list).Write();
}

}  // namespace mhics::train
