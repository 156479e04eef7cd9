// One NPC's frame from start to end: the order in which the four levels and the learner run.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_FRAME_H_
#define MHICS_ENGINE_INTERNAL_FRAME_FRAME_H_

#include "absl/status/status.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

Context ContextOf(const BrainState& brain, const NpcState& npc, double now, Scratch& scratch);

// Runs a frame for `npc`, which decides by, and teaches, the knowledge of `brain`.
absl::Status RunFrame(BrainState& brain, NpcState& npc, const Observation& observation,
                      Scratch& scratch, Decision& decision);

// Gives all open credit now, by what is known of its consequences so far.
void SettleCredit(BrainState& brain, NpcState& npc, Scratch& scratch);

// Levels III and IV on the proposals in the scratch. Changes no brain.
void Select(const Context& context, const Knowledge& knowledge, const NpcState& npc);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_FRAME_H_
