// A decision as a few hundred bytes, from which it can be explained long after the brain has
// changed or gone. The bytes are for this process's memory alone, and are never stored.

#ifndef MHICS_ENGINE_HISTORY_MOMENT_H_
#define MHICS_ENGINE_HISTORY_MOMENT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mhics/engine/explanation.h"

namespace mhics {

// Each of these is for the frame that `member`, or else the brain's own NPC, has just decided.

// What the NPC perceived and was doing, its noise, and what it was told. The result points into
// `buffer`, which only grows.
std::string_view WriteMoment(const Brain& brain, const Member* member, const Decision& decision,
                             std::vector<char>& buffer);
// The rules that it went by. They seldom change, so many moments share them.
std::string WriteRules(const Brain& brain, const Member* member);
// Far cheaper than WriteRules. Within one archetype, it differs where the rules do.
uint64_t RulesFingerprint(const Brain& brain, const Member* member);

// What the game was told in a moment.
struct Outcome {
  struct Origin {
    int priority = 0;
    std::optional<int> sequence;  // Of which the action is a step.
  };

  Decision decision;
  std::vector<Origin> origins;  // One for each of decision.actions.
};
void ReadOutcome(std::string_view moment, Outcome& outcome);

// Another value for one perception, memory or timer.
struct Supposition {
  std::optional<uint64_t> target;  // Whose perception it is; it must be one of the moment's.
  int perception = 0;
  int value = 0;                 // A position in the perception's values.
  std::optional<double> number;  // If it is a number. A timer that never started has none.
};

// As Explain gave at that moment. With `what_if`, as it would have been with those values and the
// same noise.
Explanation ExplainMoment(const std::shared_ptr<const Archetype>& archetype,
                          std::string_view moment, std::string_view rules,
                          std::span<const Supposition> what_if = {});

}  // namespace mhics

#endif  // MHICS_ENGINE_HISTORY_MOMENT_H_
