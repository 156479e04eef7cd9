// A server has far more brains than fit in the processor's cache, and would spend most of a frame
// waiting for one line of memory after another. These ask for many at once. None changes anything.

#ifndef MHICS_ENGINE_INTERNAL_STATE_PREFETCH_H_
#define MHICS_ENGINE_INTERNAL_STATE_PREFETCH_H_

#include "mhics/engine/internal/state/brain_state.h"

namespace mhics::internal {

// All that a frame reads if it neither decides nor closes a tick. Reads nothing itself.
void PrefetchForQuietFrame(const void* brain_state);
// The rest of the state, and the objects that it points to.
void PrefetchForBusyFrame(const BrainState& brain);

// What matching and selection read.
void PrefetchRules(const Knowledge& knowledge);
// What closing a tick or opening credit reads.
void PrefetchCritics(const Knowledge& knowledge, const OpenCredit& credit);
// What logging the oldest choices reads besides.
void PrefetchOldestChoices(const OpenCredit& credit);

// What a save reads.
void PrefetchForSave(const BrainState& brain);

// What every frame of a member reads, in two steps.
void PrefetchMember(const void* npc_state);
void PrefetchMembersTotals(const OpenCredit& credit);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_PREFETCH_H_
