// How a brain's learned play stands against its baseline, which is its archetype's rules alone. The
// brain measures both on the game's signals, in stints, and falls back when it does worse. Any
// thread may call these, and they allocate nothing.

#ifndef MHICS_ENGINE_STANDING_H_
#define MHICS_ENGINE_STANDING_H_

#include <cstdint>
#include <optional>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

struct Standing {
  uint32_t stints = 0;        // That have been compared since the last reheat or patch.
  double confidence = 0.5;    // That the learned play is the better, over all motivations.
  double baseline_share = 0;  // Of the stints that begin now.
  bool fallen = false;        // The learned play has proved worse, and has not recovered.
  uint32_t fallbacks = 0;
  std::optional<double> fell_at;  // The game time of the last.
};

// For a score these are rewards in a game hour; for a need, its mean level.
struct Lead {
  double learned = 0;
  double baseline = 0;
  double error = 0;         // The standard error of their difference.
  double confidence = 0.5;  // That the learned play is the better.
};

// Unset if the archetype has no rules, or its learner has no floor.
std::optional<Standing> StandingOf(const Brain& brain);

// Unset until there have been enough stints.
std::optional<Lead> LeadOf(const Brain& brain, int motivation);

// Whether `member`, or else the brain's own NPC, now sets aside what the brain has learned.
bool PlaysBaseline(const Brain& brain, const Member* member);

// How a brain is held to its archetype's difficulty.
struct DifficultyStanding {
  double skill = 1;  // Of its next encounter.
  uint32_t outcomes = 0;
  double wins = 0;  // Their share among the last 50 or so.
};

DifficultyStanding DifficultyOf(const Brain& brain);

}  // namespace mhics

#endif  // MHICS_ENGINE_STANDING_H_
