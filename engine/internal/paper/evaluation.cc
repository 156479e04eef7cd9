#include "mhics/engine/internal/paper/evaluation.h"

#include <algorithm>
#include <tuple>

#include "mhics/engine/internal/motivation.h"
#include "mhics/engine/internal/paper/deletion.h"
#include "mhics/engine/internal/paper/discovery.h"

namespace mhics::internal::paper {
namespace {

double Level(const Context& context, const NpcState& npc, int motivation) {
  const MotivationSpec& spec = context.spec.motivations[motivation];
  return context.spec.learning.paper.reward == PaperSettings::Reward::kSignal
             ? Shortfall(spec, npc.drives[motivation])
             : MotivationValue(spec, npc.drives[motivation]);
}

void StartSlope(const Context& context, const NpcState& npc, Activation& activation) {
  activation.reference_time = context.now;
  activation.reference_level = Level(context, npc, activation.motivation);
}

void Schedule(const Context& context, const PaperRecord& rule, const NpcState& npc, int slot,
              Activation& activation) {
  const PaperSettings& settings = context.spec.learning.paper;
  activation.due_at = context.now + std::max<double>(rule.eval, settings.min_eval);
  if (settings.slope_from == PaperSettings::SlopeFrom::kActivation) {
    StartSlope(context, npc, activation);
  }
  const ptrdiff_t width = context.layout.vocabulary.target_perceptions();
  Assign(npc.perceptions, activation.perceptions);
  if (slot > 0) {
    const auto target = npc.target_perceptions.begin() + (slot - 1) * width;
    activation.perceptions.insert(activation.perceptions.end(), target, target + width);
  }
  activation.perceptions.resize(context.layout.vocabulary.perceptions(), kUnknown);
}

void Evaluate(const Context& context, Knowledge& knowledge, const NpcState& npc,
              Activation& activation) {
  activation.due_at.reset();
  ClassifierSystem& rules = knowledge.motivations[activation.motivation].rules;
  const int rule = rules.Find(activation.serial);
  if (rule < 0) return;
  const double slope =
      std::clamp(Slope(activation.reference_level, Level(context, npc, activation.motivation),
                       activation.reference_time, context.now),
                 -1.0, 1.0);
  StartSlope(context, npc, activation);
  rules.strength(rule) = static_cast<float>(
      WidrowHoff(rules.strength(rule), slope, context.spec.learning.paper.learning_rate));
  if (context.mode != Mode::kDiscover) return;

  MotivationActivity& activity = context.scratch.activity.motivations[activation.motivation];
  if (!Specialize(context, rules, rule, activation.perceptions, slope)) return;
  ++activity.rules_made;
  if (rules.size() >= RuleLimit(context.spec.learning, rules)) {
    const int before = rules.size();
    rules.Keep(Survivors(rules, context.layout.action_count, context.spec.learning.max_rules / 2));
    activity.rules_deleted += before - rules.size();
  }
}

// A slope needs some time to have passed.
bool CanEvaluate(const Context& context, const Activation& activation) {
  return activation.due_at && !Reached(activation.reference_time, context.now);
}

Activation& Watch(const Context& context, int motivation, uint32_t serial, NpcState& npc) {
  const auto key = std::tie(motivation, serial);
  auto place = std::partition_point(
      npc.activations.begin(), npc.activations.end(),
      [&](const Activation& other) { return std::tie(other.motivation, other.serial) < key; });
  if (place == npc.activations.end() || std::tie(place->motivation, place->serial) != key) {
    place = npc.activations.insert(place, {.motivation = motivation, .serial = serial});
    StartSlope(context, npc, *place);
  }
  return *place;
}

// Whether the rule has been eligible, and its action running, without a break since the activation.
bool GoesOn(const Context& context, const Activation& activation, int rule) {
  return std::any_of(
      context.scratch.picks.begin(), context.scratch.picks.end(), [&](const Pick& pick) {
        const Candidate& picked = context.scratch.candidates[pick.candidate];
        return picked.incumbent && picked.action == activation.action &&
               context.scratch.proposals.eligible[activation.motivation].Has(picked.slot, rule);
      });
}

}  // namespace

void TrackActivations(const Context& context, Knowledge& knowledge, NpcState& npc) {
  std::erase_if(npc.activations, [&](const Activation& activation) {
    return knowledge.motivations[activation.motivation].rules.Find(activation.serial) < 0;
  });
  for (Activation& activation : npc.activations) {
    if (!activation.active_since) continue;
    ClassifierSystem& rules = knowledge.motivations[activation.motivation].rules;
    const int rule = rules.Find(activation.serial);
    if (GoesOn(context, activation, rule)) continue;
    float& eval = rules.paper(rule).eval;
    eval = static_cast<float>(WidrowHoff(eval, context.now - *activation.active_since,
                                         context.spec.learning.paper.eval_rate));
    activation.active_since.reset();
  }

  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    ClassifierSystem& rules = knowledge.motivations[motivation].rules;
    for (const Running& running : npc.running) {
      const int slot = npc.SlotOf(running.ref);
      context.scratch.proposals.eligible[motivation].ForEachRule(slot, [&](int rule) {
        if (rules.vote(rule).action != running.ref.action) return;
        const PaperRecord& record = rules.paper(rule);
        Activation& activation = Watch(context, motivation, record.serial, npc);
        activation.action = running.ref.action;
        if (!activation.active_since) {
          activation.active_since = context.now;
          rules.AddUse(rule, kCountUnit);
        }
        if (!activation.due_at) Schedule(context, record, npc, slot, activation);
      });
    }
  }
}

bool EvaluateDue(const Context& context, Knowledge& knowledge, NpcState& npc) {
  bool any = false;
  for (Activation& activation : npc.activations) {
    if (!CanEvaluate(context, activation) || !Reached(context.now, activation.due_at.value_or(0))) {
      continue;
    }
    Evaluate(context, knowledge, npc, activation);
    any = true;
  }
  return any;
}

void EvaluateAll(const Context& context, Knowledge& knowledge, NpcState& npc) {
  for (Activation& activation : npc.activations) {
    if (CanEvaluate(context, activation)) Evaluate(context, knowledge, npc, activation);
  }
  npc.activations.clear();
}

void RestartSlopes(const Context& context, NpcState& npc) {
  for (Activation& activation : npc.activations) StartSlope(context, npc, activation);
}

void WithdrawCredit(int action, NpcState& npc) {
  for (Activation& activation : npc.activations) {
    if (activation.action != action || !activation.active_since) continue;
    activation.active_since.reset();
    activation.due_at.reset();
  }
}

}  // namespace mhics::internal::paper
