#include "mhics/engine/internal/frame/stillness.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal {
namespace {

bool RepeatsSignals(const Readings& signals, const NpcState& npc) {
  for (size_t i = 0; i < signals.keys.size(); ++i) {
    const LastSignals& last = npc.last_signals[signals.keys[i] / kSignalFields];
    const auto field = static_cast<SignalField>(signals.keys[i] % kSignalFields);
    const std::optional<double>& other = field == SignalField::kRival ? last.rival : last.own;
    if ((field == SignalField::kPersonality ? last.personality : other) != signals.values[i]) {
      return false;
    }
  }
  return true;
}

// When a timer next reaches a threshold.
double NextThreshold(const ArchetypeSpec& spec, const NpcState& npc, double now) {
  double next = INFINITY;
  for (const PerceptionSpec& threshold : spec.perceptions) {
    if (threshold.kind != PerceptionKind::kThreshold ||
        spec.perceptions[threshold.number].kind != PerceptionKind::kTimer) {
      continue;
    }
    const double reached_at = npc.numbers[threshold.number] + threshold.cuts.front();
    if (reached_at > now) next = std::min(next, reached_at);
  }
  return next;
}

}  // namespace

bool RepeatsAllButPerceptions(const Observation& observation, const NpcState& npc) {
  return RepeatsSignals(observation.signals, npc) && observation.finished.empty() &&
         observation.refused.empty() && !observation.reset && !observation.resume &&
         !observation.watch && !observation.won &&
         (!observation.skill || observation.skill == npc.skill) &&
         (!observation.cohort || *observation.cohort == npc.cohort);
}

double QuietUntil(const BrainState& brain, const NpcState& npc) {
  const Layout& layout = brain.archetype->layout();
  const double now = npc.last_time.value_or(0);
  // Picks go by what is running, which a decision may just have changed.
  if (layout.derives && npc.decided_at == now) return now;
  if (npc.watching || npc.clock_jumps > 0) return now;
  double until = npc.wake_at;
  if (layout.derives) until = std::min(until, NextThreshold(brain.archetype->spec(), npc, now));
  if (layout.has_timeouts) {
    for (const Running& running : npc.running) {
      const double timeout = layout.actions[running.ref.action].timeout;
      if (timeout > 0) until = std::min(until, running.started_at + timeout);
    }
  }
  if (brain.ModeFor(npc) == Mode::kFrozen) return until;
  return std::min(until, layout.learner->NextDue(brain.knowledge(), npc));
}

}  // namespace mhics::internal
