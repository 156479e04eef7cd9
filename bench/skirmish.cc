#include "mhics/bench/skirmish.h"

#include <cmath>
#include <utility>

namespace mhics::bench {
namespace {

constexpr int kFramesBetweenChanges = 12;  // Of one perception, on average.

double Reading(const PerceptionSpec& perception, int value) {
  if (perception.kind != PerceptionKind::kBands) return value;
  return value == 0 ? perception.cuts.front() - 1 : perception.cuts[value - 1];
}

// From -1 to 1. The irrational steps make neighbouring entries unrelated.
double Pay(size_t motivation, int action, size_t perception, int value) {
  const double entry = 1 + static_cast<double>(motivation * 1009 + perception * 101) +
                       (action * 13 + 1) * (value * 7 + 3);
  return std::sin(entry * entry * 0.618034);
}

}  // namespace

Skirmish::Skirmish(std::shared_ptr<const Archetype> archetype, uint64_t seed)
    : archetype_(std::move(archetype)),
      own_(archetype_->spec().perceptions.size()),
      targets_(kTargets, std::vector<int>(archetype_->spec().target_perceptions.size())),
      earned_(archetype_->spec().motivations.size()) {
  Reseed(seed);
}

void Skirmish::Drift(const std::vector<PerceptionSpec>& perceptions, std::vector<int>& values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (random_() % kFramesBetweenChanges != 0) continue;
    values[i] = static_cast<int>(random_() % perceptions[i].values.size());
  }
}

void Skirmish::Observe(double time, ObservationBuilder& seen, bool still) {
  const ArchetypeSpec& spec = archetype_->spec();
  seen.Begin(time);
  if (!still) Drift(spec.perceptions, own_);
  for (int p = 0; p < std::ssize(own_); ++p)
    seen.Perceive(p, Reading(spec.perceptions[p], own_[p]));
  for (int target = 0; target < kTargets; ++target) {
    std::vector<int>& values = targets_[target];
    if (!still) Drift(spec.target_perceptions, values);
    seen.AddTarget(target);
    for (int p = 0; p < std::ssize(values); ++p) {
      seen.PerceiveTarget(p, Reading(spec.target_perceptions[p], values[p]));
    }
  }
  for (int m = 0; m < std::ssize(earned_); ++m) {
    if (spec.motivations[m].signal == Signal::kScore) {
      seen.Signal(m, SignalField::kOwn, earned_[m]);
    } else {
      seen.Signal(m, SignalField::kNeed, 0.5 - 0.5 * std::tanh(earned_[m] / 100));
    }
  }
}

void Skirmish::Act(const Decision& decision) {
  for (const ChosenAction& chosen : decision.actions) {
    for (size_t m = 0; m < earned_.size(); ++m) {
      for (size_t p = 0; p < own_.size(); ++p) earned_[m] += Pay(m, chosen.ref.action, p, own_[p]);
    }
  }
}

}  // namespace mhics::bench
