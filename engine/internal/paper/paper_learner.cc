// The paper's "Rule learning". A rule is active while it is eligible and its action runs. Eval
// seconds after it becomes active it is judged by the slope of its motivation.

#include "mhics/engine/internal/paper/paper_learner.h"

#include <algorithm>
#include <tuple>

#include "mhics/engine/internal/frame/motivation.h"
#include "mhics/engine/internal/migration/name_mapping.h"
#include "mhics/engine/internal/paper/discovery.h"

namespace mhics::internal::paper {
namespace {

// The paper's New_Strgth: positive when the motivation fell.
constexpr double Slope(double level_before, double level_now, double time_before, double time_now) {
  return (level_before - level_now) / (time_now - time_before);
}

double Level(const Context& context, const NpcState& npc, int motivation) {
  const MotivationSpec& spec = context.spec.motivations[motivation];
  return context.spec.learning.paper.reward == PaperSettings::Reward::kSignal
             ? Shortfall(spec, npc.last_signals[motivation])
             : MotivationValue(spec, npc.last_signals[motivation]);
}

void StartSlope(const Context& context, const NpcState& npc, Activation& activation) {
  activation.reference_time = context.now;
  activation.reference_level = Level(context, npc, activation.motivation);
}

void Schedule(const Context& context, const EvalRecord& rule, const NpcState& npc, int slot,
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

class PaperLearner final : public LearningAlgorithm {
 public:
  LearnerTraits Traits(const ArchetypeSpec& spec, const Vocabulary& vocabulary) const override {
    const PaperSettings& settings = spec.learning.paper;
    return {.strength = LearnerTraits::Strength::kGreatest,
            .initial_strength = settings.initial_strength,
            .initial_eval = settings.initial_eval,
            .tally_size = TallySize(vocabulary),
            .adds_gap_sum = settings.compromise == PaperSettings::Compromise::kMaxPlusSum,
            .noise = LearnerTraits::Noise::kGaussian,
            .noise_scale = settings.noise,
            .noise_hold = settings.noise_hold};
  }

  // Evaluates the rules whose time has come.
  bool Observe(const Context& context, bool first_signal, Knowledge& knowledge,
               NpcState& npc) const override {
    if (first_signal) {
      // A signal's first value is no reward.
      for (Activation& activation : npc.activations) StartSlope(context, npc, activation);
    }
    bool any = false;
    for (Activation& activation : npc.activations) {
      if (!CanEvaluate(context, activation) ||
          !Reached(context.now, activation.due_at.value_or(0))) {
        continue;
      }
      Evaluate(context, knowledge, npc, activation);
      any = true;
    }
    return any;
  }

  bool AfterMatching(const Context& context, Knowledge& knowledge) const override {
    return context.mode == Mode::kDiscover && Cover(context, knowledge);
  }

  // Ends the activations that are over, learning their Eval, and starts new ones.
  void AfterDecision(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    std::erase_if(npc.activations, [&](const Activation& activation) {
      return knowledge.motivations[activation.motivation].rules.Find(activation.serial) < 0;
    });
    for (Activation& activation : npc.activations) {
      if (!activation.active_since) continue;
      ClassifierSystem& rules = knowledge.motivations[activation.motivation].rules;
      const int rule = rules.Find(activation.serial);
      if (GoesOn(context, activation, rule)) continue;
      float& eval = rules.eval_record(rule).eval;
      eval = static_cast<float>(WidrowHoff(eval, context.now - *activation.active_since,
                                           context.spec.learning.paper.eval_rate));
      activation.active_since.reset();
    }

    for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
      ClassifierSystem& rules = knowledge.motivations[motivation].rules;
      for (const Running& running : npc.running) {
        if (running.is_step()) continue;
        const int slot = npc.SlotOf(running.ref);
        context.scratch.proposals.eligible[motivation].ForEachRule(slot, [&](int rule) {
          if (rules.vote(rule).action != running.ref.action) return;
          const EvalRecord& record = rules.eval_record(rule);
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

  void SettleCredit(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    for (Activation& activation : npc.activations) {
      if (CanEvaluate(context, activation)) Evaluate(context, knowledge, npc, activation);
    }
    npc.activations.clear();
  }

  void WithdrawCredit(const Running& refused, NpcState& npc) const override {
    for (Activation& activation : npc.activations) {
      if (activation.action != refused.ref.action || !activation.active_since) continue;
      activation.active_since.reset();
      activation.due_at.reset();
    }
  }

  void Reheat(const Layout& /*layout*/, int motivation, Knowledge& knowledge) const override {
    knowledge.motivations[motivation].rules.Weaken();
  }

  void MigrateTally(const Migration& migration, TallyView old, Tally tally) const override {
    const Vocabulary& from = migration.from()->layout().vocabulary;
    const Vocabulary& to = migration.to()->layout().vocabulary;
    ForEachKeptLiteral(
        migration, [&](int old_perception, int old_value, int perception, int value) {
          std::copy_n(&old[2 * static_cast<size_t>(from.Literal(old_perception, old_value))], 2,
                      &tally[2 * static_cast<size_t>(to.Literal(perception, value))]);
        });
  }
};

}  // namespace

std::unique_ptr<const LearningAlgorithm> Make(const ArchetypeSpec& /*spec*/) {
  return std::make_unique<PaperLearner>();
}

}  // namespace mhics::internal::paper
