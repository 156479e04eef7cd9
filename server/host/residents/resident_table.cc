#include "mhics/server/host/residents/resident_table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "mhics/server/host/residents/cluster_link.h"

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
  MutexLock lock(mutex_);
  const auto at = by_id_.lower_bound(id);
  if (at != by_id_.end() && at->first == id) return PinLocked(at->second);
  const auto resident = std::make_shared<Entry>(id, stats_);
  if (by_id_.size() >= max_residents_ && idle_.empty()) {
    resident->listed = false;
    const MutexLock resident_lock(resident->mutex());
    resident->EndLoading().clear();
    resident->set_fault(full_);
    return PinLocked(resident);
  }
  resident->pins = 2;
  by_id_.emplace_hint(at, resident->id(), resident);
  if (by_id_.size() > max_residents_) Evict(*idle_.front());
  lock.Unlock();
  to_load = Pin(this, resident);
  return {this, resident};
}

Pin ResidentTable::PinIfListed(std::string_view id) {
  const MutexLock lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? Pin() : PinLocked(found->second);
}

Pin ResidentTable::PinLocked(const std::shared_ptr<Entry>& entry) {
  ++entry->pins;
  entry->MoveTo(nullptr);
  return {this, entry};
}

std::shared_ptr<Resident> ResidentTable::Find(std::string_view id) const {
  const MutexLock lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Residents ResidentTable::Scan(std::string_view prefix, std::string_view from, size_t limit) const {
  Residents found;
  const MutexLock lock(mutex_);
  for (auto at = by_id_.lower_bound(std::max(prefix, from));
       at != by_id_.end() && at->first.starts_with(prefix) && found.size() < limit; ++at) {
    found.push_back(at->second);
  }
  return found;
}

void ResidentTable::Review(Resident& resident) {
  const MutexLock lock(mutex_);
  ReviewLocked(static_cast<Entry&>(resident));
}

void ResidentTable::Entry::MoveTo(std::list<Entry*>* next) {
  if (queue == next) return;
  if (queue != nullptr) queue->erase(position);
  queue = next;
  if (queue != nullptr) position = queue->insert(queue->end(), this);
}

Residents ResidentTable::Backlog() const {
  // Waiting for a commit of fewer would slow every load down, and free little.
  constexpr size_t kFewest = 256;
  Residents backlog;
  if (stats_.resident_bytes <= budget_) return backlog;
  const MutexLock lock(mutex_);
  if (unsaved_.size() < kFewest) return backlog;
  for (const Entry* entry : unsaved_) backlog.push_back(by_id_.at(entry->id()));
  return backlog;
}

void ResidentTable::Forget(Resident& resident) {
  const MutexLock lock(mutex_);
  if (auto& entry = static_cast<Entry&>(resident); entry.listed) Unlist(entry);
}

void ResidentTable::EvictIfIdle(Resident& resident) {
  const MutexLock lock(mutex_);
  if (auto& entry = static_cast<Entry&>(resident); entry.queue == &idle_) Evict(entry);
}

void ResidentTable::Unpin(Resident& resident) {
  const MutexLock lock(mutex_);
  auto& entry = static_cast<Entry&>(resident);
  --entry.pins;
  ReviewLocked(entry);
}

void ResidentTable::ReviewLocked(Entry& entry) {
  if (entry.listed && entry.pins == 0 && entry.queue != &idle_) {
    MutexLock lock(entry.mutex());
    const bool in_play = entry.in_play();
    const bool unsaved = entry.unsaved();
    const bool has_brain = entry.brain() != nullptr;
    if (!in_play) entry.Measure();
    lock.Unlock();
    // Changing a brain takes a claim, a member or a pin, and the first two take a pin, so it stays
    // idle.
    if (!in_play && has_brain) entry.MoveTo(unsaved ? &unsaved_ : &idle_);
    if (!in_play && !unsaved && !has_brain) Unlist(entry);
  }
  while (stats_.resident_bytes > budget_ && !idle_.empty()) Evict(*idle_.front());
}

void ResidentTable::Evict(Entry& entry) {
  {
    const MutexLock lock(entry.mutex());
    entry.DropBrain();
  }
  ++stats_.evicted;
  Unlist(entry);
}

void ResidentTable::Unlist(Entry& entry) {
  if (cluster_ != nullptr) {
    const MutexLock lock(entry.mutex());
    if (entry.epoch() != 0) cluster_->Release(entry.id(), entry.epoch());
  }
  entry.MoveTo(nullptr);
  entry.listed = false;
  by_id_.erase(by_id_.find(entry.id()));  // May destroy `entry`.
}

}  // namespace mhics
