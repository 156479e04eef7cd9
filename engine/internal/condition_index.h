// The matcher. For each literal it keeps the set of entries that accept it, as bits, so matching
// all entries costs one AND a perception for every 64 of them. The bits are the only copy of the
// conditions.

#ifndef MHICS_ENGINE_INTERNAL_CONDITION_INDEX_H_
#define MHICS_ENGINE_INTERNAL_CONDITION_INDEX_H_

#include <cstdint>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/bit_matrix.h"
#include "mhics/engine/internal/vocabulary.h"

namespace mhics::internal {

// Every call takes the vocabulary that the index was made with.
class ConditionIndex {
 public:
  explicit ConditionIndex(const Vocabulary& vocabulary) : accepts_(vocabulary.literals()) {}

  int size() const { return accepts_.columns(); }
  int words() const { return accepts_.words(); }

  // `unknown_holds` says whether a condition holds on a perception that was never sent.
  void Add(const Vocabulary& vocabulary, const Conditions& conditions, bool unknown_holds);
  // Appends a copy of `entry` that accepts only `value` for `perception`.
  void AddNarrowed(const Vocabulary& vocabulary, int entry, int perception, Sensed value);
  void Keep(const std::vector<int>& entries) { accepts_.KeepColumns(entries); }

  // Each clears, among the words() words of `entries`, those with a condition that fails.
  void MatchOwn(const Vocabulary& vocabulary, const Sensed* own, uint64_t* entries) const {
    Match(vocabulary, 0, vocabulary.own_perceptions(), own, entries);
  }
  void MatchTarget(const Vocabulary& vocabulary, const Sensed* target, uint64_t* entries) const {
    Match(vocabulary, vocabulary.own_perceptions(), vocabulary.target_perceptions(), target,
          entries);
  }
  // Sets the bit of every entry.
  void SelectAll(uint64_t* entries) const;

  bool Accepts(int entry, int literal) const { return accepts_.Get(literal, entry); }
  // Clears the entries that differ from what AddNarrowed would append.
  void KeepEqualToNarrowed(const Vocabulary& vocabulary, int entry, int perception, Sensed value,
                           uint64_t* entries) const;

  // These are for entries added without `unknown_holds`.
  bool Constrains(const Vocabulary& vocabulary, int entry, int perception) const {
    return !Accepts(entry, vocabulary.Literal(perception, kUnknown));
  }
  Conditions ConditionsOf(const Vocabulary& vocabulary, int entry) const;

  size_t HeapBytes() const { return accepts_.HeapBytes(); }
  bool operator==(const ConditionIndex&) const = default;

 private:
  // A block of words stays in registers while every perception is applied to it.
  template <int kWords>
  void MatchBlock(const Vocabulary& vocabulary, int first, int count, const Sensed* values,
                  int word, uint64_t* entries) const;
  void Match(const Vocabulary& vocabulary, int first, int count, const Sensed* values,
             uint64_t* entries) const;

  BitMatrix accepts_;  // A row a literal, a column an entry.
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_CONDITION_INDEX_H_
