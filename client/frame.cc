// Frame, and the encoding of its facts.

#include <utility>

#include "mhics/client/client.h"
#include "mhics/client/frame_data.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/packed_frame.h"

namespace mhics::internal {

void FactList::Grow(size_t size) { bytes_.resize(2 * size); }

void FrameData::Clear() {
  begun_ = false;
  described_nobody_ = false;
  npcs_.clear();
  text_.clear();
  facts_.Clear();
}

void FrameData::Begin(double time) {
  Clear();
  begun_ = true;
  time_ = time;
}

void FrameData::AddNpc(std::string_view id, std::string_view archetype) {
  npcs_.push_back({.text = text_.size(),
                   .id_size = id.size(),
                   .archetype_size = archetype.size(),
                   .facts_begin = facts_.view().size()});
  text_.append(id).append(archetype);
}

void FrameData::TakeOver() {
  if (HasNpc()) npcs_.back().take_over = true;
}

void FrameData::ShareBrain(std::string_view shared_brain) {
  if (!HasNpc()) return;
  text_.resize(text_.size() - std::exchange(npcs_.back().shared_brain_size, shared_brain.size()));
  text_.append(shared_brain);
}

void FrameData::Died() {
  if (HasNpc()) npcs_.back().died = true;
}

absl::Status FrameData::Check() const {
  if (!begun_) return absl::InvalidArgumentError("the frame has no time; call Frame::Begin first");
  if (described_nobody_) {
    return absl::InvalidArgumentError("the frame describes an NPC before any Frame::AddNpc");
  }
  return CheckFrameTime(time_);
}

std::string_view FrameData::id(size_t npc) const {
  return {text_.data() + npcs_[npc].text, npcs_[npc].id_size};
}

std::string_view FrameData::archetype(size_t npc) const {
  return {text_.data() + npcs_[npc].text + npcs_[npc].id_size, npcs_[npc].archetype_size};
}

std::string_view FrameData::shared_brain(size_t npc) const {
  const Npc& entry = npcs_[npc];
  return {text_.data() + entry.text + entry.id_size + entry.archetype_size,
          entry.shared_brain_size};
}

EncodedFacts FrameData::facts(size_t npc) const {
  const size_t end = npc + 1 < npcs_.size() ? npcs_[npc + 1].facts_begin : facts_.view().size();
  return facts_.view().first(end).subspan(npcs_[npc].facts_begin);
}

absl::Status AddFacts(EncodedFacts facts, const Archetype& archetype,
                      ObservationBuilder& observation) {
  bool has_target = false;
  while (!facts.empty()) {
    const NamedFact fact = TakeFact(facts);
    has_target = has_target || fact.kind == NamedFact::Kind::kTarget;
    if (fact.kind == NamedFact::Kind::kTargetPerception && !has_target) {
      return absl::InvalidArgumentError("a target is described before any Frame::AddTarget");
    }
    RETURN_IF_ERROR(AddFact(fact, archetype, observation));
  }
  return absl::OkStatus();
}

}  // namespace mhics::internal

namespace mhics {
namespace {

using Kind = NamedFact::Kind;
using Value = NamedFact::Value;
using Label = internal::FactList::Label;

[[gnu::noinline]] Frame& AddAnyNumberTo(Frame& frame, Label label, std::string_view name,
                                        double number) {
  frame.data().AddFact({.kind = label.kind,
                        .value = label.value,
                        .field = label.field,
                        .name = name,
                        .number = number});
  return frame;
}

// Nearly all that a frame costs the game. The usual case calls nothing, and so saves no registers.
[[gnu::always_inline]] inline Frame& AddNumberTo(Frame& frame, Label label, std::string_view name,
                                                 double number) {
  if (frame.data().TryAddNumber(label, name, number)) [[likely]]
    return frame;
  return AddAnyNumberTo(frame, label, name, number);
}

Label SignalLabel(SignalField field) { return {Kind::kSignal, Value::kNumber, field}; }

}  // namespace

Frame::Frame() : data_(std::make_unique<internal::FrameData>()) {}
Frame::Frame(Frame&&) noexcept = default;
Frame& Frame::operator=(Frame&&) noexcept = default;
Frame::~Frame() = default;

Frame& Frame::Begin(double time) {
  data_->Begin(time);
  return *this;
}

Frame& Frame::AddNpc(std::string_view id, std::string_view archetype) {
  data_->AddNpc(id, archetype);
  return *this;
}

Frame& Frame::AddNpc(const v1::NpcFrame& npc) {
  AddNpc(npc.id(), npc.archetype()).ShareBrain(npc.shared_brain());
  ForEachFact(npc, [this](const NamedFact& fact) { data_->AddFact(fact); });
  return npc.died() ? Died() : *this;
}

Frame& Frame::TakeOver() {
  data_->TakeOver();
  return *this;
}

Frame& Frame::ShareBrain(std::string_view shared_brain) {
  data_->ShareBrain(shared_brain);
  return *this;
}

Frame& Frame::AddName(bool of_target, std::string_view perception, std::string_view name) {
  data_->AddFact({.kind = of_target ? Kind::kTargetPerception : Kind::kPerception,
                  .value = Value::kText,
                  .name = perception,
                  .text = name});
  return *this;
}

Frame& Frame::AddNumber(bool of_target, bool is_bool, std::string_view perception, double number) {
  return AddNumberTo(*this,
                     {of_target ? Kind::kTargetPerception : Kind::kPerception,
                      is_bool ? Value::kBool : Value::kNumber},
                     perception, number);
}

Frame& Frame::Score(std::string_view motivation, double own) {
  return AddNumberTo(*this, SignalLabel(SignalField::kOwn), motivation, own);
}

Frame& Frame::Score(std::string_view motivation, double own, double rival) {
  Score(motivation, own);
  return AddNumberTo(*this, SignalLabel(SignalField::kRival), motivation, rival);
}

Frame& Frame::Need(std::string_view motivation, double need) {
  return AddNumberTo(*this, SignalLabel(SignalField::kNeed), motivation, need);
}

Frame& Frame::Personality(std::string_view motivation, double factor) {
  return AddNumberTo(*this, SignalLabel(SignalField::kPersonality), motivation, factor);
}

Frame& Frame::AddTarget(uint64_t id) {
  data_->AddFact({.kind = Kind::kTarget, .target = id});
  return *this;
}

Frame& Frame::Unavailable(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kUnavailable, .name = action, .target = target});
  return *this;
}

Frame& Frame::Finished(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kFinished, .name = action, .target = target});
  return *this;
}

Frame& Frame::Refused(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kRefused, .name = action, .target = target});
  return *this;
}

Frame& Frame::Reset() {
  data_->AddFact({.kind = Kind::kReset});
  return *this;
}

Frame& Frame::Watch() {
  data_->AddFact({.kind = Kind::kWatch});
  return *this;
}

Frame& Frame::Did(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kDid, .name = action, .target = target});
  return *this;
}

Frame& Frame::Cohort(std::string_view cohort) {
  data_->AddFact({.kind = Kind::kCohort, .text = cohort});
  return *this;
}

Frame& Frame::Skill(double skill) {
  data_->AddFact({.kind = Kind::kSkill, .number = skill});
  return *this;
}

Frame& Frame::Outcome(bool won) {
  data_->AddFact({.kind = Kind::kOutcome, .text = won ? "won" : "lost"});
  return *this;
}

Frame& Frame::Died() {
  data_->Died();
  return *this;
}

}  // namespace mhics
