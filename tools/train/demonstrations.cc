#include "mhics/tools/train/demonstrations.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/step.h"

namespace mhics::train {
namespace {

// Whole stretches are held out, as a frame is much like the one before it.
constexpr uint64_t kStretches = 50;
constexpr uint64_t kStretchesPerHeldOut = 5;

Brain FrozenBrain(const std::shared_ptr<const Archetype>& archetype) {
  Brain brain(archetype, /*seed=*/0, /*id=*/"");
  SetMode(brain, Mode::kFrozen);
  return brain;
}

}  // namespace

Demonstrations::Demonstrations(std::shared_ptr<const Archetype> archetype)
    : archetype_(std::move(archetype)), checker_(FrozenBrain(archetype_)) {}

absl::Status Demonstrations::Add(const std::string& id, const Observation& observation, bool died) {
  auto npc = playing_.find(id);
  if (npc == playing_.end()) {
    const auto number = static_cast<uint32_t>(last_frames_.size());
    npc = playing_.emplace(id, Npc{number, Member(archetype_, /*seed=*/0, id)}).first;
    last_frames_.emplace_back();
  }
  Decision decision;
  RETURN_IF_ERROR(Step(checker_, &npc->second.member, observation, died, workspace_, decision));
  v1::PackedFrame frame;
  frame.set_time(observation.time);
  AppendObservation(npc->second.number, observation, frame, died);
  bytes_ += frame.ByteSizeLong() + sizeof(std::string);
  if (bytes_ > kMaxBytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the frames pass the limit of ", FormatSize(kMaxBytes), " in memory; use shorter logs"));
  }
  last_frames_[npc->second.number] = frames_.size();
  frames_.push_back(frame.SerializeAsString());
  watched_ += observation.watch && !died ? 1 : 0;
  if (died) playing_.erase(npc);
  return absl::OkStatus();
}

absl::Status Demonstrations::Replay(const std::shared_ptr<const Archetype>& variant,
                                    const std::function<void(const Watched&)>& visit) const {
  Brain brain = FrozenBrain(variant);
  std::map<uint32_t, Member> members;
  Workspace workspace;
  Decision decision;
  v1::PackedFrame frame;
  PackedFrameReader reader;
  uint64_t watched = 0;
  for (size_t position = 0; position < frames_.size(); ++position) {
    frame.ParseFromString(frames_[position]);
    RETURN_IF_ERROR(reader.Open(frame));
    const auto npc = static_cast<uint32_t>(reader.handle(0));
    Member& member = members.try_emplace(npc, variant, /*seed=*/npc, /*id=*/"").first->second;
    const Observation observation = reader.observation(0);
    RETURN_IF_ERROR(Step(brain, &member, observation, reader.died(0), workspace, decision));
    if (observation.watch && !reader.died(0)) {
      const uint64_t stretch = watched++ * kStretches / watched_;
      visit({npc, brain, member, observation, workspace.activity(), decision,
             stretch % kStretchesPerHeldOut == kStretchesPerHeldOut - 2});
    }
    if (position == last_frames_[npc]) members.erase(npc);
  }
  return absl::OkStatus();
}

}  // namespace mhics::train
