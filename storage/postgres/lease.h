#ifndef MHICS_STORAGE_POSTGRES_LEASE_H_
#define MHICS_STORAGE_POSTGRES_LEASE_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/storage/postgres/sql.h"

namespace mhics {

struct LiveNode {
  uint64_t incarnation = 0;
  std::string address;
};

// One run of one node, and its lease by the database's clock. It has a connection of its own, so
// no other work delays a renewal. One thread at a time may call Begin and Renew, and any the rest.
class Lease {
 public:
  using Clock = std::chrono::steady_clock;

  // What the last renewal found.
  struct View {
    uint64_t revision = 0;
    uint64_t nodes = 0;
    uint64_t oldest_node = 0;
    uint64_t lapses = 0;  // How often other nodes may have been free to claim this one's brains.
    bool synchronous_standby = false;
    Clock::time_point renewed;
    absl::Status outage;  // Of the last try.
  };

  Lease(sql::Target target, std::chrono::duration<double> length);

  // Allocates the incarnation. No other node sees it before the first renewal.
  absl::Status Begin();
  absl::Status Renew(const std::string& address);

  uint64_t incarnation() const { return incarnation_; }
  View view() const;
  // Takes no lock.
  Clock::duration age() const { return Clock::now() - renewed_.load(); }
  // False from the start of an outage until one lease after it, as it may have kept the others
  // from renewing too.
  bool TrustsExpiry() const { return age() < length_ && Clock::now() >= trusting_from_.load(); }

 private:
  const Clock::duration length_;
  sql::Pool pool_;
  uint64_t incarnation_ = 0;
  std::atomic<Clock::time_point> renewed_ = Clock::now();
  std::atomic<Clock::time_point> trusting_from_ = Clock::time_point::min();
  mutable Mutex mutex_;
  View view_ ABSL_GUARDED_BY(mutex_);
};

// All but the lease's own.
absl::StatusOr<std::vector<LiveNode>> OtherNodes(sql::Pool& pool, const Lease& lease);

// Ends a lease, so that all of its brains can be claimed at once.
absl::Status RetireNode(sql::Pool& pool, uint64_t incarnation);
// Removes what nodes that have been gone for a day left behind.
absl::Status SweepNodes(sql::Pool& pool);

}  // namespace mhics

#endif  // MHICS_STORAGE_POSTGRES_LEASE_H_
