// For benchmarks, which need fuller brains than a simple game trains.

#ifndef MHICS_ENGINE_SPECIALIZATION_H_
#define MHICS_ENGINE_SPECIALIZATION_H_

#include "mhics/engine/brain.h"

namespace mhics {

// Adds a discovered rule as learning would: the rule at position `parent` among Brain::Rules, with
// `condition` too. That must accept one value, and may read a target only if the action takes one.
// Does nothing and returns false if the parent reads that perception, or the rule exists.
bool AddSpecialization(Brain& brain, int motivation, int parent, const Condition& condition,
                       float strength);

}  // namespace mhics

#endif  // MHICS_ENGINE_SPECIALIZATION_H_
