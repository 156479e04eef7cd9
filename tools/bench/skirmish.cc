#include "mhics/tools/bench/skirmish.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace mhics::bench {
namespace {

// For each perception that a game sends, a reading for each of its values. A plain number has one
// on every side of its thresholds.
std::vector<std::vector<double>> ReadingsOf(const std::vector<PerceptionSpec>& list) {
  std::vector<std::vector<double>> all;
  for (int p = 0; p < std::ssize(list) && list[p].is_sent(); ++p) {
    std::vector<double>& readings = all.emplace_back(list[p].cuts);
    if (!list[p].is_number()) {
      readings.resize(list[p].values.size());
      std::iota(readings.begin(), readings.end(), 0);
      continue;
    }
    for (const PerceptionSpec& derived : list) {
      if (list[p].kind == PerceptionKind::kNumber && derived.kind == PerceptionKind::kThreshold &&
          derived.number == p) {
        readings.push_back(derived.cuts.front());
      }
    }
    if (readings.empty()) readings.push_back(1);  // It must still vary, for a pick.
    std::ranges::sort(readings);
    readings.insert(readings.begin(), readings.front() - 1);
  }
  return all;
}

// The actions on whose finish a sequence, a memory or a timer waits.
std::vector<bool> AwaitedActions(const ArchetypeSpec& spec) {
  std::vector<bool> awaited(spec.actions.size());
  for (size_t action = 0; action < awaited.size(); ++action) {
    if (!spec.actions[action].sets.empty()) awaited[action] = true;
    for (const int step : spec.actions[action].steps) awaited[step] = true;
  }
  for (const PerceptionSpec& timer : spec.perceptions) {
    if (timer.kind == PerceptionKind::kTimer && timer.action) awaited[*timer.action] = true;
  }
  return awaited;
}

// From -1 to 1. The irrational steps make neighbouring entries unrelated.
double Pay(int motivation, int action, int perception, int value) {
  const double entry =
      1 + motivation * 1009 + perception * 101 + (action * 13 + 1) * (value * 7 + 3);
  return std::sin(entry * entry * 0.618034);
}

}  // namespace

struct Skirmish::Tables {
  explicit Tables(std::shared_ptr<const Archetype> of) : archetype(std::move(of)) {
    const ArchetypeSpec& spec = archetype->spec();
    readings = ReadingsOf(spec.perceptions);
    own = static_cast<int>(readings.size());
    const std::vector<std::vector<double>> seen = ReadingsOf(spec.target_perceptions);
    of_target = static_cast<int>(seen.size());
    for (int target = 0; target < kTargets; ++target) {
      readings.insert(readings.end(), seen.begin(), seen.end());
    }
    awaited = AwaitedActions(spec);
    for (int p = 0; p < own; ++p) {
      std::vector<double>& row = pay.emplace_back();
      for (int value = 0; value < std::ssize(readings[p]); ++value) {
        for (int action = 0; action < std::ssize(spec.actions); ++action) {
          for (int m = 0; m < std::ssize(spec.motivations); ++m) {
            row.push_back(Pay(m, action, p, value));
          }
        }
      }
    }
  }

  std::shared_ptr<const Archetype> archetype;
  int own = 0;  // How many perceptions are sent, as is the next.
  int of_target = 0;
  std::vector<std::vector<double>> readings;  // In the order of `values_`; then by value.
  std::vector<bool> awaited;                  // By action.
  std::vector<std::vector<double>> pay;  // By own perception; then by value, action and motivation.
};

Skirmish::Skirmish(std::shared_ptr<const Archetype> archetype, uint64_t seed)
    : tables_(std::make_shared<const Tables>(std::move(archetype))),
      values_(tables_->readings.size()),
      earnings_(tables_->archetype->spec().motivations.size()) {
  Reseed(seed);
}

void Skirmish::Observe(double time, ObservationBuilder& seen, bool still) {
  const ArchetypeSpec& spec = tables_->archetype->spec();
  if (!still && !values_.empty()) {
    const size_t changing = random_() % values_.size();
    const size_t values = tables_->readings[changing].size();
    const size_t step = 1 + random_() % std::max<size_t>(values - 1, 1);
    values_[changing] = static_cast<uint8_t>((values_[changing] + step) % values);
  }
  seen.Begin(time);
  size_t entry = 0;
  for (int p = 0; p < tables_->own; ++p, ++entry) {
    seen.Perceive(p, tables_->readings[entry][values_[entry]]);
  }
  for (int target = 0; target < kTargets; ++target) {
    seen.AddTarget(target);
    for (int p = 0; p < tables_->of_target; ++p, ++entry) {
      seen.PerceiveTarget(p, tables_->readings[entry][values_[entry]]);
    }
  }
  if (!still) {
    for (const ActionRef& action : finishing_) seen.Finished(action);
  }
  const double elapsed = std::max(0.0, time - std::exchange(time_, time));
  for (int m = 0; m < std::ssize(earnings_); ++m) {
    const double total = earnings_[m].total += earnings_[m].rate * elapsed;
    if (spec.motivations[m].signal == Signal::kScore) {
      seen.Signal(m, SignalField::kOwn, total);
    } else {
      seen.Signal(m, SignalField::kNeed, 0.5 - 0.5 * std::tanh(total / 100));
    }
  }
}

void Skirmish::Act(const Decision& decision) {
  const size_t actions = tables_->archetype->spec().actions.size();
  const size_t motivations = earnings_.size();
  for (Earnings& earnings : earnings_) earnings.rate = 0;
  finishing_.clear();
  for (const ChosenAction& chosen : decision.actions) {
    if (tables_->awaited[chosen.ref.action]) finishing_.push_back(chosen.ref);
    for (size_t p = 0; p < tables_->pay.size(); ++p) {
      const double* pay =
          &tables_->pay[p][(values_[p] * actions + chosen.ref.action) * motivations];
      for (size_t m = 0; m < motivations; ++m) earnings_[m].rate += pay[m];
    }
  }
}

}  // namespace mhics::bench
