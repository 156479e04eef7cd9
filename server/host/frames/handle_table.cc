#include "mhics/server/host/frames/handle_table.h"

#include <limits>
#include <optional>
#include <utility>

#include "mhics/engine/step.h"

namespace mhics {

HandleSlot* HandleTable::FindId(std::string_view id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

void HandleTable::Index(HandleSlot& slot) {
  Residents none;
  if (HandleSlot* old = FindId(slot.resident->id())) Free(*old, none);
  by_id_.emplace(slot.resident->id(), &slot);
  stream_.set_npcs(size());
}

HandleSlot& HandleTable::Allocate(const std::shared_ptr<Resident>& resident) {
  if (free_slots_.empty()) {
    const auto position = static_cast<uint32_t>(slots_.size());
    free_slots_.push_back(&slots_.emplace_back(HandleSlot{.position = position}));
  }
  HandleSlot& slot = *free_slots_.back();
  free_slots_.pop_back();
  slot.resident = resident;
  slot.last_recording = 0;
  slot.wants_blackboard = false;
  return slot;
}

void HandleTable::Free(HandleSlot& slot, Residents& freed) {
  std::shared_ptr<Resident> resident = std::move(slot.resident);
  by_id_.erase(resident->id());
  stream_.set_npcs(by_id_.size());
  NpcLock lock(*resident);
  const bool held = resident->claim() == &slot.claim;
  if (held) resident->Revoke(absl::OkStatus());
  if (held && lock.shared() != nullptr) resident->Leave(/*settle=*/true);
  if (resident->forfeited()) freed.push_back(resident);  // So that saving it fails.
  lock.Unlock();
  // A slot whose generations have run out is never used again.
  if (++slot.generation != std::numeric_limits<uint32_t>::max()) free_slots_.push_back(&slot);
  if (!held) return;
  residents_.Review(*resident);
  if (lock.shared() != nullptr) {
    resident = lock.shared();
    residents_.Review(*resident);
  }
  freed.push_back(std::move(resident));
}

// Detaching a member teaches its brain, so a replay needs it too.
void HandleTable::RecordDeparture(const HandleSlot& slot) {
  const std::shared_ptr<Recording> recording = stream_.recording();
  if (recording == nullptr) return;
  const Resident& resident = *slot.resident;
  const MutexLock lock(resident.mutex());
  if (resident.claim() != &slot.claim || resident.membership() == nullptr) return;
  const std::optional<double> time = resident.membership()->member.last_time();
  if (!time) return;
  recording->Push({.time = *time,
                   .npcs = {{.id = resident.id(),
                             .shared_brain = resident.membership()->shared->id(),
                             .version = slot.claim.version,
                             .died = true}}});
}

Residents HandleTable::Detach(absl::Span<const uint64_t> handles) {
  Residents freed;
  for (const uint64_t handle : handles) {
    HandleSlot* slot = Find(handle);
    if (slot == nullptr) continue;
    RecordDeparture(*slot);
    Free(*slot, freed);
  }
  for (const std::shared_ptr<Resident>& resident : freed) detached_.Add(resident);
  return freed;
}

Residents HandleTable::DetachAll() {
  Residents freed = detached_.List();
  detached_.Clear();
  for (HandleSlot& slot : slots_) {
    if (slot.resident != nullptr) Free(slot, freed);
  }
  return freed;
}

Residents HandleTable::ToFlush() {
  Residents attached = detached_.List();
  for (const HandleSlot& slot : slots_) {
    if (slot.resident == nullptr) continue;
    const MutexLock lock(slot.resident->mutex());
    if (slot.resident->claim() != &slot.claim && !slot.resident->forfeited()) continue;
    const Membership* membership = slot.resident->membership();
    attached.push_back(membership != nullptr ? membership->shared : slot.resident);
  }
  return attached;
}

void HandleTable::KeepStill(uint64_t handle, double until) {
  const HandleSlot* slot = Find(handle);
  if (slot == nullptr) return;
  Resident& resident = *slot->resident;
  const NpcLock lock(resident);
  Resident& owner = lock.owner();
  owner.AssertHeld();
  Membership* const membership = resident.membership();
  if (resident.claim() != &slot->claim || !owner.brain() ||
      (membership != nullptr && !owner.CatchUp(*membership))) {
    return;
  }
  mhics::KeepStill(*owner.brain(), membership != nullptr ? &membership->member : nullptr, until);
  if (membership == nullptr) owner.MarkRested();
}

void HandleTable::WakeAll(bool only_members) {
  for (HandleSlot& slot : slots_) {
    if (slot.shared == nullptr && only_members) continue;
    if (!std::exchange(slot.woken, true)) woken_.push_back(&slot);
  }
}

void HandleTable::TakeWoken(int most, google::protobuf::RepeatedField<uint64_t>& woken) {
  for (const uint64_t handle : wake_list_.Take()) {
    HandleSlot* slot = Find(handle);
    if (slot != nullptr && !std::exchange(slot->woken, true)) woken_.push_back(slot);
  }
  for (; !woken_.empty() && woken.size() < most; woken_.pop_back()) {
    HandleSlot& slot = *woken_.back();
    slot.woken = false;
    if (slot.resident != nullptr) woken.Add(slot.handle());
  }
}

void HandleTable::FreeDead(HandleSlot& slot, const std::shared_ptr<Resident>& shared) {
  const std::shared_ptr<Resident> dead = slot.resident;
  Residents none;
  Free(slot, none);
  residents_.Review(*dead);
  detached_.Add(shared);
}

}  // namespace mhics
