#ifndef MHICS_ENGINE_INTERNAL_SPEC_CHECK_H_
#define MHICS_ENGINE_INTERNAL_SPEC_CHECK_H_

#include "absl/status/status.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// Names the values of bools, and sorts resources, conditions and their values.
void Normalize(ArchetypeSpec& spec);

// Whether a normalized spec is one that the engine can run.
absl::Status CheckSpec(const ArchetypeSpec& spec);

// Puts conditions in the order that Normalize gives them.
void Normalize(Conditions& conditions);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_SPEC_CHECK_H_
