#include "mhics/engine/last_input.h"

#include <cmath>

#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {
namespace {

const internal::NpcState& StateOf(const Brain& brain, const Member* member) {
  return member != nullptr ? member->state() : brain.state().npc;
}

}  // namespace

std::optional<int> LastValueOf(const Brain& brain, const Member* member, int perception) {
  const internal::Sensed value = StateOf(brain, member).perceptions[perception];
  return value == internal::kUnknown ? std::nullopt : std::optional(value - 1);
}

std::optional<double> LastNumberOf(const Brain& brain, const Member* member, int perception) {
  const std::vector<double>& numbers = StateOf(brain, member).numbers;
  if (numbers.empty() || std::isnan(numbers[perception])) return std::nullopt;
  return numbers[perception];
}

const std::string& CohortOf(const Brain& brain, const Member* member) {
  return StateOf(brain, member).cohort;
}

std::optional<double> SentSkillOf(const Brain& brain, const Member* member) {
  return StateOf(brain, member).skill;
}

bool HasBlackboard(const Archetype& archetype) { return archetype.layout().has_blackboard; }

Blackboard BlackboardOf(const Brain& brain, const Member* member) {
  const ArchetypeSpec& spec = brain.archetype()->spec();
  const internal::NpcState& npc = StateOf(brain, member);
  Blackboard board;
  for (int i = 0; i < std::ssize(spec.perceptions); ++i) {
    if (spec.perceptions[i].memory) {
      board.memory.push_back({i, LastValueOf(brain, member, i).value_or(0)});
    } else if (spec.perceptions[i].kind == PerceptionKind::kTimer) {
      board.timers.emplace_back(i, LastNumberOf(brain, member, i));
    }
  }
  for (const internal::Running& running : npc.running) {
    if (spec.actions[running.ref.action].steps.empty()) continue;
    board.sequences.push_back({{running.ref, running.started_at}, running.step, running.priority});
  }
  for (const auto& [action, time] : npc.cooldowns) {
    if (!spec.actions[action].steps.empty()) board.ended.push_back({{action}, time});
  }
  return board;
}

const LastSignals& LastSignalsOf(const Brain& brain, const Member* member, int motivation) {
  return StateOf(brain, member).last_signals[motivation];
}

}  // namespace mhics
