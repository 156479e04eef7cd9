#include "mhics/client/frame_data.h"

#include <span>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/packed_frame.h"

namespace mhics::internal {
namespace {

template <typename T>
T Take(const char*& in) {
  T value{};
  std::memcpy(&value, in, sizeof(value));
  in += sizeof(value);
  return value;
}

}  // namespace

void FactList::Grow(size_t size) { bytes_.resize(2 * size); }

void FactList::Append(const FactList& other, size_t begin, size_t end) {
  if (end_ + (end - begin) > bytes_.size()) Grow(end_ + (end - begin));
  std::copy_n(other.bytes_.data() + begin, end - begin, bytes_.data() + end_);
  end_ += end - begin;
}

NamedFact FactList::Next(size_t& offset) const {
  const char* in = bytes_.data() + offset;
  const auto payload = Take<uint64_t>(in);
  const auto name_size = Take<uint16_t>(in);
  const auto text_size = Take<uint16_t>(in);
  const auto label = Take<Label>(in);
  NamedFact fact = {.kind = label.kind, .value = label.value, .field = label.field};
  if (label.has_target) {
    fact.target = payload;
  } else {
    fact.number = std::bit_cast<double>(payload);
  }
  if (IsTimed(fact.kind)) fact.number = Take<double>(in);
  fact.name = {in, name_size};
  fact.text = {in + name_size, text_size};
  offset = in + name_size + text_size - bytes_.data();
  return fact;
}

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
                   .facts_begin = facts_.end()});
  text_.append(id).append(archetype);
}

void FrameData::CopyFacts(const FrameData& other, size_t npc) {
  if (HasNpc()) facts_.Append(other.facts_, other.npc(npc).facts_begin, other.facts_end(npc));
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

void FrameData::RefuseNpc(absl::Status fault) {
  if (HasNpc()) npcs_.back().fault = std::move(fault);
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

size_t FrameData::facts_end(size_t npc) const {
  return npc + 1 < npcs_.size() ? npcs_[npc + 1].facts_begin : facts_.end();
}

absl::Status AddFacts(const FactList& list, size_t begin, size_t end, const Archetype& archetype,
                      ObservationBuilder& observation) {
  bool has_target = false;
  while (begin < end) {
    const NamedFact fact = list.Next(begin);
    has_target = has_target || fact.kind == NamedFact::Kind::kTarget;
    if (fact.kind == NamedFact::Kind::kTargetPerception && !has_target) {
      return absl::InvalidArgumentError("a target is described before any Frame::AddTarget");
    }
    RETURN_IF_ERROR(AddFact(fact, archetype, observation));
  }
  return absl::OkStatus();
}

NamedVersion::NamedVersion(std::shared_ptr<const Archetype> version)
    : archetype(std::move(version)) {
  const ArchetypeSpec& spec = archetype->spec();
  for (const ActionSpec& action : spec.actions) {
    std::vector<std::string_view>& names = resources.emplace_back();
    for (const int resource : action.uses) names.emplace_back(spec.resources[resource]);
  }
}

void ReplyData::Begin(const FrameData& frame) {
  status = absl::OkStatus();
  local_cause = absl::OkStatus();
  time = frame.time();
  npcs.clear();
  ids.clear();
  actions.clear();
  positions.clear();
  ranges.clear();
  joined.clear();
  versions.clear();
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    const std::string_view id = frame.id(npc);
    ids.insert(ids.end(), id.begin(), id.end());
  }
  const char* id = ids.data();
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    npcs.push_back({.id = {id, frame.npc(npc).id_size}});
    id += frame.npc(npc).id_size;
  }
}

void ReplyData::SetDecision(size_t npc, const Decision& decision,
                            const std::shared_ptr<const NamedVersion>& version) {
  const size_t position = std::ranges::find(versions, version) - versions.begin();
  if (position == versions.size()) versions.push_back(version);
  ranges.push_back({.npc = npc,
                    .begin = actions.size(),
                    .stopped = decision.stopped.size(),
                    .running = decision.actions.size(),
                    .version = position});
  const auto add = [&](const ActionRef& action, bool started) {
    positions.push_back(action.action);
    actions.push_back({.name = version->archetype->spec().actions[action.action].name,
                       .target = action.target,
                       .resources = version->resources[action.action],
                       .started = started});
  };
  for (const ActionRef& action : decision.stopped) add(action, false);
  for (const ChosenAction& action : decision.actions) add(action.ref, action.started);
}

void ReplyData::GetDecision(const Range& range, Decision& decision) const {
  decision.stopped.clear();
  decision.actions.clear();
  for (size_t at = range.begin; at < range.begin + range.stopped + range.running; ++at) {
    const ActionRef ref = {positions[at], actions[at].target};
    if (at < range.begin + range.stopped) {
      decision.stopped.push_back(ref);
    } else {
      decision.actions.push_back({ref, actions[at].started});
    }
  }
}

void ReplyData::Finish() {
  for (const Range& range : ranges) {
    npcs[range.npc].stopped = std::span(actions).subspan(range.begin, range.stopped);
    npcs[range.npc].actions =
        std::span(actions).subspan(range.begin + range.stopped, range.running);
  }
}

}  // namespace mhics::internal
