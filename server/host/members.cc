#include "mhics/server/host/members.h"

#include <utility>

#include "mhics/engine/step.h"

namespace mhics {

NpcLock::NpcLock(Resident& npc, const std::shared_ptr<Resident>& named) : npc_lock_(npc.mutex) {
  while (true) {
    shared_ = npc.membership != nullptr ? npc.membership->shared : named;
    if (shared_ == nullptr) return;
    shared_lock_ = std::unique_lock(shared_->mutex, std::try_to_lock);
    if (shared_lock_.owns_lock()) return;
    // Two requests may each name the other's NPC, so neither lock is held while waiting.
    npc_lock_.unlock();
    std::lock(npc_lock_, shared_lock_);
    if (shared_ == (npc.membership != nullptr ? npc.membership->shared : named)) return;
    shared_lock_.unlock();
  }
}

void NpcLock::Unlock() {
  if (shared_lock_.owns_lock()) shared_lock_.unlock();
  npc_lock_.unlock();
}

void Join(Resident& npc, const std::shared_ptr<Resident>& shared, uint64_t seed) {
  npc.membership = std::make_unique<Membership>(
      Membership{.shared = shared,
                 .version = shared->version,
                 .member = Member(shared->version->archetype, seed, npc.id),
                 .steerings = shared->steerings,
                 .replacements = shared->replacements});
  ++shared->members;
}

bool CatchUp(Membership& membership) {
  const Resident& shared = *membership.shared;
  if (membership.version != shared.version) {
    if (shared.version->Earlier(membership.version->id) == nullptr) return false;
    Upgrade(*shared.version, membership.version, membership.member, membership.carryover.stranded);
  }
  if (std::exchange(membership.replacements, shared.replacements) != shared.replacements) {
    membership.member.DropCredit();
    membership.member.Reconsider();
  }
  if (std::exchange(membership.steerings, shared.steerings) != shared.steerings) {
    membership.member.Reconsider();
  }
  return true;
}

void Leave(Resident& npc, bool settle) {
  const std::unique_ptr<Membership> membership = std::move(npc.membership);
  Resident& shared = *membership->shared;
  --shared.members;
  if (!settle || !CatchUp(*membership) || !shared.brain) return;
  Workspace workspace;
  if (Leave(*shared.brain, membership->member, workspace)) ++shared.changes;
}

void IdleMembers::Touch(const std::shared_ptr<Resident>& npc) {
  const std::lock_guard lock(mutex_);
  const auto [position, added] = positions_.try_emplace(npc.get());
  if (added) position->second = order_.insert(order_.end(), {npc});
  order_.splice(order_.end(), order_, position->second);
  order_.back().touched = Clock::now();
}

Residents IdleMembers::TakeExpired() {
  Residents expired;
  const std::lock_guard lock(mutex_);
  while (!order_.empty() &&
         (order_.size() > limit_ || Clock::now() - order_.front().touched > lifetime_)) {
    positions_.erase(order_.front().npc.get());
    expired.push_back(std::move(order_.front().npc));
    order_.pop_front();
  }
  return expired;
}

}  // namespace mhics
