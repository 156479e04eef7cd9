#include "mhics/engine/internal/condition_index.h"

#include <algorithm>
#include <array>

namespace mhics::internal {

void ConditionIndex::Add(const Vocabulary& vocabulary, const Conditions& conditions,
                         bool unknown_holds) {
  const int entry = accepts_.AddColumn();
  for (int literal = 0; literal < vocabulary.literals(); ++literal) accepts_.Set(literal, entry);
  for (const Condition& condition : conditions) {
    const int perception = vocabulary.PerceptionOf(condition);
    accepts_.Set(vocabulary.Literal(perception, kUnknown), entry, unknown_holds);
    for (int sensed = 1; sensed <= vocabulary.values(perception); ++sensed) {
      accepts_.Set(vocabulary.Literal(perception, sensed), entry, false);
    }
    for (const int value : condition.values) {
      accepts_.Set(vocabulary.Literal(perception, value + 1), entry);
    }
  }
}

void ConditionIndex::AddNarrowed(const Vocabulary& vocabulary, int entry, int perception,
                                 Sensed value) {
  const int copy = accepts_.CopyColumn(entry);
  for (int sensed = 0; sensed <= vocabulary.values(perception); ++sensed) {
    accepts_.Set(vocabulary.Literal(perception, sensed), copy, sensed == value);
  }
}

template <int kWords>
void ConditionIndex::MatchBlock(const Vocabulary& vocabulary, int first, int count,
                                const Sensed* values, int word, uint64_t* entries) const {
  std::array<uint64_t, kWords> matching;
  std::copy_n(entries + word, kWords, matching.begin());
  for (int i = 0; i < count; ++i) {
    const uint64_t* row = accepts_.Row(vocabulary.Literal(first + i, values[i])) + word;
#pragma GCC unroll 4
    for (int k = 0; k < kWords; ++k) matching[k] &= row[k];
  }
  std::copy_n(matching.begin(), kWords, entries + word);
}

void ConditionIndex::Match(const Vocabulary& vocabulary, int first, int count, const Sensed* values,
                           uint64_t* entries) const {
  int word = 0;
  for (; word + 3 <= words(); word += 3)
    MatchBlock<3>(vocabulary, first, count, values, word, entries);
  for (; word < words(); ++word) MatchBlock<1>(vocabulary, first, count, values, word, entries);
}

void ConditionIndex::SelectAll(uint64_t* entries) const {
  std::fill_n(entries, words(), ~uint64_t{0});
  if (size() % 64 != 0) entries[words() - 1] >>= 64 - size() % 64;
}

void ConditionIndex::KeepEqualToNarrowed(const Vocabulary& vocabulary, int entry, int perception,
                                         Sensed value, uint64_t* entries) const {
  for (int other = 0; other < vocabulary.perceptions(); ++other) {
    for (int sensed = 0; sensed <= vocabulary.values(other); ++sensed) {
      const int literal = vocabulary.Literal(other, sensed);
      const bool accepted = other == perception ? sensed == value : Accepts(entry, literal);
      const uint64_t* row = accepts_.Row(literal);
      for (int word = 0; word < words(); ++word) entries[word] &= accepted ? row[word] : ~row[word];
    }
  }
}

Conditions ConditionIndex::ConditionsOf(const Vocabulary& vocabulary, int entry) const {
  Conditions conditions;
  for (int perception = 0; perception < vocabulary.perceptions(); ++perception) {
    if (!Constrains(vocabulary, entry, perception)) continue;
    Condition& condition = conditions.emplace_back(vocabulary.ConditionOn(perception));
    for (int value = 0; value < vocabulary.values(perception); ++value) {
      if (Accepts(entry, vocabulary.Literal(perception, value + 1))) {
        condition.values.push_back(value);
      }
    }
  }
  return conditions;
}

}  // namespace mhics::internal
