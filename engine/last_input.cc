#include "mhics/engine/last_input.h"

#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {

std::optional<int> LastValueOf(const Brain& brain, const Member* member, int perception) {
  const internal::NpcState& npc = member != nullptr ? member->state() : brain.state().npc;
  if (npc.perceptions[perception] == internal::kUnknown) return std::nullopt;
  return npc.perceptions[perception] - 1;
}

const LastSignals& LastSignalsOf(const Brain& brain, const Member* member, int motivation) {
  return (member != nullptr ? member->state() : brain.state().npc).last_signals[motivation];
}

}  // namespace mhics
