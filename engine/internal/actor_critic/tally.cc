#include "mhics/engine/internal/actor_critic/tally.h"

#include <algorithm>
#include <cstdlib>

namespace mhics::internal::actor_critic {

void ForgetPerception(const Vocabulary& vocabulary, int perception, Tally tally) {
  const Column total = tally[kTotal];
  for (int sensed = 2; sensed <= vocabulary.values(perception); ++sensed) {
    Column& column = tally[ColumnOf(vocabulary, perception, sensed)];
    column = MakeColumn(WeightOf(column),
                        GradientOf(total) * WeightOf(column) / std::max(1, WeightOf(total)));
  }
}

void Age(Tally tally) {
  constexpr int kRememberedWeight = 1000 * kTallyUnit;
  constexpr int kGrowth = kUpdatesBetweenLooks * (kMaxGradient * kTallyUnit + 1);
  static_assert(kRememberedWeight + kUpdatesBetweenLooks * (kTallyUnit + 1) <= UINT16_MAX);
  int greatest = 0;
  for (const Column column : tally.subspan(kTotal)) {
    greatest = std::max(greatest, std::abs(GradientOf(column)));
  }
  if (WeightOf(tally[kTotal]) < kRememberedWeight && greatest + kGrowth <= INT16_MAX) return;
  tally[kSquares] /= 2;
  for (Column& column : tally.subspan(kTotal)) {
    column = MakeColumn(WeightOf(column) / 2, GradientOf(column) / 2);
  }
}

int ListColumns(const Vocabulary& vocabulary, const Situation& situation, int slot, int* columns) {
  int count = 0;
  const auto list = [&](int perception, Sensed value) {
    columns[count] = ColumnOf(vocabulary, perception, value);
    count += value > 1 ? 1 : 0;
  };
  const int own = vocabulary.own_perceptions();
  for (int i = 0; i < own; ++i) list(i, situation.own[i]);
  if (slot == 0) return count;
  const int width = vocabulary.target_perceptions();
  const Sensed* target = situation.targets + static_cast<size_t>(slot - 1) * width;
  for (int i = 0; i < width; ++i) list(own + i, target[i]);
  return count;
}

}  // namespace mhics::internal::actor_critic
