// While the game's own AI is in charge, a brain decides as if it were, and then does as that AI
// did.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_WATCHING_H_
#define MHICS_ENGINE_INTERNAL_FRAME_WATCHING_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// After `decision` is complete: says in scratch.activity how it compares with `did`, and makes
// those the running actions, so that the brain can take over in any frame.
void Follow(const Context& context, std::span<const ActionRef> did, const Decision& decision,
            NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_WATCHING_H_
