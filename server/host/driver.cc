#include "mhics/server/host/driver.h"

#include <limits>
#include <mutex>
#include <utility>

#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/named_frame.h"

namespace mhics {
namespace {

// How many NPCs ahead of the one deciding their memory is asked for.
constexpr int kPrefetchDistance = 2;
constexpr int kCacheLineBytes = 64;
constexpr int kPrefetchedBrainBytes = 4 * kCacheLineBytes;

}  // namespace

Driver::~Driver() { host_.Save(DetachAll(), nullptr); }

std::vector<Pin> Driver::Reserve(const v1::AttachRequest& request) {
  std::vector<std::string_view> ids;
  ids.reserve(request.npcs_size());
  for (const v1::Attachment& npc : request.npcs()) ids.emplace_back(npc.id());
  return host_.Reserve(ids);
}

void Driver::Attach(const v1::AttachRequest& request, std::vector<Pin> pins,
                    v1::AttachResponse& response) {
  response.Clear();
  for (int i = 0; i < request.npcs_size(); ++i) {
    v1::Attached& attached = *response.add_npcs();
    const absl::Status status = AttachOne(request.npcs(i), std::move(pins[i]), attached);
    if (!status.ok()) *attached.mutable_error() = ErrorToProto(status);
    if (attached.handle() != 0) SendVersion(attached.archetype_version(), response);
  }
}

absl::Status Driver::AttachOne(const v1::Attachment& npc, Pin pin, v1::Attached& attached) {
  if (pin.resident() == nullptr) return CheckNpcId(npc.id());
  if (auto earlier = awaited_.extract(npc.id())) pin = std::move(earlier.mapped());
  const std::shared_ptr<Resident> resident = pin.resident();
  const auto found = seat_of_.find(npc.id());
  Seat* const old_seat = found == seat_of_.end() ? nullptr : found->second;

  std::unique_lock lock(resident->mutex);
  Seat* seat = old_seat != nullptr && resident->claim == &old_seat->claim ? old_seat : nullptr;
  const absl::StatusOr<const ArchetypeVersion*> version = Judge(npc, *resident, seat);
  if (!version.ok()) return version.status();
  attached.set_loading(resident->state == Resident::State::kLoading);
  if (*version == nullptr) {
    lock.unlock();
    awaited_.emplace(resident->id, std::move(pin));
    return absl::OkStatus();
  }
  if (seat == nullptr) {
    seat = &TakeSeat(resident);
    seat->claim = {.version = *version, .seed = npc.has_seed() ? npc.seed() : host_.options_.seed};
    if (resident->claim != nullptr) {
      resident->Revoke(absl::AbortedError("another stream took this NPC over"), host_.stats_);
    }
    resident->Grant(seat->claim, host_.stats_);
  }
  lock.unlock();

  if (seat != old_seat) {
    Residents none;
    if (old_seat != nullptr) Vacate(*old_seat, none);
    seat_of_.emplace(resident->id, seat);
    host_.saver_.Watch(resident);
  }
  attached.set_handle(uint64_t{seat->generation} << 32 | (seat->position + 1));
  attached.set_archetype_version(seat->claim.version->id);
  return absl::OkStatus();
}

// The version with which `npc` may be attached, or null if that is not known until the brain has
// been read. `held` is this stream's seat if it has the brain already. Needs the resident's lock.
absl::StatusOr<const ArchetypeVersion*> Driver::Judge(const v1::Attachment& npc, Resident& resident,
                                                      const Seat* held) {
  if (resident.claim != nullptr && held == nullptr && !npc.take_over()) {
    return absl::AlreadyExistsError(
        "another stream drives this NPC; detach it there, or attach it with take_over");
  }
  if (resident.state != Resident::State::kLoading) {
    return host_.Admit(resident, npc.archetype(), npc.has_seed() ? npc.seed() : host_.options_.seed);
  }
  if (held == nullptr) return host_.catalog_->Expected(npc.archetype());
  const absl::Status same =
      CheckSameArchetype(held->claim.version->archetype->name(), npc.archetype());
  if (!same.ok()) return same;
  return held->claim.version;
}

void Driver::SendVersion(uint64_t id, v1::AttachResponse& response) {
  if (!sent_versions_.insert(id).second) return;
  v1::ArchetypeVersion& version = *response.add_archetypes();
  version.set_id(id);
  *version.mutable_archetype() = ArchetypeToProto(*host_.catalog_->Find(id)->archetype);
}

Driver::Seat& Driver::TakeSeat(const std::shared_ptr<Resident>& resident) {
  if (free_seats_.empty()) {
    const auto position = static_cast<uint32_t>(seats_.size());
    free_seats_.push_back(&seats_.emplace_back(Seat{.position = position}));
  }
  Seat& seat = *free_seats_.back();
  free_seats_.pop_back();
  seat.resident = resident;
  return seat;
}

void Driver::Vacate(Seat& seat, Residents& freed) {
  std::shared_ptr<Resident> resident = std::move(seat.resident);
  seat_of_.erase(resident->id);
  std::unique_lock lock(resident->mutex);
  const bool held = resident->claim == &seat.claim;
  if (held) resident->Revoke(absl::OkStatus(), host_.stats_);
  lock.unlock();
  // A seat whose generations have run out is never used again.
  if (++seat.generation != std::numeric_limits<uint32_t>::max()) free_seats_.push_back(&seat);
  if (!held) return;
  host_.table_.Review(*resident);
  freed.push_back(std::move(resident));
}

Driver::Seat* Driver::Find(uint64_t handle) {
  const uint32_t position = static_cast<uint32_t>(handle) - 1;
  if (position >= seats_.size()) return nullptr;
  Seat& seat = seats_[position];
  return seat.resident != nullptr && seat.generation == handle >> 32 ? &seat : nullptr;
}

void Driver::Decide(const v1::PackedFrame& frame, FrameWork& work, v1::PackedReply& reply) {
  reply.Clear();
  work.BeginFrame();
  if (const absl::Status status = reader_.Open(frame); !status.ok()) {
    work.CountError(status);
    *reply.mutable_error() = ErrorToProto(status);
    return;
  }
  ++frames_;
  for (int npc = 0; npc < reader_.size(); ++npc) {
    if (npc + kPrefetchDistance < reader_.size()) Prefetch(npc + kPrefetchDistance);
    const absl::Status status = DecideOne(npc, work, reply);
    if (status.ok()) continue;
    work.CountError(status);
    AppendError(status, reply);
  }
}

void Driver::Prefetch(int npc) {
  const Seat* seat = Find(reader_.handle(npc));
  if (seat == nullptr) return;
  __builtin_prefetch(&seat->resident->mutex, /*rw=*/1);
  __builtin_prefetch(&seat->resident->changes, /*rw=*/1);
  if (seat->brain_memory == nullptr) return;
  for (int offset = 0; offset < kPrefetchedBrainBytes; offset += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const char*>(seat->brain_memory) + offset, /*rw=*/1);
  }
}

