#include "mhics/engine/steering.h"

#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/exact_text.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/trials/race.h"
#include "mhics/engine/internal/trials/variations.h"
#include "mhics/engine/succession.h"

namespace mhics {
namespace {

absl::Status CheckSetting(const char* name, std::optional<double> value) {
  if (!value || (*value >= 0 && *value <= kMaxSetting)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " must be from 0 to ",
                                                 internal::ExactText(kMaxSetting), ", not ",
                                                 internal::ExactText(*value)));
}

}  // namespace

void SetMode(Brain& brain, std::optional<Mode> mode) {
  brain.state().mode_override = mode;
  brain.state().npc.DecideAtOnce();
}

absl::Status SetExploration(Brain& brain, std::optional<double> exploration) {
  if (absl::Status status = CheckSetting("exploration", exploration); !status.ok()) return status;
  brain.state().exploration_override = exploration;
  brain.state().npc.DecideAtOnce();
  return absl::OkStatus();
}

absl::Status SetPersonality(Brain& brain, int motivation, std::optional<double> personality) {
  internal::NpcState& npc = brain.state().npc;
  if (motivation < 0 || motivation >= std::ssize(npc.last_signals)) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no motivation at position ", motivation));
  }
  if (absl::Status status = CheckSetting("personality", personality); !status.ok()) return status;
  npc.last_signals[motivation].personality = personality;
  npc.DecideAtOnce();
  return absl::OkStatus();
}

void Reheat(Brain& brain) {
  const internal::Layout& layout = brain.archetype()->layout();
  for (int motivation = 0; motivation < layout.motivation_count; ++motivation) {
    layout.learner->Reheat(layout, motivation, brain.state().MutableKnowledge());
  }
  brain.state().crowd.lanes.clear();
  brain.state().npc.DecideAtOnce();
}

bool AddSpecialization(Brain& brain, int motivation, int parent, const Condition& condition,
                       float strength) {
  const internal::Layout& layout = brain.archetype()->layout();
  internal::ClassifierSystem& rules =
      brain.state().MutableKnowledge().motivations[motivation].rules;
  const int perception = layout.vocabulary.PerceptionOf(condition);
  const auto value = static_cast<internal::Sensed>(condition.values.front() + 1);
  if (rules.conditions().Constrains(layout.vocabulary, parent, perception) ||
      rules.FindSpecialization(layout, parent, perception, value) >= 0) {
    return false;
  }
  const int rule = rules.Specialize(layout, parent, perception, value, strength);
  if (layout.traits.fits) rules.estimate(rule).carried = strength;
  return true;
}

StartingBrain::StartingBrain(std::shared_ptr<const Archetype> archetype)
    : archetype_(std::move(archetype)), knowledge_(archetype_->layout().initial) {}

StartingBrain::StartingBrain(const Brain& brain)
    : archetype_(brain.archetype()), knowledge_(brain.state().inherited) {
  if (knowledge_) return;
  internal::Knowledge knowledge = brain.state().learned;
  // A new NPC that earns less than the trained one did must not be reheated for it.
  for (internal::MotivationKnowledge& known : knowledge.motivations) known.critic.slump = {};
  knowledge_ = std::make_shared<const internal::Knowledge>(std::move(knowledge));
}

Brain StartingBrain::Spawn(uint64_t seed, std::string_view id) const {
  Brain brain(archetype_, seed, id);
  brain.state().inherited = knowledge_;
  return brain;
}

absl::Status StartingBrain::Overwrite(Brain& brain) const {
  if (brain.archetype() != archetype_) {
    return absl::FailedPreconditionError("the two brains are of different archetypes");
  }
  internal::BrainState& state = brain.state();
  state.inherited = knowledge_;
  state.learned = {};
  state.crowd.lanes.clear();
  state.npc.DropCredit();
  state.npc.DecideAtOnce();
  return absl::OkStatus();
}

void StartingBrain::ShareIfEqual(Brain& brain) const {
  internal::BrainState& state = brain.state();
  if (state.inherited != nullptr || state.archetype != archetype_ ||
      state.learned.motivations != knowledge_->motivations ||
      state.learned.logs != knowledge_->logs || state.learned.floor != knowledge_->floor ||
      state.learned.trials != knowledge_->trials ||
      state.learned.noise_seeds != knowledge_->noise_seeds) {
    return;
  }
  state.inherited = knowledge_;
  state.learned = {};
}

Brain FrozenCopy(const Brain& brain) {
  Brain copy(brain.archetype(), /*seed=*/0, /*id=*/"");
  CopySettings(brain, copy);
  internal::BrainState& state = copy.state();
  state.mode_override = Mode::kFrozen;
  state.inherited = brain.state().inherited;
  state.learned = brain.state().learned;
  for (internal::MotivationKnowledge& known : state.learned.motivations) {
    for (int rule = 0; rule < known.rules.size(); ++rule) known.rules.CloseTally(rule);
  }
  internal::DropEvidence(copy.archetype()->layout(), state.learned);
  internal::RestartTrials(state.learned.trials);
  state.difficulty = brain.state().difficulty;
  return copy;
}

ArchetypeSpec ExportArchetype(const Brain& brain) {
  ArchetypeSpec spec = brain.archetype()->spec();
  spec.learning.mode = Mode::kFrozen;
  spec.learning.exploration = brain.exploration();
  const internal::Knowledge& knowledge = brain.state().knowledge();
  if (knowledge.trained_anywhere && !knowledge.floor.fallen && !spec.learning.explore) {
    spec.learning.explore = Explore::kAnywhere;
  }
  spec.extends = spec.overrides = "";  // It lists everything itself.
  const Brain unlearned(brain.archetype(), /*seed=*/0, /*id=*/"");
  const Brain& player = knowledge.floor.fallen ? unlearned : brain;
  for (int action = 0; action < std::ssize(spec.actions); ++action) {
    spec.actions[action].persistence = internal::Persistence(
        brain.archetype()->spec(), brain.archetype()->layout(), player.state().knowledge(), action);
  }
  uint64_t digest = 0;
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    spec.motivations[m].personality = brain.personality(m);
    spec.motivations[m].rules.clear();
    std::vector<RuleSpec>& rules = spec.motivations[m].rules;
    for (LearnedRule& learned : player.Rules(m)) rules.push_back(std::move(learned.rule));
    int adoptions = 0;
    for (const internal::Trial& trial : knowledge.trials.all) {
      if (!trial.adopted() || trial.variation.of_personality) continue;
      rules.push_back(internal::RuleOf(trial.variation));
      rules.back().name = absl::StrCat("adoption ", ++adoptions);
    }
    for (const RuleSpec& rule : rules) {
      digest = internal::HashText(digest ^ std::bit_cast<uint64_t>(rule.strength.value_or(0)),
                                  brain.archetype()->Describe(rule));
    }
  }
  spec.export_id = absl::StrCat("rules-", absl::Hex(digest, absl::kZeroPad16));
  return spec;
}

}  // namespace mhics
