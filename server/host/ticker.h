#ifndef MHICS_SERVER_HOST_TICKER_H_
#define MHICS_SERVER_HOST_TICKER_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace mhics {

// Calls `tick` on a thread of its own, with a pause before each call. Destroying it waits for a
// call that is under way.
class Ticker {
 public:
  Ticker(std::chrono::duration<double> pause, std::function<void()> tick)
      : thread_([this, pause, tick = std::move(tick)] {
          while (Rest(pause)) tick();
        }) {}
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

 private:
  bool Rest(std::chrono::duration<double> pause) {
    std::unique_lock lock(mutex_);
    return !wake_.wait_for(lock, pause, [this] { return stopping_; });
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_TICKER_H_
