#include "mhics/engine/internal/base/condition_index.h"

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

uint64_t ConditionIndex::EqualToNarrowed(const Vocabulary& vocabulary, int entry, int perception,
                                         Sensed value, int word, uint64_t entries) const {
  for (int sensed = 0; sensed <= vocabulary.values(perception); ++sensed) {
    const uint64_t accepting = Accepting(vocabulary.Literal(perception, sensed), word);
    entries &= sensed == value ? accepting : ~accepting;
  }
  for (int other = 0; other < vocabulary.perceptions() && entries != 0; ++other) {
    if (other == perception) continue;
    for (int sensed = 0; sensed <= vocabulary.values(other); ++sensed) {
      const int literal = vocabulary.Literal(other, sensed);
      entries &= Accepts(entry, literal) ? Accepting(literal, word) : ~Accepting(literal, word);
    }
  }
  return entries;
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
