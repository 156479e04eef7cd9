#include "mhics/engine/internal/frame/resumption.h"

#include <algorithm>

#include "mhics/engine/internal/frame/derivation.h"
#include "mhics/engine/internal/frame/running_actions.h"

namespace mhics::internal {
namespace {

RunningList SequencesOf(const Blackboard& board) {
  RunningList sequences;
  for (const auto& [action, step, priority] : board.sequences) {
    sequences.push_back({.ref = action.ref,
                         .started_at = action.time,
                         .priority = priority,
                         .step = static_cast<uint8_t>(step)});
  }
  return sequences;
}

// The action, then the sequence whose current step it is, and so on outwards.
RunningList WithSequences(const ArchetypeSpec& spec, const TimedAction& action,
                          const RunningList& sequences) {
  RunningList chain = {Running{action.ref, action.time}};
  for (;;) {
    const ActionRef inner = chain.back().ref;
    const auto outer = std::ranges::find_if(sequences, [&](const Running& sequence) {
      return CurrentStep(spec, sequence) == inner.action &&
             (!inner.target || inner.target == sequence.ref.target);
    });
    if (outer == sequences.end()) break;
    chain.push_back({.ref = outer->ref,
                     .started_at = outer->started_at,
                     .priority = outer->priority,
                     .step = outer->step});
  }
  for (size_t i = 0; i + 1 < chain.size(); ++i) {
    chain[i].sequence = static_cast<int16_t>(chain.back().ref.action);
  }
  return chain;
}

}  // namespace

void Adopt(const Context& context, const Observation& observation, NpcState& npc,
           Decision& decision) {
  // The game may not know of the cooldowns that began before it had the NPC.
  std::erase_if(npc.cooldowns, [&](const Cooldown& old) { return old.ended_at > context.now; });
  const auto cool = [&](std::span<const TimedAction> ended) {
    for (const auto& [ref, time] : ended) StartCooldown(context.layout, ref.action, time, npc);
  };
  cool(observation.ended);
  RunningList sequences = npc.running;
  npc.running.clear();
  if (const Blackboard* board = observation.blackboard) {
    cool(board->ended);
    Recall(context, *board);
    sequences = SequencesOf(*board);
  }
  for (const TimedAction& action : observation.running) {
    const RunningList chain = WithSequences(context.spec, action, sequences);
    const int chosen = chain.back().ref.action;
    const auto clashes = [&](const Running& other) {
      return context.layout.Conflict(other.ref.action, chosen);
    };
    if (std::ranges::any_of(npc.running, clashes)) {
      decision.stopped.push_back(action.ref);
      continue;
    }
    std::erase_if(npc.cooldowns, [&](const Cooldown& old) { return old.action == chosen; });
    npc.running.insert(npc.running.end(), chain.begin(), chain.end());
  }
  std::ranges::sort(npc.running, {}, RunningOrder);
  npc.backoffs.clear();
  for (Draw& draw : npc.draws) draw.due = true;
}

}  // namespace mhics::internal
