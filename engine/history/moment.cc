#include "mhics/engine/history/moment.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/history/bytes.h"
#include "mhics/engine/history/rule_image.h"
#include "mhics/engine/internal/frame/derivation.h"
#include "mhics/engine/internal/frame/frame.h"
#include "mhics/engine/internal/frame/motivation.h"
#include "mhics/engine/internal/frame/perception.h"
#include "mhics/engine/internal/frame/running_actions.h"
#include "mhics/engine/internal/frame/selection.h"
#include "mhics/engine/internal/frame/skill.h"

namespace mhics {
namespace {

using internal::ByteReader;
using internal::ByteWriter;
using internal::NpcState;
using internal::Running;

// What a decision takes from outside the NPC's own state.
struct Circumstances {
  Mode mode = Mode::kFrozen;
  bool baseline = false;
  bool in_rollout = false;
  bool in_control_group = false;
};

template <typename Bytes, typename Ref>
void VisitRef(Bytes& bytes, Ref& ref) {
  bytes.template As<uint16_t>(ref.action);
  bytes.Value(ref.target);
}

template <typename Bytes, typename List>
void VisitRefs(Bytes& bytes, List& refs) {
  bytes.Size(refs);
  for (auto& ref : refs) VisitRef(bytes, ref);
}

// In the lists that follow the archetype, only what it has room for.
template <typename Bytes, typename Npc>
void VisitNumbers(Bytes& bytes, const ArchetypeSpec& spec, Npc& npc) {
  size_t at = 0;
  for (size_t slot = 0; slot <= npc.targets.size(); ++slot) {
    for (const PerceptionSpec& one : slot == 0 ? spec.perceptions : spec.target_perceptions) {
      if (one.is_number()) bytes.Value(npc.numbers[at]);
      ++at;
    }
  }
}

template <typename Bytes, typename Npc>
void VisitNpc(Bytes& bytes, Npc& npc) {
  bytes.Value(npc.decided_at);
  bytes.Value(npc.watching);
  bytes.Value(npc.clock_jumps);
  bytes.Value(npc.focus);
  bytes.Value(npc.credit.stint.unit);
  bytes.Values(npc.perceptions);
  bytes.Values(npc.targets);
  bytes.Values(npc.target_perceptions);
  VisitRefs(bytes, npc.unavailable);
  for (size_t m = 0; m < npc.intensities.size(); ++m) {
    bytes.Value(npc.intensities[m]);
    bytes.Value(npc.last_signals[m].own);
    bytes.Value(npc.last_signals[m].rival);
  }
  for (auto& draw : npc.draws) {
    bytes.Value(draw.key);
    bytes.Value(draw.slips);
    bytes.Value(draw.pause);
  }
  bytes.Size(npc.incumbents);
  for (auto& running : npc.incumbents) {
    VisitRef(bytes, running.ref);
    bytes.Value(running.started_at);
    bytes.Value(running.priority);
    bytes.Value(running.sequence);
    bytes.Value(running.step);
    bytes.Value(running.pending);
  }
  bytes.Size(npc.cooldowns);
  for (auto& cooldown : npc.cooldowns) {
    bytes.template As<uint16_t>(cooldown.action);
    bytes.Value(cooldown.ended_at);
  }
  bytes.Size(npc.backoffs);
  for (auto& backoff : npc.backoffs) {
    VisitRef(bytes, backoff.ref);
    bytes.Value(backoff.refusals);
    bytes.Value(backoff.until);
  }
}

void WriteOutcome(const Decision& decision, const NpcState& npc, ByteWriter& out) {
  out.Size(decision.actions);
  for (const ChosenAction& chosen : decision.actions) {
    Running origin;
    for (const Running& running : npc.running) {
      if (running.ref == chosen.ref) origin = running;
    }
    for (const Running& running : npc.running) {
      if (running.ref.action == origin.sequence) origin.priority = running.priority;
    }
    VisitRef(out, chosen.ref);
    out.Value(chosen.started);
    out.Value(origin.priority);
    out.Value(origin.sequence);
  }
  VisitRefs(out, decision.stopped);
}

void ReadOutcome(ByteReader& in, Outcome& outcome) {
  in.Size(outcome.decision.actions);
  outcome.origins.clear();
  for (ChosenAction& chosen : outcome.decision.actions) {
    VisitRef(in, chosen.ref);
    in.Value(chosen.started);
    Outcome::Origin& origin = outcome.origins.emplace_back();
    in.Value(origin.priority);
    if (const int sequence = in.Next<int16_t>(); sequence != Running::kNone) {
      origin.sequence = sequence;
    }
  }
  VisitRefs(in, outcome.decision.stopped);
}

// Takes the NPC from where its decision began to where it would have begun with those values.
void Suppose(std::span<const Supposition> what_if, internal::BrainState& brain) {
  NpcState& npc = brain.npc;
  internal::Scratch scratch;
  const internal::Context context = internal::ContextOf(brain, npc, npc.decided_at, scratch);
  internal::Percept& percept = scratch.percept;
  percept = {{npc.perceptions.begin(), npc.perceptions.end()},
             {npc.targets.begin(), npc.targets.end()},
             {npc.target_perceptions.begin(), npc.target_perceptions.end()},
             npc.unavailable,
             npc.numbers};
  for (const auto& [target, perception, value, number] : what_if) {
    const size_t slot = target ? npc.SlotOf({.target = target}) : 0;
    const size_t at =
        perception + (target ? (slot - 1) * context.spec.target_perceptions.size() : 0);
    (target ? percept.target_perceptions : percept.perceptions)[at] =
        static_cast<internal::Sensed>(value + 1);
    if (!context.layout.derives) continue;
    const bool timer = !target && context.spec.perceptions[at].kind == PerceptionKind::kTimer;
    const double kept = number.value_or(internal::kNoNumber);
    percept.numbers[at + (target ? npc.perceptions.size() : 0)] = timer ? context.now - kept : kept;
  }
  npc.running = npc.incumbents;
  if (context.layout.derives) internal::Derive(context, npc);
  internal::Perceive(percept, npc);
  npc.numbers = percept.numbers;
  internal::MaskForbidden(context, npc);
  Decision ignored;
  internal::StopImpossible(context, npc, ignored);
}

}  // namespace

std::string_view WriteMoment(const Brain& brain, const Member* member, const Decision& decision,
                             std::vector<char>& buffer) {
  const internal::BrainState& state = brain.state();
  const NpcState& npc = member != nullptr ? member->state() : state.npc;
  const ArchetypeSpec& spec = state.archetype->spec();
  const auto unless = [](double usual, double value) {
    return value == usual ? std::nullopt : std::optional(value);
  };
  ByteWriter out(buffer);
  WriteOutcome(decision, npc, out);
  const bool control = npc.InControlGroup(spec);
  out.Value(Circumstances{state.ModeFor(npc), state.PlaysBaseline(npc) && !control,
                          npc.stand_in != nullptr, control});
  out.Value(state.exploration_override);
  out.Value(unless(1, internal::SkillOf(state, npc)));
  VisitNpc(out, npc);
  if (state.archetype->layout().derives) VisitNumbers(out, spec, npc);
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    out.Value(unless(spec.motivations[m].personality, internal::PersonalityFactor(state, npc, m)));
  }
  return out.bytes();
}

