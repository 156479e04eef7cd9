#include "mhics/server/host/resident_table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "mhics/server/host/cluster_link.h"

namespace mhics {

Pin& Pin::operator=(Pin&& other) noexcept {
  const Pin replaced(std::move(*this));
  table_ = other.table_;
  resident_ = std::move(other.resident_);
  return *this;
}

Pin::~Pin() {
  if (resident_ != nullptr) table_->Unpin(*resident_);
}

ResidentTable::ResidentTable(size_t memory_budget, size_t max_residents, HostStats& stats,
                             ClusterLink* cluster)
    : budget_(memory_budget),
      max_residents_(max_residents),
      full_(absl::ResourceExhaustedError(absl::StrCat(
          "the server holds its limit of ", max_residents,
          " NPCs (--max-resident-npcs); detach some, or try again once they are saved"))),
      stats_(stats),
      cluster_(cluster) {}

Pin ResidentTable::Acquire(std::string_view id, Pin& to_load) {
  std::unique_lock lock(mutex_);
  const auto at = by_id_.lower_bound(id);
  if (at != by_id_.end() && at->first == id) return PinLocked(at->second);
  const auto resident = std::make_shared<Resident>(id);
  if (by_id_.size() >= max_residents_ && idle_.empty()) {
    resident->listed = false;
    resident->state = Resident::State::kFailed;
    resident->fault = full_;
    return PinLocked(resident);
  }
  resident->pins = 2;
  by_id_.emplace_hint(at, resident->id, resident);
  if (by_id_.size() > max_residents_) Evict(*idle_.front());
  lock.unlock();
  to_load = Pin(this, resident);
  return {this, resident};
}

Pin ResidentTable::PinIfListed(std::string_view id) {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? Pin() : PinLocked(found->second);
}

Pin ResidentTable::PinLocked(const std::shared_ptr<Resident>& resident) {
  ++resident->pins;
  std::optional<std::list<Resident*>::iterator>& position = resident->idle_position;
  if (position) idle_.erase(*position);
  position.reset();
  return {this, resident};
}

std::shared_ptr<Resident> ResidentTable::Find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Residents ResidentTable::Scan(std::string_view prefix, std::string_view from, size_t limit) const {
  Residents found;
  const std::lock_guard lock(mutex_);
  for (auto at = by_id_.lower_bound(std::max(prefix, from));
       at != by_id_.end() && at->first.starts_with(prefix) && found.size() < limit; ++at) {
    found.push_back(at->second);
  }
  return found;
}

void ResidentTable::Review(Resident& resident) {
  const std::lock_guard lock(mutex_);
  ReviewLocked(resident);
}

void ResidentTable::Forget(Resident& resident) {
  const std::lock_guard lock(mutex_);
  if (resident.listed) Unlist(resident);
}

void ResidentTable::EvictIfIdle(Resident& resident) {
  const std::lock_guard lock(mutex_);
  if (resident.idle_position) Evict(resident);
}

void ResidentTable::Unpin(Resident& resident) {
  const std::lock_guard lock(mutex_);
  --resident.pins;
  ReviewLocked(resident);
}

void ResidentTable::ReviewLocked(Resident& resident) {
  if (resident.listed && resident.pins == 0 && !resident.idle_position) {
    std::unique_lock lock(resident.mutex);
    const bool idle = !resident.in_play() && !resident.unsaved();
    const bool has_brain = resident.brain.has_value();
    lock.unlock();
    // Changing a brain takes a claim, a member or a pin, and the first two take a pin, so it stays
    // idle.
    if (idle && has_brain) resident.idle_position = idle_.insert(idle_.end(), &resident);
    if (idle && !has_brain) Unlist(resident);
  }
  while (stats_.resident_bytes > budget_ && !idle_.empty()) Evict(*idle_.front());
}

void ResidentTable::Evict(Resident& idle) {
  idle_.erase(*idle.idle_position);
  idle.idle_position.reset();
  {
    const std::lock_guard lock(idle.mutex);
    idle.DropBrain(stats_);
  }
  ++stats_.evicted;
  Unlist(idle);
}

void ResidentTable::Unlist(Resident& resident) {
  if (cluster_ != nullptr) {
    const std::lock_guard lock(resident.mutex);
    if (resident.epoch() != 0) cluster_->Release(resident.id, resident.epoch());
  }
  resident.listed = false;
  by_id_.erase(by_id_.find(resident.id));  // May destroy `resident`.
}

}  // namespace mhics
