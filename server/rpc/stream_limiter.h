#ifndef MHICS_SERVER_RPC_STREAM_LIMITER_H_
#define MHICS_SERVER_RPC_STREAM_LIMITER_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_set>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/ticker.h"

namespace mhics {

// Bounds the number of streams, and cuts off one whose game takes no reply for a whole timeout. Any
// thread may call it, and it must outlive its slots.
class StreamLimiter {
 public:
  // One stream's place.
  class Slot {
   public:
    Slot(StreamLimiter& limiter, std::function<void()> cut_off);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    // In turn, around each reply. Neither reads a clock or takes a lock.
    void BeginWrite() { marks_.fetch_add(1, std::memory_order_relaxed); }
    void EndWrite() { marks_.fetch_add(1, std::memory_order_relaxed); }
    // For the limiter's thread. Cuts the stream off if one write has lasted a whole timeout.
    void CheckWrites();

   private:
    StreamLimiter& limiter_;
    const std::function<void()> cut_off_;
    std::atomic<uint64_t> marks_ = 0;  // Odd during a write.
    // Only CheckWrites uses these.
    uint64_t marks_seen_ = 0;
    int checks_stuck_ = 0;
  };

  StreamLimiter(size_t max_streams, std::chrono::duration<double> timeout);

  // Null if there are too many. `cut_off` must not destroy the slot before it returns.
  std::unique_ptr<Slot> Admit(std::function<void()> cut_off);

 private:
  void CheckWrites();

  const size_t max_streams_;
  Mutex mutex_;
  std::unordered_set<Slot*> slots_ ABSL_GUARDED_BY(mutex_);
  Ticker checks_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_STREAM_LIMITER_H_
