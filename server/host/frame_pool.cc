#include "mhics/server/host/frame_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>

namespace mhics {

struct FramePool::Job {
  absl::FunctionRef<void(int)> work;
  int lanes = 0;
  int next_lane = 1;
  int helping = 0;
  std::condition_variable helped;
};

int UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

FramePool::FramePool(int threads) {
  for (int helper = 1; helper < threads; ++helper) helpers_.emplace_back([this] { Help(); });
}

FramePool::~FramePool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void FramePool::Run(int lanes, absl::FunctionRef<void(int lane)> work) {
  if (lanes <= 1) return work(0);
  Job job{.work = work, .lanes = lanes};
  std::unique_lock lock(mutex_);
  open_.push_back(&job);
  lock.unlock();
  for (int lane = 1; lane < lanes; ++lane) wake_.notify_one();
  work(0);
  lock.lock();
  std::erase(open_, &job);
  job.helped.wait(lock, [&] { return job.helping == 0; });
}

void FramePool::Help() {
  pthread_setname_np(pthread_self(), "mhics-frames");
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !open_.empty(); });
    if (stopping_) return;
    Job& job = *open_.front();
    const int lane = job.next_lane++;
    if (job.next_lane == job.lanes) open_.erase(open_.begin());
    ++job.helping;
    lock.unlock();
    job.work(lane);
    lock.lock();
    if (--job.helping == 0) job.helped.notify_one();  // Under the lock, or `job` might be gone.
  }
}

}  // namespace mhics