void ReadOutcome(std::string_view moment, Outcome& outcome) {
  ByteReader in(moment);
  ReadOutcome(in, outcome);
}

Explanation ExplainMoment(const std::shared_ptr<const Archetype>& archetype,
                          std::string_view moment, std::string_view rules,
                          std::span<const Supposition> what_if) {
  const ArchetypeSpec& spec = archetype->spec();
  auto state = std::make_unique<internal::BrainState>(archetype, /*seed=*/0);
  state->MutableKnowledge() = internal::ReadRules(*archetype, rules);
  NpcState& npc = state->npc;
  ByteReader in(moment);
  Outcome outcome;
  ReadOutcome(in, outcome);
  const auto circumstances = in.Next<Circumstances>();
  state->mode_override = circumstances.mode;
  in.Value(state->exploration_override);
  in.Value(npc.skill);
  VisitNpc(in, npc);
  npc.last_time = npc.decided_at;
  if (archetype->layout().derives) {
    npc.numbers.assign(npc.perceptions.size() + npc.target_perceptions.size(), internal::kNoNumber);
    VisitNumbers(in, spec, npc);
  }
  for (size_t m = 0; m < spec.motivations.size(); ++m) {
    std::optional<double> personality;
    in.Value(personality);
    npc.last_signals[m].personality = personality.value_or(spec.motivations[m].personality);
  }
  if (!what_if.empty()) Suppose(what_if, *state);

  Explanation explanation = Explain(Brain(std::move(state))).value_or(Explanation());
  explanation.baseline = circumstances.baseline;
  explanation.in_rollout = circumstances.in_rollout;
  explanation.in_control_group = circumstances.in_control_group;
  return explanation;
}

}  // namespace mhics
