#ifndef MHICS_SERVER_SNAPSHOTS_SCHEDULE_H_
#define MHICS_SERVER_SNAPSHOTS_SCHEDULE_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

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
  // Cancels a snapshot that is under way.
  ~SnapshotSchedule();

 private:
  using Clock = std::chrono::steady_clock;

  void Run();
  Clock::duration FirstWait();
  void MarkStart(int64_t unix_ms);
  // False once it is time to stop.
  bool WaitUntil(Clock::time_point time);

  Store& store_;
  Snapshots& snapshots_;
  const Clock::duration interval_;
  const size_t keep_;
  const std::function<void(const std::string&)> warn_;

  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_SCHEDULE_H_
