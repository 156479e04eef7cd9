#include "mhics/engine/brain.h"

#include <utility>

#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/frame/frame.h"
#include "mhics/engine/internal/frame/motivation.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/state/prefetch.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics {

Workspace::Workspace() : scratch_(std::make_unique<internal::Scratch>()) {}
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

const Activity& Workspace::activity() const { return scratch_->activity; }
void Workspace::set_shedding(bool shedding) { scratch_->shedding = shedding; }

Brain::Brain(std::shared_ptr<const Archetype> archetype, uint64_t seed, std::string_view id)
    : Brain(std::make_unique<internal::BrainState>(std::move(archetype),
                                                   internal::HashText(seed, id))) {
  state_->npc.control_hash = internal::ControlHash(id);
}

Brain::Brain(std::unique_ptr<internal::BrainState> state) : state_(std::move(state)) {}
Brain::Brain(const Brain& other) : Brain(std::make_unique<internal::BrainState>(*other.state_)) {}
Brain::Brain(Brain&&) noexcept = default;
Brain& Brain::operator=(Brain&&) noexcept = default;
Brain::~Brain() = default;

Brain& Brain::operator=(const Brain& other) {
  if (this != &other) *this = Brain(other);
  return *this;
}

absl::Status Brain::Decide(const Observation& observation, Workspace& workspace,
                           Decision& decision) {
  return internal::RunFrame(*state_, state_->npc, observation, workspace.scratch(), decision);
}

void Whereabouts::Prefetch() const {
  if (brain != nullptr) internal::PrefetchForQuietFrame(brain);
  if (member != nullptr) internal::PrefetchMember(member);
}

void Brain::Prefetch() const { internal::PrefetchForBusyFrame(*state_); }

Whereabouts Brain::whereabouts() const { return {.brain = state_.get(), .busy = state_->npc.busy}; }

const std::shared_ptr<const Archetype>& Brain::archetype() const { return state_->archetype; }
Mode Brain::mode() const { return state_->mode(); }
double Brain::exploration() const { return state_->exploration(); }
bool Brain::in_control_group() const { return state_->npc.InControlGroup(archetype()->spec()); }
std::optional<double> Brain::last_time() const { return state_->npc.last_time; }

std::vector<ActionRef> Brain::running() const {
  return state_->npc.RunningRefs(archetype()->layout());
}

double Brain::personality(int motivation) const {
  return internal::PersonalityFactor(*state_, state_->npc, motivation);
}

double Brain::motivation_value(int motivation) const {
  return internal::MotivationValue(archetype()->spec().motivations[motivation],
                                   state_->npc.last_signals[motivation]);
}

double Brain::motivational_intensity(int motivation) const {
  return internal::MotivationalIntensity(*state_, state_->npc, motivation);
}

int Brain::rule_count(int motivation) const {
  return state_->knowledge().motivations[motivation].rules.size();
}

std::vector<LearnedRule> Brain::Rules(int motivation) const {
  const internal::ClassifierSystem& rules = state_->knowledge().motivations[motivation].rules;
  const bool has_eval = archetype()->layout().traits.initial_eval.has_value();
  std::vector<LearnedRule> learned;
  learned.reserve(rules.size());
  for (int rule = 0; rule < rules.size(); ++rule) {
    const internal::RuleRecord& record = rules.record(rule);
    learned.push_back(
        {.rule = rules.Spec(archetype()->layout(), rule),
         .use = static_cast<double>(record.use) / internal::kCountUnit,
         .eval = has_eval ? rules.eval_record(rule).eval : 0,
         .authored = internal::AuthoredStrength(archetype()->layout(), motivation, record),
         .evidence = static_cast<double>(record.significance) / internal::kCountUnit});
    if (record.listed != internal::RuleRecord::kNone) {
      const RuleSpec& listed = archetype()->spec().motivations[motivation].rules[record.listed];
      RuleSpec& rule_now = learned.back().rule;
      rule_now.name = listed.name;
      rule_now.priority = listed.priority;
      const float prior = internal::PriorOf(archetype()->layout(), motivation, record);
      if (prior != internal::kNoPrior) rule_now.prior = prior;
    }
  }
  return learned;
}

size_t Brain::MemoryBytes() const {
  return sizeof(*this) + sizeof(*state_) + state_->learned.HeapBytes() + state_->npc.HeapBytes() +
         internal::HeapBytesOf(state_->crowd.lanes);
}

}  // namespace mhics
