#ifndef MHICS_SERVER_SNAPSHOTS_SCHEDULE_H_
#define MHICS_SERVER_SNAPSHOTS_SCHEDULE_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "mhics/server/host/ticker.h"
#include "mhics/storage/store.h"

namespace mhics {

class Snapshots;

// Takes a snapshot of everything once an interval, on a thread of its own. The interval counts from
// a time kept in the store, so restarts neither add snapshots nor put them off.
class SnapshotSchedule {
 public:
  // The references must outlive it. `warn` is told of failures.
  SnapshotSchedule(Store& store, Snapshots& snapshots, std::chrono::duration<double> interval,
                   size_t keep, std::function<void(const std::string&)> warn);

 private:
  using Clock = std::chrono::steady_clock;

  void Run(Ticker& ticker);
  Clock::duration FirstWait();
  void MarkStart(int64_t unix_ms);

  Store& store_;
  Snapshots& snapshots_;
  const Clock::duration interval_;
  const size_t keep_;
  const std::function<void(const std::string&)> warn_;

  Ticker ticker_;  // Destroying it cancels a snapshot that is under way.
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_SCHEDULE_H_
