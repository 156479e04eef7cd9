#include "mhics/server/host/residents/idle_members.h"

#include <utility>

namespace mhics {

void IdleMembers::Touch(const std::shared_ptr<Resident>& npc) {
  const MutexLock lock(mutex_);
  const auto [position, added] = positions_.try_emplace(npc.get());
  if (added) position->second = order_.insert(order_.end(), {npc});
  order_.splice(order_.end(), order_, position->second);
  order_.back().touched = Clock::now();
}

Residents IdleMembers::TakeExpired() {
  Residents expired;
  const MutexLock lock(mutex_);
  while (!order_.empty() &&
         (order_.size() > limit_ || Clock::now() - order_.front().touched > lifetime_)) {
    positions_.erase(order_.front().npc.get());
    expired.push_back(std::move(order_.front().npc));
    order_.pop_front();
  }
  return expired;
}

void IdleMembers::Expire() {
  for (const std::shared_ptr<Resident>& npc : TakeExpired()) {
    NpcLock lock(*npc);
    if (npc->orphaned()) npc->carryover() = {};
    const bool leaves = lock.shared() != nullptr && npc->claim() == nullptr;
    if (leaves) npc->Leave(/*settle=*/true);
    lock.Unlock();
    table_.Review(*npc);
    if (leaves) table_.Review(*lock.shared());
  }
}

}  // namespace mhics
