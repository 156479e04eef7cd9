// How long an NPC leaves an action alone after it has failed.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_BACKOFF_H_
#define MHICS_ENGINE_INTERNAL_FRAME_BACKOFF_H_

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// One refusal may be bad luck, and costs no wait. Each further one in a row doubles it.
void BackOffAfterRefusal(const Context& context, const ActionRef& ref, NpcState& npc);

// Long enough for the next best action to get its turn.
void Pause(const Context& context, const ActionRef& ref, NpcState& npc);

// The action has finished.
void ForgetFailures(const ActionRef& ref, NpcState& npc);

// Drops old failures. Those on a target that is gone count against the action on every target.
void AgeFailures(const Context& context, NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_BACKOFF_H_
