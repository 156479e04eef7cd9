#ifndef MHICS_SERVER_HOST_RESIDENTS_IDLE_MEMBERS_H_
#define MHICS_SERVER_HOST_RESIDENTS_IDLE_MEMBERS_H_

#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <unordered_map>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/residents/resident_table.h"

namespace mhics {

// The members and orphaned NPCs that unary calls drive, which no stream will ever detach. Any
// thread may call it.
class IdleMembers {
 public:
  using Clock = std::chrono::steady_clock;

  IdleMembers(ResidentTable& table, Clock::duration lifetime, size_t limit)
      : table_(table), lifetime_(lifetime), limit_(limit) {}

  void Touch(const std::shared_ptr<Resident>& npc);
  // Ends those that have been idle too long, and the longest idle while there are too many. Hold no
  // Resident's lock.
  void Expire();

 private:
  struct Entry {
    std::shared_ptr<Resident> npc;
    Clock::time_point touched;
  };

  Residents TakeExpired();

  ResidentTable& table_;
  const Clock::duration lifetime_;
  const size_t limit_;
  Mutex mutex_;
  std::list<Entry> order_ ABSL_GUARDED_BY(mutex_);
  std::unordered_map<const Resident*, std::list<Entry>::iterator> positions_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_IDLE_MEMBERS_H_
