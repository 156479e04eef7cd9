#include "mhics/engine/internal/actor_critic/tally.h"

namespace mhics::internal::actor_critic {

Evidence EvidenceFor(const Vocabulary& vocabulary, std::span<const float> tally, int perception,
                     int sensed) {
  if (sensed > 1) {
    const int column = ColumnOf(vocabulary, perception, sensed);
    return {tally[column], tally[column + 1]};
  }
  Evidence rest = {tally[kWeight], tally[kGradient]};
  for (int other = 2; other <= vocabulary.values(perception); ++other) {
    const int column = ColumnOf(vocabulary, perception, other);
    rest.weight -= tally[column];
    rest.gradient -= tally[column + 1];
  }
  return rest;
}

void ForgetPerception(const Vocabulary& vocabulary, int perception, std::span<float> tally) {
  for (int sensed = 2; sensed <= vocabulary.values(perception); ++sensed) {
    const int column = ColumnOf(vocabulary, perception, sensed);
    tally[column + 1] = tally[kGradient] * tally[column] / tally[kWeight];
  }
}

void ListColumns(const Vocabulary& vocabulary, const Situation& situation, int slot,
                 std::vector<int>& columns) {
  columns.clear();
  const int own = vocabulary.own_perceptions();
  for (int i = 0; i < own; ++i) {
    if (situation.own[i] > 1) columns.push_back(ColumnOf(vocabulary, i, situation.own[i]));
  }
  if (slot == 0) return;
  const int width = vocabulary.target_perceptions();
  const Sensed* target = situation.targets + static_cast<size_t>(slot - 1) * width;
  for (int i = 0; i < width; ++i) {
    if (target[i] > 1) columns.push_back(ColumnOf(vocabulary, own + i, target[i]));
  }
}

}  // namespace mhics::internal::actor_critic
