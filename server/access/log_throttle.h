#ifndef MHICS_SERVER_ACCESS_LOG_THROTTLE_H_
#define MHICS_SERVER_ACCESS_LOG_THROTTLE_H_

#include <atomic>
#include <chrono>

namespace mhics {

// Keeps a lasting fault from flooding the log. Any thread may call it.
class LogThrottle {
 public:
  // True the first time, and then at most once a minute.
  bool Allow() {
    const Clock::time_point now = Clock::now();
    Clock::time_point next = next_;
    return now >= next && next_.compare_exchange_strong(next, now + std::chrono::minutes(1));
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> next_{Clock::time_point::min()};
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_LOG_THROTTLE_H_
