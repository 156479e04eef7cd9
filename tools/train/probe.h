// The archetype through whose eyes the demonstrations are read: the designer's, without the rules
// that training replaces, and with the commitments and timers that the old AI may have.

#ifndef MHICS_TOOLS_TRAIN_PROBE_H_
#define MHICS_TOOLS_TRAIN_PROBE_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "mhics/tools/train/demonstrations.h"

namespace mhics::train {

struct Probe {
  ArchetypeSpec base;  // Without the added timers.
  std::shared_ptr<const Archetype> archetype;
  // Among its own perceptions.
  int first_timer = 0;
  int timers = 0;
  // Of the training frames.
  uint64_t changes = 0;  // The AI started or dropped an action.
  uint64_t steady = 0;
  uint64_t targets = 0;  // Summed over both.
};

absl::StatusOr<Probe> MakeProbe(const Demonstrations& demonstrations);

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_PROBE_H_
