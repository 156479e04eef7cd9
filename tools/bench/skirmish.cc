#include "mhics/tools/bench/skirmish.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mhics::bench {
namespace {

double Reading(const PerceptionSpec& perception, int value) {
  if (perception.kind != PerceptionKind::kBands) return value;
  return value == 0 ? perception.cuts.front() - 1 : perception.cuts[value - 1];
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
    for (const PerceptionSpec& perception : spec.perceptions) perceptions.push_back(&perception);
    for (int target = 0; target < kTargets; ++target) {
      for (const PerceptionSpec& perception : spec.target_perceptions) {
        perceptions.push_back(&perception);
      }
    }
    for (int p = 0; p < std::ssize(spec.perceptions); ++p) {
      std::vector<double>& row = pay.emplace_back();
      for (int value = 0; value < std::ssize(spec.perceptions[p].values); ++value) {
        for (int action = 0; action < std::ssize(spec.actions); ++action) {
          for (int m = 0; m < std::ssize(spec.motivations); ++m) {
            row.push_back(Pay(m, action, p, value));
          }
        }
      }
    }
  }

  std::shared_ptr<const Archetype> archetype;
  std::vector<const PerceptionSpec*> perceptions;  // In the order of `values_`.
  std::vector<std::vector<double>> pay;  // By own perception; then by value, action and motivation.
};

Skirmish::Skirmish(std::shared_ptr<const Archetype> archetype, uint64_t seed)
    : tables_(std::make_shared<const Tables>(std::move(archetype))),
      values_(tables_->perceptions.size()),
      earnings_(tables_->archetype->spec().motivations.size()) {
  Reseed(seed);
}

void Skirmish::Observe(double time, ObservationBuilder& seen, bool still) {
  const ArchetypeSpec& spec = tables_->archetype->spec();
  if (!still && !values_.empty()) {
    const size_t changing = random_() % values_.size();
    const size_t values = tables_->perceptions[changing]->values.size();
    const size_t step = 1 + random_() % std::max<size_t>(values - 1, 1);
    values_[changing] = static_cast<uint8_t>((values_[changing] + step) % values);
  }
  seen.Begin(time);
  const uint8_t* value = values_.data();
  for (int p = 0; p < std::ssize(spec.perceptions); ++p) {
    seen.Perceive(p, Reading(spec.perceptions[p], *value++));
  }
  for (int target = 0; target < kTargets; ++target) {
    seen.AddTarget(target);
    for (int p = 0; p < std::ssize(spec.target_perceptions); ++p) {
      seen.PerceiveTarget(p, Reading(spec.target_perceptions[p], *value++));
    }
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
  for (const ChosenAction& chosen : decision.actions) {
    for (size_t p = 0; p < tables_->pay.size(); ++p) {
      const double* pay =
          &tables_->pay[p][(values_[p] * actions + chosen.ref.action) * motivations];
      for (size_t m = 0; m < motivations; ++m) earnings_[m].rate += pay[m];
    }
  }
}

}  // namespace mhics::bench
