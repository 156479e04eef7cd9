#include "mhics/engine/internal/frame/running_actions.h"

#include <algorithm>

namespace mhics::internal {
namespace {

void StartCooldown(const Context& context, int action, NpcState& npc) {
  if (context.layout.actions[action].cooldown > 0) npc.cooldowns.push_back({action, context.now});
}

void FreeChannels(const Context& context, int action, bool finished, NpcState& npc) {
  for (const int channel : context.layout.actions[action].channels) {
    npc.draws[channel].due = true;
    npc.draws[channel].finishes |= finished;
  }
}

double NextDecision(const Context& context, const NpcState& npc) {
  const std::vector<Layout::Action>& actions = context.layout.actions;
  const double hold = context.layout.traits.noise_hold;
  double next = context.now + hold;
  for (const Draw& draw : npc.draws) next = std::min(next, draw.drawn_at + hold);
  for (const Cooldown& cooldown : npc.cooldowns) {
    next = std::min(next, cooldown.ended_at + actions[cooldown.action].cooldown);
  }
  for (const Running& running : npc.running) {
    const double free_at = running.started_at + actions[running.ref.action].commit;
    if (!Reached(context.now, free_at)) next = std::min(next, free_at);
  }
  return next;
}

}  // namespace

bool EndReported(const Context& context, const Observation& observation, NpcState& npc) {
  if (observation.finished.empty() && observation.refused.empty()) return false;
  const size_t ended = EraseIf(npc.running, [&](const Running& running) {
    const bool refused = Lists(observation.refused, running.ref);
    if (!refused && !Lists(observation.finished, running.ref)) return false;
    FreeChannels(context, running.ref.action, !refused, npc);
    if (refused) {
      context.layout.learner->WithdrawCredit(running, npc);
    } else {
      StartCooldown(context, running.ref.action, npc);
    }
    return true;
  });
  return ended > 0;
}

void StopAll(NpcState& npc, Decision& decision) {
  for (const Running& running : npc.running) decision.stopped.push_back(running.ref);
  npc.running.clear();
  npc.cooldowns.clear();
  for (Draw& draw : npc.draws) draw.due = true;
}

void Adopt(const Context& context, const Observation& observation, NpcState& npc,
           Decision& decision) {
  const auto forget_cooldown = [&](int action) {
    std::erase_if(npc.cooldowns, [&](const Cooldown& old) { return old.action == action; });
  };
  // The game may not know of the cooldowns that began before it had the NPC.
  std::erase_if(npc.cooldowns, [&](const Cooldown& old) { return old.ended_at > context.now; });
  for (const TimedAction& ended : observation.ended) {
    forget_cooldown(ended.ref.action);
    if (context.layout.actions[ended.ref.action].cooldown == 0) continue;
    npc.cooldowns.push_back({ended.ref.action, ended.time});
  }
  npc.running.clear();
  for (const TimedAction& action : observation.running) {
    const auto clashes = [&](const Running& other) {
      return context.layout.Conflict(other.ref.action, action.ref.action);
    };
    if (std::ranges::any_of(npc.running, clashes)) {
      decision.stopped.push_back(action.ref);
    } else {
      forget_cooldown(action.ref.action);
      npc.running.push_back({action.ref, action.time});
    }
  }
  std::ranges::sort(npc.running, {}, &Running::ref);
  for (Draw& draw : npc.draws) draw.due = true;
}

void StopImpossible(const Context& context, NpcState& npc, Decision& decision) {
  const Proposals& proposals = context.scratch.proposals;
  std::erase_if(npc.cooldowns, [&](const Cooldown& cooldown) {
    return Reached(context.now,
                   cooldown.ended_at + context.layout.actions[cooldown.action].cooldown);
  });
  EraseIf(npc.running, [&](const Running& running) {
    const int slot = npc.SlotOf(running.ref);
    if (slot >= 0 && proposals.masks[proposals.Cell(running.ref.action, slot)] == Mask::kNone) {
      return false;
    }
    decision.stopped.push_back(running.ref);
    FreeChannels(context, running.ref.action, /*finished=*/false, npc);
    StartCooldown(context, running.ref.action, npc);
    return true;
  });
  npc.incumbents = npc.running;
}

void StartPicks(const Context& context, NpcState& npc, Decision& decision) {
  const Scratch& scratch = context.scratch;
  for (const Pick& pick : scratch.picks) {
    const Candidate& picked = scratch.candidates[pick.candidate];
    if (context.layout.IsIdle(picked.action)) continue;
    decision.actions.push_back({npc.RefOf(picked.action, picked.slot), !picked.incumbent});
  }
  std::sort(
      decision.actions.begin(), decision.actions.end(),
      [](const ChosenAction& a, const ChosenAction& b) { return a.ref.action < b.ref.action; });

  EraseIf(npc.running, [&](const Running& running) {
    const ChosenAction going_on = {running.ref, /*started=*/false};
    if (std::count(decision.actions.begin(), decision.actions.end(), going_on) > 0) return false;
    ++context.scratch.activity.displaced;
    decision.stopped.push_back(running.ref);
    StartCooldown(context, running.ref.action, npc);
    return true;
  });
  std::sort(decision.stopped.begin(), decision.stopped.end());
  for (int i = 0; i < std::ssize(decision.actions); ++i) {
    if (!decision.actions[i].started) continue;
    npc.running.insert(npc.running.begin() + i, {decision.actions[i].ref, context.now});
  }
  npc.wake_at = NextDecision(context, npc);
}

}  // namespace mhics::internal
