#include "mhics/codec/wire/blackboard_proto.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace mhics {
namespace {

// The entry that has this name, or else the one that had it.
template <typename Spec>
std::optional<int> PositionNamed(const std::vector<Spec>& specs, const std::string& name) {
  auto found = std::ranges::find(specs, name, &Spec::name);
  if (found == specs.end() && !name.empty()) found = std::ranges::find(specs, name, &Spec::was);
  if (found == specs.end()) return std::nullopt;
  return static_cast<int>(found - specs.begin());
}

}  // namespace

v1::Blackboard BlackboardToProto(const Blackboard& board, const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  v1::Blackboard proto;
  for (const auto& [position, value] : board.memory) {
    v1::Blackboard::Memory& memory = *proto.add_memory();
    memory.set_name(spec.perceptions[position].name);
    memory.set_value(spec.perceptions[position].values[value].name);
  }
  for (const auto& [position, since] : board.timers) {
    v1::Blackboard::Timer& timer = *proto.add_timers();
    timer.set_name(spec.perceptions[position].name);
    if (since) timer.set_since(*since);
  }
  const auto add = [&](const TimedAction& action) {
    v1::Blackboard::Sequence* sequence = proto.add_sequences();
    sequence->set_action(spec.actions[action.ref.action].name);
    if (action.ref.target) sequence->set_target(*action.ref.target);
    sequence->set_time(action.time);
    return sequence;
  };
  for (const auto& [action, step, priority] : board.sequences) {
    v1::Blackboard::Sequence* sequence = add(action);
    sequence->set_step(step);
    sequence->set_priority(priority);
  }
  std::ranges::for_each(board.ended, add);
  return proto;
}

Blackboard BlackboardFromProto(const v1::Blackboard& proto, const Archetype& archetype,
                               double now) {
  const ArchetypeSpec& spec = archetype.spec();
  Blackboard board = {.from_blank = proto.from_blank()};
  for (const v1::Blackboard::Memory& memory : proto.memory()) {
    const std::optional<int> position = PositionNamed(spec.perceptions, memory.name());
    if (!position || !spec.perceptions[*position].memory) continue;
    if (const auto value = PositionNamed(spec.perceptions[*position].values, memory.value())) {
      board.memory.push_back({*position, *value});
    }
  }
  for (const v1::Blackboard::Timer& timer : proto.timers()) {
    const std::optional<int> position = PositionNamed(spec.perceptions, timer.name());
    if (!position || spec.perceptions[*position].kind != PerceptionKind::kTimer) continue;
    const bool started = timer.has_since() && timer.since() <= now;
    board.timers.emplace_back(*position, started ? std::optional(timer.since()) : std::nullopt);
  }
  for (const v1::Blackboard::Sequence& sequence : proto.sequences()) {
    const std::optional<int> position = PositionNamed(spec.actions, sequence.action());
    if (!position || sequence.time() > now) continue;
    const ActionSpec& action = spec.actions[*position];
    TimedAction timed = {{*position}, sequence.time()};
    if (sequence.has_target()) timed.ref.target = sequence.target();
    if (!sequence.has_step()) {
      board.ended.push_back(timed);
    } else if (sequence.step() < action.steps.size() &&
               action.takes_target == sequence.has_target()) {
      board.sequences.push_back({timed, static_cast<int>(sequence.step()), sequence.priority()});
    }
  }
  return board;
}

size_t BlackboardSizeBound(const ArchetypeSpec& spec) {
  constexpr size_t kBesideNames = 48;
  size_t bytes = kBesideNames;
  for (const PerceptionSpec& kept : spec.perceptions) {
    if (kept.is_sent() || kept.is_derived()) continue;
    size_t longest = 0;
    for (const ValueSpec& value : kept.values) longest = std::max(longest, value.name.size());
    bytes += kBesideNames + kept.name.size() + longest;
  }
  for (const ActionSpec& action : spec.actions) {
    if (!action.steps.empty()) bytes += 2 * (kBesideNames + action.name.size());
  }
  return bytes;
}

}  // namespace mhics
