#ifndef MHICS_SERVER_HOST_FRAME_POOL_H_
#define MHICS_SERVER_HOST_FRAME_POOL_H_

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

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
  // on, below `lanes`. Returns when all these calls have. As no help may come, each call must go on
  // until no work is left.
  void Run(int lanes, absl::FunctionRef<void(int lane)> work);

 private:
  struct Job;

  void Help();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Job*> open_;  // Those with a lane to spare, oldest first.
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAME_POOL_H_
