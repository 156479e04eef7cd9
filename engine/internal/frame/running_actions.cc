#include "mhics/engine/internal/frame/running_actions.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/internal/frame/backoff.h"
#include "mhics/engine/internal/frame/derivation.h"

namespace mhics::internal {
namespace {

void FreeChannels(const Context& context, int action, bool finished, NpcState& npc) {
  for (const int channel : context.layout.actions[action].channels) {
    npc.draws[channel].due = true;
    npc.draws[channel].finishes |= finished;
  }
}

// Adds an action as pending, and its first step if it has one, and so on inwards.
void Begin(const Context& context, Running entry, NpcState& npc) {
  entry.started_at = context.now;
  entry.pending = true;
  for (;;) {
    const Layout::Action& facts = context.layout.actions[entry.ref.action];
    if (!facts.takes_target) entry.ref.target.reset();
    npc.running.insert(std::ranges::upper_bound(npc.running, RunningOrder(entry), {}, RunningOrder),
                       entry);
    if (!facts.is_sequence) return;
    entry.sequence = static_cast<int16_t>(entry.chosen());
    entry.ref.action = context.spec.actions[entry.ref.action].steps.front();
  }
}

Running ChosenEntry(const NpcState& npc, int chosen) {
  return *std::ranges::find(npc.running, std::pair(chosen, chosen), RunningOrder);
}

// Stops a chosen action, with all its steps.
void Stop(const Context& context, int chosen, NpcState& npc, Decision& decision) {
  EraseIf(npc.running, [&](const Running& entry) {
    if (entry.chosen() != chosen) return false;
    if (entry.pending) return true;
    if (!context.layout.actions[entry.ref.action].is_sequence)
      decision.stopped.push_back(entry.ref);
    StartCooldown(context.layout, entry.ref.action, context.now, npc);
    return true;
  });
}

// Stops each chosen action that `fails`, or whose step does. Returns whether there were any.
template <typename Fails, typename Then>
bool StopFailed(const Context& context, Fails fails, Then then, NpcState& npc, Decision& decision) {
  for (bool any = false;; any = true) {
    const auto failed = std::ranges::find_if(npc.running, fails);
    if (failed == npc.running.end()) return any;
    const bool at_its_start = failed->pending;
    const ActionRef chosen = ChosenEntry(npc, failed->chosen()).ref;
    Stop(context, chosen.action, npc, decision);
    FreeChannels(context, chosen.action, /*finished=*/false, npc);
    then(chosen, at_its_start);
  }
}

void Finish(const Context& context, Running entry, NpcState& npc) {
  for (;;) {
    npc.running.erase(std::ranges::find(npc.running, RunningOrder(entry), RunningOrder));
    StartCooldown(context.layout, entry.ref.action, context.now, npc);
    NoteFinish(context, entry.ref.action);
    if (!entry.is_step()) break;
    Running& outer = *std::ranges::find_if(npc.running, [&](const Running& other) {
      return other.chosen() == entry.chosen() &&
             CurrentStep(context.spec, other) == entry.ref.action;
    });
    const std::vector<int>& steps = context.spec.actions[outer.ref.action].steps;
    if (outer.step + 1 < std::ssize(steps)) {
      const ActionRef next = {steps[++outer.step], outer.ref.target};
      return Begin(context, {.ref = next, .sequence = entry.sequence}, npc);
    }
    entry = outer;
  }
  FreeChannels(context, entry.ref.action, /*finished=*/true, npc);
  ForgetFailures(entry.ref, npc);
}

void Refuse(const Context& context, const Running& refused, NpcState& npc) {
  const Running chosen = ChosenEntry(npc, refused.chosen());
  const bool begun = std::ranges::any_of(npc.running, [&](const Running& entry) {
    return entry.chosen() == refused.chosen() && entry.step > 0;
  });
  // A sequence that got past its first step did run, and answers for how that went.
  if (!begun) context.layout.learner->WithdrawCredit(chosen, npc);
  EraseIf(npc.running, [&](const Running& entry) {
    if (entry.chosen() != refused.chosen()) return false;
    if (begun && entry.ref != refused.ref) {
      StartCooldown(context.layout, entry.ref.action, context.now, npc);
    }
    return true;
  });
  FreeChannels(context, chosen.ref.action, /*finished=*/false, npc);
  BackOffAfterRefusal(context, chosen.ref, npc);
}

double NextDecision(const Context& context, const NpcState& npc) {
  const std::vector<Layout::Action>& actions = context.layout.actions;
  double next = context.now + context.layout.traits.noise_hold;
  const auto wake = [&](double time) {
    if (!Reached(context.now, time)) next = std::min(next, time);
  };
  for (const Draw& draw : npc.draws) wake(draw.Expiry(context.layout.traits));
  for (const Cooldown& cooldown : npc.cooldowns) {
    next = std::min(next, cooldown.ended_at + actions[cooldown.action].cooldown);
  }
  for (const Backoff& backoff : npc.backoffs) wake(backoff.until);
  for (const Running& running : npc.running) {
    wake(running.started_at + actions[running.ref.action].commit);
  }
  return next;
}

}  // namespace

void StartCooldown(const Layout& layout, int action, double time, NpcState& npc) {
  if (layout.actions[action].cooldown == 0) return;
  std::erase_if(npc.cooldowns, [&](const Cooldown& old) { return old.action == action; });
  npc.cooldowns.push_back({action, time});
}

bool EndReported(const Context& context, const Observation& observation, NpcState& npc) {
  if (observation.finished.empty() && observation.refused.empty()) return false;
  const auto is_reported = [&](const Running& entry) {
    return !entry.pending && !context.layout.actions[entry.ref.action].is_sequence &&
           (Lists(observation.refused, entry.ref) || Lists(observation.finished, entry.ref));
  };
  for (bool any = false;; any = true) {
    const auto found = std::ranges::find_if(npc.running, is_reported);
    if (found == npc.running.end()) return any;
    const Running entry = *found;
    Lists(observation.refused, entry.ref) ? Refuse(context, entry, npc)
                                          : Finish(context, entry, npc);
  }
}

bool StopTimedOut(const Context& context, NpcState& npc, Decision& decision) {
  const auto timed_out = [&](const Running& entry) {
    const double timeout = context.layout.actions[entry.ref.action].timeout;
    return timeout > 0 && !entry.pending && Reached(context.now, entry.started_at + timeout);
  };
  const auto back_off = [&](const ActionRef& ref, bool) { Pause(context, ref, npc); };
  return StopFailed(context, timed_out, back_off, npc, decision);
}

void StopAll(const Context& context, NpcState& npc, Decision& decision) {
  while (!npc.running.empty()) Stop(context, npc.running.front().chosen(), npc, decision);
  for (Draw& draw : npc.draws) draw.due = true;
}

void StopImpossible(const Context& context, NpcState& npc, Decision& decision) {
  const Proposals& proposals = context.scratch.proposals;
  std::erase_if(npc.cooldowns, [&](const Cooldown& cooldown) {
    return Reached(context.now,
                   cooldown.ended_at + context.layout.actions[cooldown.action].cooldown);
  });
  if (!npc.backoffs.empty()) AgeFailures(context, npc);
  const auto impossible = [&](const Running& entry) {
    const int slot = npc.SlotOf(entry.ref);
    return slot < 0 || proposals.masks[proposals.Cell(entry.ref.action, slot)] != Mask::kNone ||
           (entry.pending && !Holds(context.spec.actions[entry.ref.action].required,
                                    npc.perceptions.data(), npc.TargetIn(slot)));
  };
  // Or a sequence would repeat its first steps for as long as a later one is blocked.
  const auto back_off = [&](const ActionRef& ref, bool step_was_blocked) {
    if (!step_was_blocked || npc.SlotOf(ref) < 0) return;
    BackOffAfterRefusal(context, ref, npc);
    Pause(context, ref, npc);
  };
  StopFailed(context, impossible, back_off, npc, decision);
  npc.incumbents = npc.running;
}

void StartPicks(const Context& context, NpcState& npc, Decision& decision) {
  Scratch& scratch = context.scratch;
  for (const Running& incumbent : npc.incumbents) {
    const auto goes_on = [&](const Pick& pick) {
      const Candidate& picked = scratch.candidates[pick.candidate];
      return picked.incumbent && picked.action == incumbent.ref.action;
    };
    if (incumbent.is_step() || std::ranges::any_of(scratch.picks, goes_on)) continue;
    ++scratch.activity.displaced;
    Stop(context, incumbent.ref.action, npc, decision);
    // Its channels held their noise for it. They have been drawn for no other choice.
    if (context.layout.actions[incumbent.ref.action].is_sequence) {
      FreeChannels(context, incumbent.ref.action, /*finished=*/false, npc);
    }
  }
  std::sort(decision.stopped.begin(), decision.stopped.end());
  for (const Pick& pick : scratch.picks) {
    const Candidate& picked = scratch.candidates[pick.candidate];
    if (picked.incumbent || context.layout.IsIdle(picked.action)) continue;
    Begin(context, {.ref = npc.RefOf(picked.action, picked.slot), .priority = picked.priority},
          npc);
  }
  npc.wake_at = NextDecision(context, npc);
}

void ReportRunning(const Layout& layout, NpcState& npc, Decision& decision) {
  for (Running& entry : npc.running) {
    const bool started = std::exchange(entry.pending, false);
    if (layout.sequences.empty() || !layout.actions[entry.ref.action].is_sequence) {
      decision.actions.push_back({entry.ref, started});
    }
  }
}

}  // namespace mhics::internal