// Answers in `reply` unless it fails.
absl::Status Driver::DecideOne(int npc, FrameWork& work, v1::PackedReply& reply) {
  Seat* seat = Find(reader_.handle(npc));
  if (seat == nullptr) {
    return absl::NotFoundError("this handle was detached or never issued on this stream");
  }
  if (std::exchange(seat->last_frame, frames_) == frames_) return RepeatedNpcError();

  Resident& resident = *seat->resident;
  const std::lock_guard lock(resident.mutex);
  if (resident.claim != &seat->claim) return seat->claim.lost;
  if (!resident.brain) {
    work.CountLoading();
    AppendLoading(reply);
    return absl::OkStatus();
  }
  Brain& brain = *resident.brain;
  absl::Status status = work.Decide(brain, *seat->claim.version, reader_.observation(npc));
  if (!status.ok()) return status;
  ++resident.changes;
  seat->brain_memory = &brain.state();
  AppendDecision(work.decision(), reply);
  return status;
}

Residents Driver::Detach(const v1::DetachRequest& request) {
  Residents freed;
  for (const uint64_t handle : request.handles()) {
    if (Seat* seat = Find(handle)) Vacate(*seat, freed);
  }
  return freed;
}

Residents Driver::DetachAll() {
  Residents freed;
  for (Seat& seat : seats_) {
    if (seat.resident != nullptr) Vacate(seat, freed);
  }
  awaited_.clear();
  return freed;
}

Residents Driver::Attached() const {
  Residents attached;
  for (const Seat& seat : seats_) {
    if (seat.resident == nullptr) continue;
    const std::lock_guard lock(seat.resident->mutex);
    if (seat.resident->claim == &seat.claim) attached.push_back(seat.resident);
  }
  return attached;
}

}  // namespace mhics
