// The evidence from which a rule is specialized: its credit in all, and its credit split by each
// value of each perception. Tallies are most of a brain's memory, so a perception's first value has
// no column: its figures are the totals less those of the other values.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TALLY_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TALLY_H_

#include <span>
#include <vector>

#include "mhics/engine/internal/vocabulary.h"

namespace mhics::internal::actor_critic {

// A tally starts with these. Each column after them is a weight and a gradient.
enum TallyField { kWeight, kGradient, kSquares, kUpdates, kTallyHeader };

// Where the column of a perception's second or later value starts.
inline int ColumnOf(const Vocabulary& vocabulary, int perception, int sensed) {
  return kTallyHeader + 2 * (vocabulary.Literal(perception, sensed) - 2 * (perception + 1));
}

inline int TallySize(const Vocabulary& vocabulary) {
  return kTallyHeader + 2 * (vocabulary.literals() - 2 * vocabulary.perceptions());
}

struct Evidence {
  float weight = 0;    // Sum of squared shares.
  float gradient = 0;  // Sum of shares times advantages.
};

// The evidence gathered while `perception` had the value `sensed`.
Evidence EvidenceFor(const Vocabulary& vocabulary, std::span<const float> tally, int perception,
                     int sensed);

// Leaves the tally with no difference between the values of `perception`.
void ForgetPerception(const Vocabulary& vocabulary, int perception, std::span<float> tally);

// The columns of the values that hold for the candidates in one slot.
void ListColumns(const Vocabulary& vocabulary, const Situation& situation, int slot,
                 std::vector<int>& columns);

// Adds one update. Returns whether it is time to look for a specialization.
inline bool Record(std::span<float> tally, const std::vector<int>& columns, float share,
                   float gradient) {
  constexpr float kUpdatesBetweenLooks = 16;
  constexpr float kMemory = 1000;
  const float weight = share * share;
  tally[kWeight] += weight;
  tally[kGradient] += gradient;
  tally[kSquares] += gradient * gradient;
  for (const int column : columns) {
    tally[column] += weight;
    tally[column + 1] += gradient;
  }
  if (++tally[kUpdates] < kUpdatesBetweenLooks) return false;
  tally[kUpdates] = 0;
  if (tally[kWeight] >= kMemory) {
    for (float& figure : tally) figure /= 2;
  }
  return true;
}

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_TALLY_H_
