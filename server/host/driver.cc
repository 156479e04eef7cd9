#include "mhics/server/host/driver.h"

#include <limits>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics {
namespace {

constexpr size_t kMostDeclared = 256;
constexpr uint64_t kFramesAwaited = 1024;

bool IsLoading(const Resident* resident) {
  return resident != nullptr && resident->state == Resident::State::kLoading;
}

}  // namespace

Driver::Driver(Host& host, std::string peer)
    : host_(host),
      stream_(host.streams().Open(std::move(peer))),
      departed_(host.cluster() != nullptr) {
  for (const ArchetypeVersion* latest : host.catalog().Latest()) {
    spoken_.emplace(latest->archetype->name(), latest);
  }
}

Driver::~Driver() {
  host_.Save(DetachAll(), nullptr);
  host_.streams().Close(stream_);
}

std::vector<Pin> Driver::Reserve(const v1::AttachRequest& request) {
  const v1::StreamOrigin& origin = request.has_origin() ? request.origin() : origin_;
  return host_.ReserveNpcs(request.npcs(),
                           {.client = origin.client(), .sequence = origin.sequence()});
}

void Driver::Attach(const v1::AttachRequest& request, std::vector<Pin> pins,
                    v1::AttachResponse& response) {
  response.Clear();
  if (request.has_origin()) origin_ = request.origin();
  for (const v1::Archetype& known : request.known_archetypes()) Learn(known);
  ForgetUnclaimed();
  for (int i = 0; i < request.npcs_size(); ++i) {
    v1::Attached& attached = *response.add_npcs();
    const absl::Status status = AttachOne(request.npcs(i), std::move(pins[i]),
                                          std::move(pins[request.npcs_size() + i]), attached);
    if (!status.ok()) *attached.mutable_error() = ErrorToProto(status);
    if (attached.handle() == 0) continue;
    const uint64_t id = attached.archetype_version();
    SendVersion(id, *host_.catalog_->Find(id)->archetype, *response.mutable_archetypes());
  }
  stream_.set_npcs(seat_of_.size());
}

void Driver::Learn(const v1::Archetype& known) {
  declared_too_many_ = declared_too_many_ || declared_.size() >= kMostDeclared;
  if (declared_too_many_) return;
  declared_.insert_or_assign(known.name(), ArchetypeFromProto(known));
  if (const ArchetypeVersion* latest = host_.catalog().Latest(known.name())) {
    Spoken(*latest).IgnoreError();  // An attach will meet the error again.
  }
}

absl::StatusOr<const ArchetypeVersion*> Driver::Spoken(const ArchetypeVersion& latest) {
  const std::string& name = latest.archetype->name();
  if (declared_too_many_) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "more than ", kMostDeclared, " of this stream's known_archetypes are not published"));
  }
  const auto copy = declared_.find(name);
  if (copy == declared_.end()) return spoken_.try_emplace(name, &latest).first->second;
  if (!copy->second.ok()) return absl::InvalidArgumentError(copy->second.status().message());
  const ArchetypeVersion* same = FindSameNames(latest, (*copy->second)->spec());
  if (same == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("no published version of archetype ", Quoted(name),
                     " has the names of the game's copy; publish it with 'mhics archetype apply'"));
  }
  declared_.erase(copy);
  return spoken_[name] = same;
}

// A game that has given an NPC up before it got a handle has no way to say so.
void Driver::ForgetUnclaimed() {
  if (frames_ < sweep_awaited_at_) return;
  sweep_awaited_at_ = frames_ + kFramesAwaited;
  std::erase_if(awaited_,
                [&](const auto& entry) { return entry.second.since + kFramesAwaited <= frames_; });
}

