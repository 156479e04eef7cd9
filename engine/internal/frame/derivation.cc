#include "mhics/engine/internal/frame/derivation.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mhics::internal {
namespace {

constexpr Sensed kFirstValue = 1;
constexpr Sensed kSecondValue = 2;

void Compare(const Context& context, const std::vector<PerceptionSpec>& list, const double* numbers,
             Sensed* values) {
  for (size_t i = list.size(); i-- > 0 && list[i].is_derived();) {
    if (list[i].kind != PerceptionKind::kThreshold) continue;
    double number = numbers[list[i].number];
    if (list[list[i].number].kind == PerceptionKind::kTimer) {
      number = TimerValue(number, context.now + kTimeSlack);
    }
    const Sensed side = number < list[i].cuts.front() ? kFirstValue : kSecondValue;
    values[i] = std::isnan(number) ? kUnknown : side;
  }
}

// A pick passes over the targets on which its action could not run.
bool CanActOn(const Context& context, const NpcState& npc, ActionRef ref, const Sensed* target,
              bool running) {
  const Percept& percept = context.scratch.percept;
  const Sensed* own = percept.perceptions.data();
  for (;;) {
    const ActionSpec& action = context.spec.actions[ref.action];
    const auto forbids = [&](const Conditions& clause) {
      return Holds(clause, own, target, /*unknown_holds=*/true);
    };
    if (Lists(percept.unavailable, ref) || std::ranges::any_of(action.never, forbids)) return false;
    if (running) return true;
    const auto waits = [&](const Backoff& backoff) {
      return backoff.ref == ref && !Reached(context.now, backoff.until);
    };
    if (!Holds(action.required, own, target) || std::ranges::any_of(npc.backoffs, waits)) {
      return false;
    }
    if (action.steps.empty()) return true;
    ref.action = action.steps.front();
  }
}

void PickTarget(const Context& context, const NpcState& npc, size_t position) {
  Percept& percept = context.scratch.percept;
  const size_t width = context.spec.target_perceptions.size();
  const PerceptionSpec& pick = context.spec.target_perceptions[position];
  const int action = pick.action.value_or(0);
  const double* numbers = percept.numbers.data() + percept.perceptions.size();
  Sensed* best = nullptr;
  double lowest = 0;
  for (size_t i = 0; i < percept.targets.size(); ++i) {
    Sensed* target = percept.target_perceptions.data() + i * width;
    target[position] = kFirstValue;
    double number = numbers[i * width + pick.number] * (pick.highest ? -1 : 1);
    if (std::isnan(number) || !Holds(pick.among, nullptr, target)) continue;
    const ActionRef ref = {action, percept.targets[i]};
    const bool running = std::ranges::any_of(
        npc.running, [&](const Running& entry) { return entry.ref == ref && !entry.is_step(); });
    // A change of target would end the action, and its cooldown would keep it from the new one.
    if (running && context.layout.actions[action].cooldown > 0) {
      number = -std::numeric_limits<double>::infinity();
    }
    const bool better = best == nullptr || number < lowest || (number == lowest && running);
    if (!better || !CanActOn(context, npc, ref, target, running)) continue;
    best = target;
    lowest = number;
  }
  if (best != nullptr) best[position] = kSecondValue;
}

}  // namespace

double TimerValue(double since, double now) {
  return std::isnan(since) ? std::numeric_limits<double>::infinity() : now - since;
}

void NoteFinish(const Context& context, int action) {
  if (!context.layout.derives) return;
  Percept& percept = context.scratch.percept;
  for (const auto& [memory, value] : context.spec.actions[action].sets) {
    percept.perceptions[memory] = static_cast<Sensed>(value + 1);
  }
  for (const int timer : context.layout.actions[action].timers)
    percept.numbers[timer] = context.now;
}

void Recall(const Context& context, const Blackboard& board) {
  Percept& percept = context.scratch.percept;
  for (const auto& [memory, value] : board.memory) {
    if (value > 0 || !board.from_blank)
      percept.perceptions[memory] = static_cast<Sensed>(value + 1);
  }
  for (const auto& [timer, since] : board.timers) {
    double& start = percept.numbers[timer];
    const bool as_at_birth = !since || !context.spec.perceptions[timer].action;
    if (!(as_at_birth && board.from_blank) || std::isnan(start)) start = since.value_or(kNoNumber);
  }
}

void ClearMemory(const Context& context) {
  if (!context.layout.derives) return;
  Percept& percept = context.scratch.percept;
  for (size_t i = 0; i < percept.perceptions.size(); ++i) {
    if (context.spec.perceptions[i].is_sent()) continue;
    percept.perceptions[i] = kUnknown;
    percept.numbers[i] = kNoNumber;
  }
}

void Derive(const Context& context, const NpcState& npc) {
  Percept& percept = context.scratch.percept;
  const std::vector<PerceptionSpec>& own = context.spec.perceptions;
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i].is_sent() || own[i].is_derived()) continue;
    // At birth, after a reset, or new in a patch.
    if (percept.perceptions[i] == kUnknown) percept.perceptions[i] = kFirstValue;
    if (own[i].kind == PerceptionKind::kTimer && !own[i].action && std::isnan(percept.numbers[i])) {
      percept.numbers[i] = context.now;
    }
  }
  Compare(context, own, percept.numbers.data(), percept.perceptions.data());

  const std::vector<PerceptionSpec>& of_target = context.spec.target_perceptions;
  for (size_t at = 0; at < percept.target_perceptions.size(); at += of_target.size()) {
    Compare(context, of_target, &percept.numbers[own.size() + at], &percept.target_perceptions[at]);
  }
  for (size_t i = 0; i < of_target.size(); ++i) {
    if (of_target[i].kind == PerceptionKind::kPick) PickTarget(context, npc, i);
  }
}

}  // namespace mhics::internal
