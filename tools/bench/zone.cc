#include "mhics/tools/bench/zone.h"

#include <algorithm>

namespace mhics::bench {

Zone::Zone(std::span<const MatureBrain> mature_brains, const LoadOptions& options)
    : options_(options), archetype_(mature_brains.front().brain.archetype()) {
  games_.reserve(options.npcs);
  for (int npc = 0; npc < options.npcs; ++npc) {
    games_.emplace_back(mature_brains[npc % mature_brains.size()].game)
        .Reseed(mature_brains.size() + npc);
  }
}

bool Zone::NextAttach(v1::AttachRequest& request) const {
  request.Clear();
  request.set_wait(true);
  const int first = static_cast<int>(handles_.size());
  for (int npc = first; npc < std::min(first + options_.npcs_per_frame, options_.npcs); ++npc) {
    v1::Attachment& attachment = *request.add_npcs();
    attachment.set_id(options_.members ? "member-" + NpcId(npc) : NpcId(npc));
    if (options_.members) attachment.set_shared_brain(NpcId(0));
  }
  return request.npcs_size() > 0;
}

absl::Status Zone::Attached(const v1::AttachResponse& response) {
  if (response.npcs().empty()) return absl::InternalError("the server attached no NPC");
  for (const v1::Attached& npc : response.npcs()) {
    if (npc.has_error()) return ErrorFromProto(npc.error());
    handles_.push_back(npc.handle());
  }
  return absl::OkStatus();
}

void Zone::NextFrame(int npcs, v1::PackedFrame& frame) {
  first_ += size_;
  size_ = std::min(npcs, options_.npcs);
  frame.Clear();
  frame.set_lockstep(true);
  frame.set_time(static_cast<double>(first_ + size_) /
                 (std::min(options_.npcs_per_frame, options_.npcs) * options_.frames_per_second));
  std::bernoulli_distribution changes(options_.changing);
  for (int i = 0; i < size_; ++i) {
    const auto npc = static_cast<size_t>((first_ + i) % options_.npcs);
    games_[npc].Observe(frame.time(), seen_, /*still=*/!changes(random_));
    AppendObservation(handles_[npc], seen_.View(), frame);
  }
}

absl::Status Zone::Act(const v1::PackedReply& reply) {
  absl::Status status = reader_.Open(reply, size_);
  for (int i = 0; i < size_ && status.ok(); ++i) {
    status = reader_.loading(i) ? absl::InternalError("an attached brain is still loading")
                                : reader_.status(i);
    if (status.ok()) status = reader_.Read(i, *archetype_, decision_);
    if (status.ok()) games_[(first_ + i) % options_.npcs].Act(decision_);
  }
  return status;
}

}  // namespace mhics::bench
