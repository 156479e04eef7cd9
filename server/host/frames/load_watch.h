#ifndef MHICS_SERVER_HOST_FRAMES_LOAD_WATCH_H_
#define MHICS_SERVER_HOST_FRAMES_LOAD_WATCH_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "mhics/codec/util/mutex.h"

namespace mhics {

// Says when live games' frames take so much of the server's time that learning should give way to
// decisions. A game that runs faster than real time counts for that much less. Any thread may call
// it.
class LoadWatch {
 public:
  using Clock = std::chrono::steady_clock;

  // One stream's frames of the last second or so. One thread at a time may use it.
  struct Meter {
    std::optional<Clock::time_point> began;
    double game_began = 0;
    Clock::duration busy{};
  };

  // It sheds above this share of the time, of one stream or of all `cores`. At 0 it never does.
  LoadWatch(double limit, int cores, std::function<void(const std::string&)> warn)
      : limit_(limit), cores_(cores), warn_(std::move(warn)) {}

  void Record(Meter& meter, double game_time, Clock::time_point arrived, Clock::time_point done);
  void Forget(const Meter& meter);

  bool shedding() const { return shedding_; }
  uint64_t frames_shed() const { return frames_shed_; }

 private:
  struct Reading {
    double load = 0;
    Clock::time_point at;
  };

  void Review(Clock::time_point now) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const double limit_;
  const int cores_;
  const std::function<void(const std::string&)> warn_;
  std::atomic<bool> shedding_ = false;
  std::atomic<uint64_t> frames_shed_ = 0;
  Mutex mutex_;
  std::map<const Meter*, Reading> readings_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point reviewed_at_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point strained_at_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_LOAD_WATCH_H_
