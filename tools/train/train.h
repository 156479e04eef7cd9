// Learns an archetype from the frames of a game's own AI. docs/imitation.md describes the result.

#ifndef MHICS_TOOLS_TRAIN_TRAIN_H_
#define MHICS_TOOLS_TRAIN_TRAIN_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/engine/population/agreement.h"
#include "mhics/tools/train/demonstrations.h"

namespace mhics::train {

inline constexpr uint64_t kFewestFrames = 50;

struct Trained {
  // An action that the AI chose in some frames and not in others with just the same perceptions.
  struct Contradiction {
    std::string action;
    double share =
        0;  // Of the frames in which it could be chosen: those that no rule can get right.
  };

  std::string yaml;
  std::shared_ptr<const Archetype> archetype;  // As that reads back.
  int rules = 0;                               // That were learned.
  Agreement held_out;                          // Of a frozen brain of `archetype`.
  std::vector<Contradiction> contradictions;   // The commonest first.
};

// The same demonstrations give the same file.
absl::StatusOr<Trained> Train(const Demonstrations& demonstrations, int max_rules);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_TRAIN_H_
