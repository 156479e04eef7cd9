#include "mhics/engine/shared_brain.h"

#include <utility>

#include "mhics/engine/internal/base/random.h"
#include "mhics/engine/internal/frame/frame.h"
#include "mhics/engine/internal/frame/motivation.h"

namespace mhics {
namespace {

absl::Status OtherVersion() {
  return absl::FailedPreconditionError("the member and the brain are of different archetypes");
}

}  // namespace

Member::Member(std::shared_ptr<const Archetype> archetype, uint64_t seed, std::string_view id)
    : archetype_(std::move(archetype)),
      state_(std::make_unique<internal::NpcState>(archetype_->layout(),
                                                  internal::HashText(seed, id))) {
  state_->member = true;
  state_->control_hash = internal::ControlHash(id);
}

Member::Member(std::shared_ptr<const Archetype> archetype, internal::NpcState state)
    : archetype_(std::move(archetype)),
      state_(std::make_unique<internal::NpcState>(std::move(state))) {}

Member::Member(const Member& other) : Member(other.archetype_, *other.state_) {}
Member::Member(Member&&) noexcept = default;
Member& Member::operator=(Member&&) noexcept = default;
Member::~Member() = default;

Member& Member::operator=(const Member& other) {
  if (this != &other) *this = Member(other);
  return *this;
}

absl::Status Member::Decide(Brain& brain, const Observation& observation, Workspace& workspace,
                            Decision& decision) {
  if (brain.archetype() != archetype_) return OtherVersion();
  return internal::RunFrame(brain.state(), *state_, observation, workspace.scratch(), decision);
}

absl::Status Member::Settle(Brain& brain, Workspace& workspace) {
  if (brain.archetype() != archetype_) return OtherVersion();
  internal::Scratch& scratch = workspace.scratch();
  scratch.activity = {.motivations = std::vector<MotivationActivity>(state_->last_signals.size())};
  internal::SettleCredit(brain.state(), *state_, scratch);
  return absl::OkStatus();
}

void Member::DropCredit() { state_->DropCredit(); }
void Member::Reconsider() { state_->DecideAtOnce(); }
bool Member::in_control_group() const { return state_->InControlGroup(archetype_->spec()); }
std::optional<double> Member::last_time() const { return state_->last_time; }
std::vector<ActionRef> Member::running() const { return state_->RunningRefs(archetype_->layout()); }

double Member::motivation_value(int motivation) const {
  return internal::MotivationValue(archetype_->spec().motivations[motivation],
                                   state_->last_signals[motivation]);
}

size_t Member::MemoryBytes() const { return sizeof(*this) + sizeof(*state_) + state_->HeapBytes(); }

}  // namespace mhics
