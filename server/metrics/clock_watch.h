#ifndef MHICS_SERVER_METRICS_CLOCK_WATCH_H_
#define MHICS_SERVER_METRICS_CLOCK_WATCH_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "mhics/server/access/log_throttle.h"
#include "mhics/server/host/ticker.h"
#include "mhics/server/metrics/metrics.h"

namespace mhics {

// Warns of archetypes whose NPCs have a clock fault. It reads the metrics on a thread of its own,
// so that no frame waits for the log.
class ClockWatch {
 public:
  // `metrics` must outlive it.
  ClockWatch(const Metrics& metrics, std::function<void(const std::string&)> warn);

 private:
  struct Reported {
    uint64_t frames = 0;
    LogThrottle throttle;
  };

  void Check();

  const Metrics& metrics_;
  const std::function<void(const std::string&)> warn_;
  std::map<std::string, Reported> reported_;  // By archetype.
  Ticker ticker_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_METRICS_CLOCK_WATCH_H_
