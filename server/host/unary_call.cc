#include "mhics/server/host/unary_call.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/codec/wire/packed_frame.h"

namespace mhics {
namespace {

// A client drops a reply above kMaxMessageBytes, so no NPC is served unless its answer is sure to
// fit. The longest stops and starts every action that can run at once, and names every resource.
constexpr size_t kEntryOverhead = 32;
constexpr size_t kLongestAnswer =
    (2 * (kMaxActions + kMaxResources) + kMaxResources + 1) * (kMaxNameBytes + kEntryOverhead);
constexpr std::string_view kReplyFull = "the reply is full; send this NPC in another call";

size_t RefusalBytes(const v1::NpcFrame& npc) {
  constexpr size_t kTagsAndLengths = 12;
  return npc.id().size() + kReplyFull.size() + kTagsAndLengths;
}

size_t RefusalBytes(const v1::DecideRequest& request) {
  size_t bytes = 0;
  for (const v1::NpcFrame& npc : request.npcs()) bytes += RefusalBytes(npc);
  return bytes;
}

absl::Status CheckCall(const v1::DecideRequest& request) {
  if (RefusalBytes(request) + kLongestAnswer <= kMaxMessageBytes) return CheckFrame(request);
  return absl::ResourceExhaustedError(
      "the reply to so many NPCs would not fit in 4 MiB; split the frame into several calls");
}

// Whether the archetype has each of the frame's names as it stands, without the help of a `was`.
bool HasNames(const Archetype& archetype, const v1::NpcFrame& npc) {
  const auto has_perception = [](const NamedFact& fact, std::optional<int> position,
                                 const std::vector<PerceptionSpec>& specs) {
    if (!position) return false;
    const PerceptionSpec& spec = specs[*position];
    return fact.value != NamedFact::Value::kText || spec.kind != PerceptionKind::kValues ||
           std::ranges::find(spec.values, fact.text, &ValueSpec::name) != spec.values.end();
  };
  bool all = true;
  ForEachFact(npc, [&](const NamedFact& fact) {
    using enum NamedFact::Kind;
    const ArchetypeSpec& spec = archetype.spec();
    if (fact.kind == kPerception) {
      all &= has_perception(fact, archetype.FindPerception(fact.name), spec.perceptions);
    } else if (fact.kind == kTargetPerception) {
      all &=
          has_perception(fact, archetype.FindTargetPerception(fact.name), spec.target_perceptions);
    } else if (fact.kind == kMotivation || fact.kind == kSignal) {
      all &= archetype.FindMotivation(fact.name).has_value();
    } else if (fact.kind == kUnavailable || fact.kind == kFinished || fact.kind == kRefused ||
               fact.kind == kDid) {
      all &= archetype.FindAction(fact.name).has_value();
    }
  });
  return all;
}

// Reads the frame by the newest version that has its names, and returns that version.
absl::StatusOr<const ArchetypeVersion*> Read(const v1::NpcFrame& npc, double time,
                                             const ArchetypeVersion& latest,
                                             ObservationBuilder& observation) {
  if (latest.previous != nullptr) {
    for (const ArchetypeVersion* at = &latest; at != nullptr; at = at->previous) {
      if (!HasNames(*at->archetype, npc)) continue;
      if (ReadNpcFrame(npc, time, *at->archetype, observation).ok()) return at;
    }
  }
  RETURN_IF_ERROR(ReadNpcFrame(npc, time, *latest.archetype, observation));
  return &latest;
}

}  // namespace

UnaryCall::UnaryCall(Host& host, const v1::DecideRequest& request)
    : host_(host), request_(request), frame_status_(CheckCall(request)) {
  if (frame_status_.ok()) pins_ = host.loader().ReserveNpcs(request.npcs());
}

void UnaryCall::Decide(FrameRunner& runner, v1::DecideResponse& response) {
  response.Clear();
  runner.BeginFrame(host_.decision_log());
  if (!frame_status_.ok()) {
    runner.CountError(frame_status_);
    response.set_error(std::string(frame_status_.message()));
    return;
  }
  host_.idle_members().Expire();
  std::unordered_set<std::string_view> seen;
  size_t reply_bytes = RefusalBytes(request_);  // If every NPC still to come were refused.
  for (int i = 0; i < request_.npcs_size(); ++i) {
    const v1::NpcFrame& npc = request_.npcs(i);
    const Pin pin = std::move(pins_[i]);
    const Pin shared = std::move(pins_[request_.npcs_size() + i]);
    v1::NpcReply& reply = *response.add_npcs();
    reply.set_id(npc.id());
    if (reply_bytes + kLongestAnswer > kMaxMessageBytes) {
      runner.CountError(absl::ResourceExhaustedError(""));
      reply.set_error(std::string(kReplyFull));
      continue;
    }
    absl::Status status = CheckNpcId(npc.id());
    if (status.ok() && !seen.insert(npc.id()).second) status = RepeatedNpcError();
    if (status.ok()) status = CheckSharedBrainId(npc.id(), npc.shared_brain());
    if (status.ok()) status = CheckTargets(npc.targets_size(), host_.limits());
    if (status.ok()) status = DecideOne(npc, pin.resident(), shared.resident(), runner, reply);
    if (!status.ok()) {
      runner.CountError(status);
      reply.set_error(std::string(status.message()));
    }
    constexpr size_t kTagAndLength = 5;
    reply_bytes = reply_bytes + reply.ByteSizeLong() + kTagAndLength - RefusalBytes(npc);
  }
}

absl::Status UnaryCall::DecideOne(const v1::NpcFrame& npc,
                                  const std::shared_ptr<Resident>& resident,
                                  const std::shared_ptr<Resident>& named, FrameRunner& runner,
                                  v1::NpcReply& reply) {
  NpcLock lock(*resident, named);
  if (resident->claim() != nullptr) {
    return absl::AlreadyExistsError("a stream drives this NPC; detach it there first");
  }
  const std::shared_ptr<Resident>& shared = lock.shared();
  ASSIGN_OR_RETURN(
      const auto latest,
      host_.admitter().VersionFor(*resident, shared.get(), npc.shared_brain(), npc.archetype()));
  ASSIGN_OR_RETURN(const auto version, Read(npc, request_.time(), *latest, observation_));

  const Admitter::Admission admission =
      host_.admitter().Admit(*resident, shared, *latest, host_.options().seed);
  absl::Status status =
      runner.Decide(*resident, {version, observation_.View(), npc.died()}, translations_);
  if (!status.ok()) {
    // A frame that is refused leaves no brain and no member behind.
    host_.admitter().Undo(admission, *resident);
    return status;
  }
  resident->MarkCalled();
  if (shared != nullptr && npc.died()) resident->Leave(/*settle=*/false);
  lock.Unlock();
  host_.saver().Watch(shared != nullptr ? shared : resident);
  if (shared != nullptr && !npc.died()) host_.idle_members().Touch(resident);

  WriteNpcReply(runner.decision(), *version->archetype, reply);
  for (const StrandedAction& removed : runner.removed()) {
    WriteNpcReply({.stopped = {removed.ref}}, *removed.version->archetype, reply);
  }
  return status;
}

}  // namespace mhics
