#ifndef MHICS_SERVER_RPC_STREAM_GATE_H_
#define MHICS_SERVER_RPC_STREAM_GATE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "mhics/server/host/ticker.h"

namespace mhics {

// Bounds the number of streams, and cuts off one whose game takes no reply for a whole timeout. Any
// thread may call it, and it must outlive its passes.
class StreamGate {
 public:
  // One stream's place.
  class Pass {
   public:
    Pass(StreamGate& gate, std::function<void()> cut_off);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    // In turn, around each reply. Neither reads a clock or takes a lock.
    void BeginWrite() { marks_.fetch_add(1, std::memory_order_relaxed); }
    void EndWrite() { marks_.fetch_add(1, std::memory_order_relaxed); }

   private:
    friend class StreamGate;

    StreamGate& gate_;
    const std::function<void()> cut_off_;
    std::atomic<uint64_t> marks_ = 0;  // Odd during a write.
    // Only Patrol uses these.
    uint64_t marks_seen_ = 0;
    int patrols_stuck_ = 0;
  };

  StreamGate(size_t max_streams, std::chrono::duration<double> timeout);

  // Null if there are too many. `cut_off` must not destroy the pass before it returns.
  std::unique_ptr<Pass> Admit(std::function<void()> cut_off);

 private:
  void Patrol();

  const size_t max_streams_;
  std::mutex mutex_;
  std::unordered_set<Pass*> passes_;
  Ticker patrols_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_RPC_STREAM_GATE_H_
