// The evidence from which a rule is specialized: its credit in all, and its credit split by each
// value of each perception. Tallies are much of a brain's memory, so a perception's first value has
// no column: its figures are the totals less those of the other values.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TALLY_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TALLY_H_

#include <cstdint>
#include <span>

#include "mhics/engine/internal/base/vocabulary.h"
#include "mhics/engine/internal/state/classifier_system.h"

namespace mhics::internal::actor_critic {

// A column is one word, so that adding words adds both of its figures. Each is in 64ths.
using Column = uint32_t;
inline constexpr int kTallyUnit = 64;
// The sum of squared shares.
constexpr int WeightOf(Column column) { return static_cast<uint16_t>(column); }
// The sum of shares times advantages.
constexpr int GradientOf(Column column) { return static_cast<int16_t>(column >> 16); }
constexpr Column MakeColumn(int weight, int gradient) {
  return static_cast<Column>(weight) + (static_cast<Column>(gradient) << 16);
}

// A tally starts with the updates since the last look at it, the sum of their squared gradients,
// and the column of them all.
enum TallyField { kUpdates, kSquares, kTotal, kTallyHeader };

// Where the column of a perception's second or later value is.
inline int ColumnOf(const Vocabulary& vocabulary, int perception, int sensed) {
  return kTallyHeader + vocabulary.Literal(perception, sensed) - 2 * (perception + 1);
}

inline int TallySize(const Vocabulary& vocabulary) {
  return kTallyHeader + vocabulary.literals() - 2 * vocabulary.perceptions();
}

// The evidence gathered while `perception` had the value `sensed`.
inline Column ColumnFor(const Vocabulary& vocabulary, TallyView tally, int perception, int sensed) {
  if (sensed > 1) return tally[ColumnOf(vocabulary, perception, sensed)];
  Column rest = tally[kTotal];
  for (int other = 2; other <= vocabulary.values(perception); ++other) {
    rest -= tally[ColumnOf(vocabulary, perception, other)];
  }
  return rest;
}

// Leaves the tally with no difference between the values of `perception`.
void ForgetPerception(const Vocabulary& vocabulary, int perception, Tally tally);

// Lists the columns of the values that hold for the candidates in one slot, and returns how many
// there are. `columns` has room for one for each perception.
int ListColumns(const Vocabulary& vocabulary, const Situation& situation, int slot, int* columns);

// Halves the tally if it is old, or has no room for the updates until the next look.
void Age(Tally tally);

inline constexpr uint32_t kUpdatesBetweenLooks = 16;
// The most that one update may add. Its weight is at most 1.
inline constexpr int kMaxGradient = 10;

// Adds one update. Returns whether it is time to look for a specialization.
inline bool Record(Tally tally, std::span<const int> columns, Column update) {
  tally[kSquares] += GradientOf(update) * GradientOf(update);
  tally[kTotal] += update;
  for (const int column : columns) tally[column] += update;
  if (++tally[kUpdates] < kUpdatesBetweenLooks) return false;
  tally[kUpdates] = 0;
  Age(tally);
  return true;
}

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TALLY_H_
