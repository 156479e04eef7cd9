#ifndef MHICS_ENGINE_INTERNAL_STATE_BRAIN_STATE_H_
#define MHICS_ENGINE_INTERNAL_STATE_BRAIN_STATE_H_

#include <memory>
#include <optional>
#include <utility>

#include "mhics/engine/archetype.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/npc_state.h"

namespace mhics::internal {

struct BrainState {
  BrainState(std::shared_ptr<const Archetype> version, uint64_t seed)
      : archetype(std::move(version)),
        inherited(archetype->layout().initial),
        npc(archetype->layout(), seed) {}

  Mode mode() const { return mode_override.value_or(archetype->spec().learning.mode); }
  double exploration() const {
    return exploration_override.value_or(archetype->spec().learning.exploration);
  }

  const Knowledge& knowledge() const { return inherited ? *inherited : learned; }
  // Whether `player`, which is `npc` or a member, sets aside what the brain has learned. A brain
  // that has fallen back, and has stopped learning, has no way to recover.
  bool PlaysBaseline(const NpcState& player) const {
    return player.InControlGroup(archetype->spec()) || player.credit.stint.baseline ||
           (player.credit.stint.length == 0 && knowledge().floor.fallen);
  }
  const Knowledge& KnowledgeFor(const NpcState& player) const {
    return PlaysBaseline(player) ? *archetype->layout().initial : knowledge();
  }
  // Takes a copy of inherited knowledge first.
  Knowledge& MutableKnowledge() {
    if (inherited) learned = *std::exchange(inherited, nullptr);
    return learned;
  }
  void SetKnowledge(Knowledge knowledge) {
    const std::shared_ptr<const Knowledge>& initial = archetype->layout().initial;
    inherited = knowledge == *initial ? initial : nullptr;
    learned = inherited ? Knowledge() : std::move(knowledge);
  }

  std::shared_ptr<const Archetype> archetype;
  // Until a brain learns, it shares its knowledge with others, and costs next to nothing.
  std::shared_ptr<const Knowledge> inherited;
  Knowledge learned;
  std::optional<Mode> mode_override;
  std::optional<double> exploration_override;
  NpcState npc;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_BRAIN_STATE_H_
