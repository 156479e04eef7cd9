#ifndef MHICS_ENGINE_INTERNAL_STATE_BRAIN_STATE_H_
#define MHICS_ENGINE_INTERNAL_STATE_BRAIN_STATE_H_

#include <memory>
#include <optional>
#include <utility>

#include "mhics/engine/archetype.h"
#include "mhics/engine/internal/state/crowd.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/npc_state.h"

namespace mhics::internal {

// What holds a brain to its archetype's difficulty. See frame/skill.h.
struct Difficulty {
  float skill = 1;
  float drift = 0;
  uint32_t outcomes = 0;
  RunningMean wins;
};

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
  // The rest of these are about `player`, which is `npc` or a member.
  Mode ModeFor(const NpcState& player) const {
    const bool frozen =
        player.watching || player.stand_in || player.InControlGroup(archetype->spec());
    return frozen ? Mode::kFrozen : mode();
  }
  const Knowledge& OfferedTo(const NpcState& player) const {
    return player.stand_in ? *player.stand_in : knowledge();
  }
  // Whether it sets aside what has been fitted. A brain that has fallen back, and has stopped
  // learning, has no way to recover.
  bool PlaysBaseline(const NpcState& player) const {
    return player.InControlGroup(archetype->spec()) || player.credit.stint.baseline ||
           (player.credit.stint.length == 0 && OfferedTo(player).floor.fallen);
  }
  const Knowledge& KnowledgeFor(const NpcState& player) const {
    return PlaysBaseline(player) ? *archetype->layout().initial : OfferedTo(player);
  }
  // Adoptions have been proved on the game's own signals, so the baseline has them too.
  const Trials* TrialsFor(const NpcState& player) const {
    return player.InControlGroup(archetype->spec()) ? nullptr : &OfferedTo(player).trials;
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
  Difficulty difficulty;
  Crowd crowd;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_BRAIN_STATE_H_
