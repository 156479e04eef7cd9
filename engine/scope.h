// Where each action may be chosen, as the key `explore` and the authored rules decide.

#ifndef MHICS_ENGINE_SCOPE_H_
#define MHICS_ENGINE_SCOPE_H_

#include <cstdint>
#include <vector>

#include "mhics/engine/archetype_spec.h"

namespace mhics {

enum class Scope : uint8_t {
  kWithinRules,  // Only where an authored rule proposes it.
  kFree,         // Other actions have rules, and this one is left to discovery.
  kAnywhere,     // The designer said so, or wrote no rules at all.
};

// By action.
std::vector<Scope> ScopesOf(const ArchetypeSpec& spec);

}  // namespace mhics

#endif  // MHICS_ENGINE_SCOPE_H_