absl::Status Driver::AttachOne(const v1::Attachment& npc, Pin pin, Pin shared_pin,
                               v1::Attached& attached) {
  if (pin.resident() == nullptr) return CheckNpcId(npc.id());
  RETURN_IF_ERROR(CheckSharedBrainId(npc.id(), npc.shared_brain()));
  if (auto earlier = awaited_.extract(npc.id())) pin = std::move(earlier.mapped().pin);
  if (auto earlier = awaited_.extract(npc.shared_brain()))
    shared_pin = std::move(earlier.mapped().pin);
  const std::shared_ptr<Resident> resident = pin.resident();
  const auto found = seat_of_.find(npc.id());
  Seat* const old_seat = found == seat_of_.end() ? nullptr : found->second;
  const size_t most = host_.limits().max_stream_npcs;
  if (old_seat == nullptr && seat_of_.size() + awaited_.size() >= most) {
    return absl::ResourceExhaustedError(absl::StrCat("this stream has its limit of ", most,
                                                     " NPCs (--max-stream-npcs); detach some"));
  }

  NpcLock lock(*resident, shared_pin.resident());
  const std::shared_ptr<Resident>& shared = lock.shared();
  Seat* seat = old_seat != nullptr && resident->claim == &old_seat->claim ? old_seat : nullptr;
  ASSIGN_OR_RETURN(const ArchetypeVersion* latest, Judge(npc, *resident, shared.get(), seat));
  attached.set_loading(IsLoading(resident.get()) || IsLoading(shared.get()));
  if (latest == nullptr) {
    lock.Unlock();
    awaited_.try_emplace(resident->id, Awaited{std::move(pin), frames_});
    if (shared_pin.resident() != nullptr) {
      awaited_.try_emplace(shared->id, Awaited{std::move(shared_pin), frames_});
    }
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const ArchetypeVersion* version, Spoken(*latest));
  const uint64_t seed = npc.has_seed() ? npc.seed() : host_.options_.seed;
  const bool joined = !attached.loading() && host_.Admit(*resident, shared, *latest, seed).joined;
  if (seat == nullptr || joined) {
    seat = &TakeSeat(resident);
    seat->claim = {.version = version,
                   .seed = seed,
                   .client = origin_.client(),
                   .sequence = origin_.sequence()};
    seat->shared = shared.get();
    if (resident->claim != nullptr) {
      resident->Revoke(absl::AbortedError("another stream took this NPC over"), host_.stats_);
    }
    resident->Grant(seat->claim, host_.stats_);
  }
  lock.Unlock();

  if (seat != old_seat) {
    Residents none;
    if (old_seat != nullptr) Vacate(*old_seat, none);
    seat_of_.emplace(resident->id, seat);
    host_.saver_.Watch(shared != nullptr ? shared : resident);
  }
  attached.set_handle(uint64_t{seat->generation} << 32 | (seat->position + 1));
  attached.set_archetype_version(seat->claim.version->id);
  if (shared != nullptr) attached.set_shared_brain(shared->id);
  return absl::OkStatus();
}

// The latest version of the NPC's archetype, or null if it cannot be attached until brains have
// been read. `held` is this stream's seat if it has the NPC already. Needs the NpcLock.
absl::StatusOr<const ArchetypeVersion*> Driver::Judge(const v1::Attachment& npc, Resident& resident,
                                                      const Resident* shared, const Seat* held) {
  if (resident.claim != nullptr && held == nullptr) {
    const Wish wish{
        .take_over = npc.take_over(), .client = origin_.client(), .sequence = origin_.sequence()};
    RETURN_IF_ERROR(CheckClaim(*resident.claim, wish));
  }
  if (!IsLoading(&resident) && !IsLoading(shared)) {
    return host_.VersionFor(resident, shared, npc.shared_brain(), npc.archetype());
  }
  if (shared != nullptr) return nullptr;
  if (held == nullptr) return host_.catalog_->Expected(npc.archetype());
  RETURN_IF_ERROR(CheckSameArchetype(held->claim.version->archetype->name(), npc.archetype()));
  return held->claim.version;
}

