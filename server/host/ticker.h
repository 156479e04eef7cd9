#ifndef MHICS_SERVER_HOST_TICKER_H_
#define MHICS_SERVER_HOST_TICKER_H_

#include <chrono>
#include <functional>
#include <thread>
#include <utility>

#include "mhics/codec/util/mutex.h"

namespace mhics {

// A thread for periodic work. Destroying it ends its wait, and joins it.
class Ticker {
 public:
  using Clock = std::chrono::steady_clock;

  // Calls `tick` with a pause before each call.
  Ticker(std::chrono::duration<double> pause, std::function<void()> tick)
      : Ticker([pause = std::chrono::ceil<Clock::duration>(pause),
                tick = std::move(tick)](Ticker& ticker) {
          while (ticker.WaitUntil(Clock::now() + pause)) tick();
        }) {}
  // For work that sets its own times: `run` returns once WaitUntil is false.
  explicit Ticker(std::function<void(Ticker&)> run) : thread_(std::move(run), std::ref(*this)) {}

  ~Ticker() {
    {
      const MutexLock lock(mutex_);
      stopping_ = true;
    }
    wake_.Signal();
    thread_.join();
  }

  // False once it is time to stop.
  bool WaitUntil(Clock::time_point time) {
    const MutexLock lock(mutex_);
    while (!stopping_ && wake_.WaitUntil(mutex_, time)) {
    }
    return !stopping_;
  }

 private:
  Mutex mutex_;
  CondVar wake_;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_TICKER_H_
