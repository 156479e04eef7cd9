// Where variations come from. Each would have changed a decision that a member really made. Of
// those, the least tried goes first, so that rare situations get their turn and failures rest.

#ifndef MHICS_ENGINE_INTERNAL_TRIALS_IDEAS_H_
#define MHICS_ENGINE_INTERNAL_TRIALS_IDEAS_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

inline constexpr size_t kMaxStaleness =
    4096;  // Entries. With more votes than this, some share one.

// After a member's decision: keeps the freshest idea of its stint.
void NoteIdea(const Context& context, NpcState& npc);

// Whether the stint has brought an idea, and no fresher one is to be expected.
bool HasItsTurn(const Stint& stint, Trials& trials);

// Puts the variation so many turns back in the queue.
void Defer(const Layout& layout, const Variation& variation, int turns, Trials& trials);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_TRIALS_IDEAS_H_