void Driver::SendVersion(uint64_t id, const Archetype& archetype,
                         google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& to) {
  if (!sent_versions_.insert(id).second) return;
  v1::ArchetypeVersion& version = *to.Add();
  version.set_id(id);
  *version.mutable_archetype() = ArchetypeToProto(archetype);
}

Driver::Seat& Driver::TakeSeat(const std::shared_ptr<Resident>& resident) {
  if (free_seats_.empty()) {
    const auto position = static_cast<uint32_t>(seats_.size());
    free_seats_.push_back(&seats_.emplace_back(Seat{.position = position}));
  }
  Seat& seat = *free_seats_.back();
  free_seats_.pop_back();
  seat.resident = resident;
  seat.last_recording = 0;
  return seat;
}

void Driver::Vacate(Seat& seat, Residents& freed) {
  std::shared_ptr<Resident> resident = std::move(seat.resident);
  seat_of_.erase(resident->id);
  stream_.set_npcs(seat_of_.size());
  NpcLock lock(*resident);
  const bool held = resident->claim == &seat.claim;
  if (held) resident->Revoke(absl::OkStatus(), host_.stats_);
  if (held && lock.shared() != nullptr) Leave(*resident, /*settle=*/true);
  if (resident->forfeited()) freed.push_back(resident);  // So that saving it fails.
  lock.Unlock();
  // A seat whose generations have run out is never used again.
  if (++seat.generation != std::numeric_limits<uint32_t>::max()) free_seats_.push_back(&seat);
  if (!held) return;
  host_.table_.Review(*resident);
  if (lock.shared() != nullptr) {
    resident = lock.shared();
    host_.table_.Review(*resident);
  }
  freed.push_back(std::move(resident));
}

Driver::Seat* Driver::Find(uint64_t handle) {
  const uint32_t position = static_cast<uint32_t>(handle) - 1;
  if (position >= seats_.size()) return nullptr;
  Seat& seat = seats_[position];
  return seat.resident != nullptr && seat.generation == handle >> 32 ? &seat : nullptr;
}

// Detaching a member teaches its brain, so a replay needs it too.
void Driver::RecordDeparture(const Seat& seat) {
  const std::shared_ptr<FrameTap> tap = stream_.tap();
  if (tap == nullptr) return;
  const Resident& resident = *seat.resident;
  const std::lock_guard lock(seat.resident->mutex);
  if (resident.claim != &seat.claim || resident.membership == nullptr) return;
  const std::optional<double> time = resident.membership->member.last_time();
  if (!time) return;
  tap->Push({.time = *time,
             .npcs = {{.id = resident.id,
                       .shared_brain = resident.membership->shared->id,
                       .version = seat.claim.version,
                       .died = true}}});
}

Residents Driver::Detach(const v1::DetachRequest& request) {
  Residents freed;
  for (const uint64_t handle : request.handles()) {
    Seat* seat = Find(handle);
    if (seat == nullptr) continue;
    RecordDeparture(*seat);
    Vacate(*seat, freed);
  }
  for (const std::shared_ptr<Resident>& resident : freed) departed_.Add(resident);
  return freed;
}

Residents Driver::DetachAll() {
  Residents freed = departed_.List();
  departed_.Clear();
  for (Seat& seat : seats_) {
    if (seat.resident != nullptr) Vacate(seat, freed);
  }
  awaited_.clear();
  return freed;
}

Residents Driver::Attached() {
  Residents attached = departed_.List();
  for (const Seat& seat : seats_) {
    if (seat.resident == nullptr) continue;
    const std::lock_guard lock(seat.resident->mutex);
    if (seat.resident->claim != &seat.claim && !seat.resident->forfeited()) continue;
    const Membership* membership = seat.resident->membership.get();
    attached.push_back(membership != nullptr ? membership->shared : seat.resident);
  }
  return attached;
}

}  // namespace mhics
