#ifndef MHICS_SERVER_HOST_FRAMES_FRAME_POOL_H_
#define MHICS_SERVER_HOST_FRAMES_FRAME_POOL_H_

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "mhics/codec/util/mutex.h"

namespace mhics {

inline constexpr int kMaxFrameThreads = 256;

// The cores that this process may run on. A container's CPU quota does not show in it.
int UsableCores();

// Threads that help with the large frames of all streams. They sleep while there are none. Any
// thread may call it.
class FramePool {
 public:
  // `threads` counts the one that calls Run, so 1 starts none.
  explicit FramePool(int threads);
  ~FramePool();

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  // Calls `work(0)`, and has threads that come free before that returns call it with 1, 2 and so
  // on, below `workers`. Returns when all these calls have. As no help may come, each call must go
  // on until no work is left.
  void Run(int workers, absl::FunctionRef<void(int worker)> work);
  // A hint that Run will soon be called, so that the threads are awake by then.
  void Rouse(int workers);

 private:
  struct Job;

  void Help();

  std::atomic<uint64_t> jobs_ = 0;  // So far.
  Mutex mutex_;
  CondVar wake_;
  std::vector<Job*> open_ ABSL_GUARDED_BY(mutex_);  // Those with a worker to spare, oldest first.
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> helpers_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_FRAME_POOL_H_
