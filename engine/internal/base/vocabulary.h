// Numbers every value of every perception, so that conditions and statistics are plain arrays.

#ifndef MHICS_ENGINE_INTERNAL_BASE_VOCABULARY_H_
#define MHICS_ENGINE_INTERNAL_BASE_VOCABULARY_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// A perception's current value: its position plus one, or kUnknown if it was never sent.
using Sensed = uint8_t;
inline constexpr Sensed kUnknown = 0;

// Perceptions are numbered with the NPC's own first, then those of targets. A literal is one
// perception with one Sensed value, kUnknown included.
class Vocabulary {
 public:
  explicit Vocabulary(const ArchetypeSpec& spec) : own_(static_cast<int>(spec.perceptions.size())) {
    for (const auto* list : {&spec.perceptions, &spec.target_perceptions}) {
      for (const PerceptionSpec& perception : *list) {
        first_.push_back(first_.back() + static_cast<int>(perception.values.size()) + 1);
        discoverable_.push_back(perception.kind != PerceptionKind::kNumber &&
                                perception.kind != PerceptionKind::kTimer &&
                                perception.kind != PerceptionKind::kPick);
      }
    }
  }

  int own_perceptions() const { return own_; }
  int target_perceptions() const { return perceptions() - own_; }
  int perceptions() const { return static_cast<int>(first_.size()) - 1; }
  int PerceptionOf(const Condition& condition) const {
    return condition.perception + (condition.on_target ? own_ : 0);
  }
  // Accepts no value yet.
  Condition ConditionOn(int perception) const {
    return perception < own_ ? Condition{false, perception} : Condition{true, perception - own_};
  }

  // Whether discovery may add a condition on it to a rule.
  bool IsDiscoverable(int perception) const { return discoverable_[perception] != 0; }

  int values(int perception) const { return first_[perception + 1] - first_[perception] - 1; }
  int Literal(int perception, int sensed) const { return first_[perception] + sensed; }
  int own_literals() const { return first_[own_]; }
  int literals() const { return first_.back(); }

 private:
  int own_;
  std::vector<int> first_ = {0};
  std::vector<uint8_t> discoverable_;
};

// What an NPC perceives at one moment. A view.
struct Situation {
  const Sensed* own = nullptr;
  const Sensed* targets = nullptr;  // One run of target perceptions for each target.
  int target_count = 0;
};

// Matches a few conditions without an index. `target` may be null if none of them reads it.
inline bool Holds(const Conditions& conditions, const Sensed* own, const Sensed* target,
                  bool unknown_holds = false) {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    const Sensed value = (condition.on_target ? target : own)[condition.perception];
    return value == kUnknown ? unknown_holds
                             : std::ranges::binary_search(condition.values, value - 1);
  });
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_VOCABULARY_H_
