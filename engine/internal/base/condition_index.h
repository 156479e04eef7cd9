// The matcher. For each literal it keeps the set of entries that accept it, as bits, so matching
// all entries costs one AND a perception for every 64 of them. The bits are the only copy of the
// conditions.

#ifndef MHICS_ENGINE_INTERNAL_BASE_CONDITION_INDEX_H_
#define MHICS_ENGINE_INTERNAL_BASE_CONDITION_INDEX_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/base/bit_matrix.h"
#include "mhics/engine/internal/base/vocabulary.h"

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
  void Assign(int size, std::vector<uint64_t> bits) { accepts_.Assign(size, std::move(bits)); }
  void Keep(const std::vector<int>& entries) { accepts_.KeepColumns(entries); }

  // The bits of some entries: few enough to stay in registers while they are matched.
  template <size_t kWords>
  using Block = std::array<uint64_t, kWords>;

  // Every entry from the word `word` on.
  template <size_t kWords>
  Block<kWords> All(int word) const {
    Block<kWords> entries;
    entries.fill(~uint64_t{0});
    if (word + static_cast<int>(kWords) == words()) entries.back() >>= words() * 64 - size();
    return entries;
  }
  // Each returns those of `entries` whose conditions hold.
  template <size_t kWords>
  Block<kWords> MatchOwn(const Vocabulary& vocabulary, const Sensed* own, int word,
                         Block<kWords> entries) const {
    return Match(vocabulary, 0, vocabulary.own_perceptions(), own, word, entries);
  }
  template <size_t kWords>
  Block<kWords> MatchTarget(const Vocabulary& vocabulary, const Sensed* target, int word,
                            Block<kWords> entries) const {
    return Match(vocabulary, vocabulary.own_perceptions(), vocabulary.target_perceptions(), target,
                 word, entries);
  }

  std::span<const uint64_t> bits() const { return accepts_.bits(); }
  uint64_t Accepting(int literal, int word) const { return accepts_.Row(literal)[word]; }
  bool Accepts(int entry, int literal) const { return accepts_.Get(literal, entry); }
  // Those of one word's `entries` that equal what AddNarrowed would append.
  uint64_t EqualToNarrowed(const Vocabulary& vocabulary, int entry, int perception, Sensed value,
                           int word, uint64_t entries) const;

  // These are for entries added without `unknown_holds`.
  bool Constrains(const Vocabulary& vocabulary, int entry, int perception) const {
    return !Accepts(entry, vocabulary.Literal(perception, kUnknown));
  }
  Conditions ConditionsOf(const Vocabulary& vocabulary, int entry) const;

  size_t HeapBytes() const { return accepts_.HeapBytes(); }
  bool operator==(const ConditionIndex&) const = default;

 private:
  template <size_t kWords>
  Block<kWords> Match(const Vocabulary& vocabulary, int first, int count, const Sensed* values,
                      int word, Block<kWords> entries) const {
    for (int i = 0; i < count; ++i) {
      const uint64_t* row = accepts_.Row(vocabulary.Literal(first + i, values[i])) + word;
      for (size_t k = 0; k < kWords; ++k) entries[k] &= row[k];
    }
    return entries;
  }

  BitMatrix accepts_;  // A row a literal, a column an entry.
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_CONDITION_INDEX_H_
