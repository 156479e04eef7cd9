// Questions about all the situations that an archetype's conditions can tell apart.

#ifndef MHICS_CODEC_YAML_COVER_SEARCH_H_
#define MHICS_CODEC_YAML_COVER_SEARCH_H_

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// Numbers the NPC's own perceptions and then its targets' in one sequence.
size_t SlotOf(const ArchetypeSpec& spec, const Condition& condition);
// The slot of the perception that the condition reads, or of the number behind a derived one.
size_t SourceSlotOf(const ArchetypeSpec& spec, const Condition& condition);
const PerceptionSpec& PerceptionIn(const ArchetypeSpec& spec, size_t slot);

// Both at once. The result may read a perception twice, which only CoverSearch accepts.
Conditions Both(Conditions first, const Conditions& second);

// Decides whether a list of situations leaves no case of another one out. That is as hard as
// satisfiability, so the work has a budget, past which nothing is covered and everything is
// possible. For one thread.
class CoverSearch {
 public:
  using Clauses = std::vector<const Conditions*>;

  explicit CoverSearch(const ArchetypeSpec& spec);

  bool Covers(const Clauses& covers, const Conditions& situation);
  bool CanHold(const Conditions& situation) { return !Covers({}, situation); }
  // Whether some case of `situation` is outside the action's `never`.
  bool CanRun(int action, const Conditions& situation);
  // As CanRun, with the action's `requires`, and the same for its first step.
  bool CanStart(int action, Conditions situation);

  // Whether one of the NPC's own perceptions ever has this value. At first all do.
  void SetPossible(int perception, int value, bool possible) {
    possible_[perception][value] = possible;
  }
  bool IsPossible(int perception, int value) const { return possible_[perception][value]; }

  // Charges a caller's own work to the budget. False once that is used up.
  bool Spend(int64_t steps) { return (total_steps_ -= steps) > 0; }

 private:
  using ValueSet = std::bitset<kMaxValues>;

  ValueSet ToSet(const Condition& condition);
  void Narrow(const Conditions& situation);
  bool CoversOpen(std::span<const Conditions* const> covers, int depth);
  bool Overlaps(const Conditions& cover);
  bool SomeNumberFits(size_t slot);

  const ArchetypeSpec& spec_;
  // All by slot.
  std::vector<ValueSet> possible_;
  std::vector<ValueSet> open_;                   // The values still in question.
  std::vector<std::vector<size_t>> thresholds_;  // The slots of those that compare this number.

  std::vector<size_t> compared_;  // The slots that have thresholds.
  int64_t steps_ = 0;
  int64_t total_steps_ = 10'000'000;
};

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_COVER_SEARCH_H_
