#include "mhics/server/host/named_call.h"

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "mhics/codec/named_frame.h"

namespace mhics {

NamedCall::NamedCall(Host& host, const v1::DecideRequest& request)
    : host_(host), request_(request), frame_status_(CheckFrame(request)) {
  if (!frame_status_.ok()) return;
  std::vector<std::string_view> ids;
  ids.reserve(request.npcs_size());
  for (const v1::NpcFrame& npc : request.npcs()) ids.emplace_back(npc.id());
  pins_ = host.Reserve(ids);
}

void NamedCall::Decide(FrameWork& work, v1::DecideResponse& response) {
  response.Clear();
  work.BeginFrame();
  if (!frame_status_.ok()) {
    work.CountError(frame_status_);
    response.set_error(std::string(frame_status_.message()));
    return;
  }
  std::unordered_set<std::string_view> seen;
  for (int i = 0; i < request_.npcs_size(); ++i) {
    const v1::NpcFrame& npc = request_.npcs(i);
    const Pin pin = std::move(pins_[i]);
    v1::NpcReply& reply = *response.add_npcs();
    reply.set_id(npc.id());
    absl::Status status = CheckNpcId(npc.id());
    if (status.ok() && !seen.insert(npc.id()).second) status = RepeatedNpcError();
    if (status.ok()) status = DecideOne(npc, *pin.resident(), work, reply);
    if (status.ok()) {
      host_.saver_.Watch(pin.resident());
    } else {
      work.CountError(status);
      reply.set_error(std::string(status.message()));
    }
  }
}

absl::Status NamedCall::DecideOne(const v1::NpcFrame& npc, Resident& resident, FrameWork& work,
                                  v1::NpcReply& reply) {
  const std::lock_guard lock(resident.mutex);
  if (resident.claim != nullptr) {
    return absl::AlreadyExistsError("a stream drives this NPC; detach it there first");
  }
  const auto version = host_.VersionFor(resident, npc.archetype());
  if (!version.ok()) return version.status();
  const std::shared_ptr<const Archetype>& archetype = (*version)->archetype;
  absl::Status status = ReadNpcFrame(npc, request_.time(), *archetype, observation_);
  if (!status.ok()) return status;

  if (resident.brain) {
    status = work.Decide(*resident.brain, **version, observation_.View());
    if (status.ok()) ++resident.changes;
  } else {
    // A frame that is refused leaves no brain behind.
    Brain brain(archetype, host_.options_.seed, resident.id);
    status = work.Decide(brain, **version, observation_.View());
    if (status.ok()) host_.Adopt(resident, {*version, std::move(brain)});
  }
  if (status.ok()) WriteNpcReply(work.decision(), *archetype, reply);
  return status;
}

}  // namespace mhics
