#include "mhics/engine/internal/state/npc_state.h"

#include <algorithm>

namespace mhics::internal {

NpcState::NpcState(const Layout& layout, uint64_t seed)
    : perceptions(layout.vocabulary.own_perceptions(), kUnknown),
      last_signals(layout.motivation_count),
      numbers(layout.derives ? perceptions.size() : 0, kNoNumber),
      generator(seed),
      focus(Mix(seed)),
      draws(layout.channel_count()),
      intensities(layout.motivation_count) {}

int NpcState::SlotOf(const ActionRef& ref) const {
  if (!ref.target) return 0;
  const auto found = std::lower_bound(targets.begin(), targets.end(), *ref.target);
  if (found == targets.end() || *found != *ref.target) return -1;
  return static_cast<int>(found - targets.begin()) + 1;
}

std::vector<ActionRef> NpcState::RunningRefs(const Layout& layout) const {
  std::vector<ActionRef> refs;
  refs.reserve(running.size());
  for (const Running& entry : running) {
    if (!layout.actions[entry.ref.action].is_sequence) refs.push_back(entry.ref);
  }
  return refs;
}

size_t NpcState::HeapBytes() const {
  size_t bytes =
      HeapBytesOf(perceptions, targets, target_perceptions, unavailable, last_signals, running,
                  cooldowns, backoffs, numbers, draws, incumbents, intensities, activations,
                  credit.tick_perceptions, credit.tick_rewards, credit.quiet_ticks, credit.claimed,
                  credit.trace, credit.tick_targets, credit.stint.totals) +
      credit.errors.HeapBytes() + credit.choices.HeapBytes() + credit.prior_errors.HeapBytes() +
      credit.perceptions.HeapBytes() + credit.shares.HeapBytes();
  for (const Activation& activation : activations) bytes += HeapBytesOf(activation.perceptions);
  return bytes;
}

}  // namespace mhics::internal
