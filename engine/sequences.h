// Actions that are made of steps. These take lists that have not been checked yet.

#ifndef MHICS_ENGINE_SEQUENCES_H_
#define MHICS_ENGINE_SEQUENCES_H_

#include <vector>

#include "mhics/engine/archetype_spec.h"

namespace mhics {

// The actions that have steps, each after the sequences among its steps. Leaves out any that leads
// to a cycle, or to a step that does not exist.
std::vector<int> SequencesInnermostFirst(const std::vector<ActionSpec>& actions);

// Actions that are each a step of the one before, and the first of the last. Empty if none are.
std::vector<int> FindStepCycle(const std::vector<ActionSpec>& actions);

// Gives each sequence the resources of all its steps, and a target if any of them takes one.
void InheritFromSteps(std::vector<ActionSpec>& actions);

}  // namespace mhics

#endif  // MHICS_ENGINE_SEQUENCES_H_
