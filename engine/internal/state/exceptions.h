// Which of a designer's rules are exceptions to others.

#ifndef MHICS_ENGINE_INTERNAL_STATE_EXCEPTIONS_H_
#define MHICS_ENGINE_INTERNAL_STATE_EXCEPTIONS_H_

#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/state/layout.h"

namespace mhics::internal {

// A rule is an exception to another if neither has a strength, their priorities are equal, their
// actions compete, and it matches in only some of the other's situations. By motivation and rule:
// 0 if it is no exception, otherwise one more than the deepest rule that it is an exception to.
// Reads the layout's vocabulary and conflicts.
std::vector<std::vector<int>> ExceptionDepths(const ArchetypeSpec& spec, const Layout& layout);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_EXCEPTIONS_H_
