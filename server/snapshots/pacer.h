#ifndef MHICS_SERVER_SNAPSHOTS_PACER_H_
#define MHICS_SERVER_SNAPSHOTS_PACER_H_

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "absl/status/status.h"
#include "mhics/storage/store.h"

namespace mhics {

inline double ShareDone(size_t done, size_t total) {
  return static_cast<double>(done) / static_cast<double>(std::max<size_t>(total, 1));
}

// Holds long work to half of one core, by resting for as long as it has computed. The thread keeps
// its priority: a lower one could leave it waiting for a core while it holds a brain's lock, with a
// frame waiting for it. For one thread.
class Pacer {
 public:
  // `proceed`, which may be empty, must outlive it.
  explicit Pacer(const Proceed& proceed);

  // Call between small steps, holding no lock. kCancelled if the work should stop.
  absl::Status Step(double share_done);

 private:
  const Proceed& proceed_;
  std::chrono::nanoseconds rested_up_to_;  // On the thread's CPU clock.
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_PACER_H_
