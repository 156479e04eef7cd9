#include "mhics/engine/internal/actor_critic/value.h"

#include <algorithm>

namespace mhics::internal::actor_critic {
namespace {

// Both are shared among the perceptions. The second parts have no trace, so they take larger steps.
constexpr double kValueRate = 0.004;
constexpr double kPivotRate = 0.02;
// A new pivot's parts start from nothing, so it must matter this many times as much.
constexpr double kPivotMargin = 1.4;

bool Holds(const Pivot& pivot, std::span<const Sensed> perceptions) {
  return pivot.value != kUnknown && perceptions[pivot.perception] == pivot.value;
}

// Over the values that a perception can be sent with.
double MeanPart(const Vocabulary& vocabulary, const Critic& critic, int perception,
                float LiteralValue::*part) {
  double sum = 0;
  for (int value = 1; value <= vocabulary.values(perception); ++value) {
    sum += critic.values[vocabulary.Literal(perception, value)].*part;
  }
  return sum / vocabulary.values(perception);
}

// What the second parts have in common is the pivot's own worth. Moving it there changes no
// situation's value, and lets the pivot be compared with its rivals.
void GatherInPivot(const Vocabulary& vocabulary, Critic& critic) {
  double gathered = 0;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    const auto mean =
        static_cast<float>(MeanPart(vocabulary, critic, perception, &LiteralValue::with_pivot));
    for (int value = kUnknown; value <= vocabulary.values(perception); ++value) {
      critic.values[vocabulary.Literal(perception, value)].with_pivot -= mean;
    }
    gathered += mean;
  }
  critic.values[vocabulary.Literal(critic.pivot.perception, critic.pivot.value)].always +=
      static_cast<float>(gathered);
}

}  // namespace

double ValueOf(const Vocabulary& vocabulary, const Critic& critic,
               std::span<const Sensed> perceptions, std::span<const uint8_t> targets) {
  double always = 0;
  for (size_t i = 0; i < targets.size(); ++i) {
    always += critic.values[vocabulary.own_literals() + i].always * static_cast<float>(targets[i]);
  }
  double with_pivot = 0;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    const LiteralValue& parts =
        critic.values[vocabulary.Literal(perception, perceptions[perception])];
    always += parts.always;
    with_pivot += parts.with_pivot;
  }
  return Holds(critic.pivot, perceptions) ? always + with_pivot : always;
}

void LearnValue(const Vocabulary& vocabulary, std::span<const Sensed> perceptions,
                std::span<const float> trace, double error, Critic& critic) {
  const double share = error / std::max(1.0, vocabulary.own_perceptions() +
                                                 double{kTargetWeight} * kMostTargetsCounted *
                                                     vocabulary.target_perceptions());
  const auto step = static_cast<float>(kValueRate * share);
  for (size_t i = 0; i < trace.size(); ++i) critic.values[i].always += step * trace[i];
  if (!Holds(critic.pivot, perceptions)) return;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    if (perception == critic.pivot.perception) continue;
    critic.values[vocabulary.Literal(perception, perceptions[perception])].with_pivot +=
        static_cast<float>(kPivotRate * share);
  }
}

void ReviewPivot(const Vocabulary& vocabulary, Critic& critic) {
  if (critic.pivot.value != kUnknown) GatherInPivot(vocabulary, critic);
  Pivot best = critic.pivot;
  double most = 0;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    const double mean = MeanPart(vocabulary, critic, perception, &LiteralValue::always);
    for (int value = 1; value <= vocabulary.values(perception); ++value) {
      const Pivot pivot = {static_cast<uint16_t>(perception), static_cast<Sensed>(value)};
      const double lead = critic.values[vocabulary.Literal(perception, value)].always - mean;
      // Two values are equally far from their mean. The better wins, whichever is listed first.
      const double matters =
          (pivot == critic.pivot ? kPivotMargin : 1) * std::max(lead, -0.99 * lead);
      if (matters <= most) continue;
      most = matters;
      best = pivot;
    }
  }
  if (best != critic.pivot) SetPivot(best, critic);
}

}  // namespace mhics::internal::actor_critic
