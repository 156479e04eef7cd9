// NPCs that share a brain. A member is a Resident without a brain, so claims, takeovers and
// histories work as for any NPC.

#ifndef MHICS_SERVER_HOST_MEMBERS_H_
#define MHICS_SERVER_HOST_MEMBERS_H_

#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "mhics/server/host/resident.h"

namespace mhics {

// Locks an NPC and, for a member, the brain that it shares.
class NpcLock {
 public:
  // `named` is the shared brain that a request names, if any. For a member, its own counts instead.
  explicit NpcLock(Resident& npc, const std::shared_ptr<Resident>& named = nullptr);

  // Null unless the NPC is a member, or `named` was given.
  const std::shared_ptr<Resident>& shared() const { return shared_; }
  void Unlock();

 private:
  std::shared_ptr<Resident> shared_;
  std::unique_lock<std::mutex> npc_lock_;
  std::unique_lock<std::mutex> shared_lock_;
};

// These need the NpcLock. After Leave, the ResidentTable must review both Residents.
void Join(Resident& npc, const std::shared_ptr<Resident>& shared, uint64_t seed);
// Brings a member up to date with the patches, steering and replacements of its brain. False if
// the brain has become one of another archetype.
bool CatchUp(Membership& membership);
void Leave(Resident& npc, bool settle);

// The members and orphaned NPCs that unary calls drive, which no stream will ever detach. Any
// thread may call it.
class IdleMembers {
 public:
  using Clock = std::chrono::steady_clock;

  IdleMembers(Clock::duration lifetime, size_t limit) : lifetime_(lifetime), limit_(limit) {}

  void Touch(const std::shared_ptr<Resident>& npc);
  // Takes out those that have been idle too long, and the longest idle while there are too many.
  Residents TakeExpired();

 private:
  struct Entry {
    std::shared_ptr<Resident> npc;
    Clock::time_point touched;
  };

  const Clock::duration lifetime_;
  const size_t limit_;
  std::mutex mutex_;
  std::list<Entry> order_;
  std::unordered_map<const Resident*, std::list<Entry>::iterator> positions_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_MEMBERS_H_
