#include "mhics/server/host/session.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/population/crowd.h"
#include "mhics/engine/steering.h"

namespace mhics {
namespace {

constexpr uint64_t kFramesAwaited = 1024;

// A game from before a patch gets the rules that it has the names for, under today's `never`.
Migration MigrationToKnown(const ArchetypeVersion& latest, const ArchetypeVersion& known) {
  const auto guarded = Archetype::Create(Translation(known, latest).GamesSpecWithBrainsNever());
  // It can only have grown past a limit on size.
  return {latest.archetype, guarded.value_or(known.archetype)};
}

}  // namespace

Session::Session(Host& host, std::string peer)
    : host_(host), stream_(host.streams().Open(std::move(peer))) {}

Session::~Session() {
  host_.saver().SaveNow(DetachAll(), nullptr);
  host_.streams().Close(stream_);
}

std::vector<Pin> Session::Reserve(const v1::AttachRequest& request) {
  const v1::StreamOrigin& origin = request.has_origin() ? request.origin() : origin_;
  return host_.loader().ReserveNpcs(request.npcs(),
                                    {.client = origin.client(), .sequence = origin.sequence()});
}

void Session::Attach(const v1::AttachRequest& request, std::vector<Pin> pins,
                     v1::AttachResponse& response) {
  response.Clear();
  if (request.has_origin()) origin_ = request.origin();
  for (const v1::Archetype& known : request.known_archetypes()) versions_.Declare(known);
  ForgetUnclaimed();
  for (int i = 0; i < request.npcs_size(); ++i) {
    v1::Attached& attached = *response.add_npcs();
    const absl::Status status = AttachOne(request.npcs(i), std::move(pins[i]),
                                          std::move(pins[request.npcs_size() + i]), attached);
    if (!status.ok()) *attached.mutable_error() = ErrorToProto(status);
    if (attached.handle() == 0) continue;
    const uint64_t id = attached.archetype_version();
    versions_.SendVersion(id, *host_.catalog().Find(id)->archetype, *response.mutable_archetypes());
  }
}

// A game that has given an NPC up before it got a handle has no way to say so.
void Session::ForgetUnclaimed() {
  if (stream_.frames() < sweep_awaited_at_) return;
  sweep_awaited_at_ = stream_.frames() + kFramesAwaited;
  std::erase_if(awaited_, [&](const auto& entry) {
    return entry.second.since + kFramesAwaited <= stream_.frames();
  });
}

absl::Status Session::AttachOne(const v1::Attachment& npc, Pin pin, Pin shared_pin,
                                v1::Attached& attached) {
  if (pin.resident() == nullptr) return CheckNpcId(npc.id());
  RETURN_IF_ERROR(CheckSharedBrainId(npc.id(), npc.shared_brain()));
  if (auto earlier = awaited_.extract(npc.id())) pin = std::move(earlier.mapped().pin);
  if (auto earlier = awaited_.extract(npc.shared_brain()))
    shared_pin = std::move(earlier.mapped().pin);
  const std::shared_ptr<Resident> resident = pin.resident();
  HandleSlot* const old_slot = handles_.FindId(npc.id());
  const size_t most = host_.limits().max_stream_npcs;
  if (old_slot == nullptr && handles_.size() + awaited_.size() >= most) {
    return absl::ResourceExhaustedError(absl::StrCat("this stream has its limit of ", most,
                                                     " NPCs (--max-stream-npcs); detach some"));
  }

  NpcLock lock(*resident, shared_pin.resident());
  const std::shared_ptr<Resident>& shared = lock.shared();
  HandleSlot* slot =
      old_slot != nullptr && resident->claim() == &old_slot->claim ? old_slot : nullptr;
  const Resident& owner = lock.owner();
  owner.AssertHeld();
  const bool loading = resident->loading() || owner.loading();
  ASSIGN_OR_RETURN(const ArchetypeVersion* latest,
                   Validate(npc, *resident, shared.get(), loading, slot));
  attached.set_loading(loading);
  if (latest == nullptr) {
    lock.Unlock();
    awaited_.try_emplace(resident->id(), Awaited{std::move(pin), stream_.frames()});
    if (shared_pin.resident() != nullptr) {
      awaited_.try_emplace(shared->id(), Awaited{std::move(shared_pin), stream_.frames()});
    }
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const ArchetypeVersion* version, versions_.Negotiate(*latest));
  const uint64_t seed = npc.has_seed() ? npc.seed() : host_.options().seed;
  const bool joined =
      !attached.loading() && host_.admitter().Admit(*resident, shared, *latest, seed).joined;
  if (slot == nullptr || joined) {
    slot = &handles_.Allocate(resident);
    slot->claim = {.handle = slot->handle(),
                   .version = version,
                   .seed = seed,
                   .client = origin_.client(),
                   .sequence = origin_.sequence()};
    slot->shared = shared.get();
    if (const Membership* joined_as = resident->membership())
      slot->lane = LaneOf(joined_as->member);
    resident->Revoke(absl::AbortedError("another stream took this NPC over"));
    resident->Grant(slot->claim);
  }
  lock.Unlock();

  if (slot != old_slot) {
    handles_.Index(*slot);
    host_.saver().Watch(shared != nullptr ? shared : resident);
  }
  attached.set_handle(slot->handle());
  attached.set_archetype_version(slot->claim.version->id);
  if (shared != nullptr) attached.set_shared_brain(shared->id());
  return absl::OkStatus();
}

// The latest version of the NPC's archetype, or null if it cannot be attached until brains have
// been read. `held` is this stream's slot if it has the NPC already.
absl::StatusOr<const ArchetypeVersion*> Session::Validate(const v1::Attachment& npc,
                                                          Resident& resident,
                                                          const Resident* shared, bool loading,
                                                          const HandleSlot* held) {
  if (resident.claim() != nullptr && held == nullptr) {
    const ClaimRequest request{
        .take_over = npc.take_over(), .client = origin_.client(), .sequence = origin_.sequence()};
    RETURN_IF_ERROR(CheckClaim(*resident.claim(), request));
  }
  if (!loading) {
    return host_.admitter().VersionFor(resident, shared, npc.shared_brain(), npc.archetype());
  }
  if (shared != nullptr) return nullptr;
  if (held == nullptr) return host_.catalog().Expected(npc.archetype());
  RETURN_IF_ERROR(CheckSameArchetype(held->claim.version->archetype->name(), npc.archetype()));
  return held->claim.version;
}

Residents Session::DetachAll() {
  Residents freed = handles_.DetachAll();
  awaited_.clear();
  return freed;
}

absl::Status Session::CopyRules(const v1::RulesRequest& request, v1::RulesResponse& response) {
  if (request.handles_size() > kMaxRulesInRequest) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the request asks for the rules of ", request.handles_size(),
                     " NPCs, and the limit is ", kMaxRulesInRequest, "; split it into several"));
  }
  response.Clear();
  std::map<uint64_t, Migration> migrations;
  for (const uint64_t handle : request.handles()) {
    v1::FrozenRules& rules = *response.add_npcs();
    const HandleSlot* slot = handles_.Find(handle);
    if (slot == nullptr) continue;
    NpcLock lock(*slot->resident);
    const Resident& owner = lock.owner();
    owner.AssertHeld();
    if (slot->resident->claim() != &slot->claim || !owner.brain()) continue;
    const ArchetypeVersion& negotiated = *slot->claim.version;
    VersionedBrain copy{owner.version(), FrozenCopy(*owner.brain())};
    lock.Unlock();

    Upgrade(copy.version->latest(), copy);
    const ArchetypeVersion& version = *copy.version;
    if (version.Earlier(negotiated.id) == nullptr) continue;
    const ArchetypeVersion& known = *FindSameNames(version, negotiated.archetype->spec());
    uint64_t id = version.id;
    if (&known != &version) {
      id = known.id << 32 | version.id;
      if (!migrations.contains(id)) migrations.emplace(id, MigrationToKnown(version, known));
      copy.brain = migrations.at(id).Apply(copy.brain);
    }
    rules.set_archetype_version(id);
    rules.set_brain(EncodeBrain(copy.brain));
    versions_.SendVersion(id, *copy.brain.archetype(), *response.mutable_archetypes());
  }
  return absl::OkStatus();
}

}  // namespace mhics
