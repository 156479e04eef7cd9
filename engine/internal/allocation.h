// Level IV: the best candidate takes its resources, then the best of those still possible, and so
// on.

#ifndef MHICS_ENGINE_INTERNAL_ALLOCATION_H_
#define MHICS_ENGINE_INTERNAL_ALLOCATION_H_

#include "mhics/engine/internal/scratch.h"

namespace mhics::internal {

// Committed actions go first. Of equals without noise, the incumbent does.
bool Precedes(const Candidate& a, const Candidate& b);

// Fills scratch.picks and scratch.rivals from scratch.candidates. Ties that remain go to the action
// listed first, and then to the lowest target id.
void Allocate(const Layout& layout, Scratch& scratch);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_ALLOCATION_H_
