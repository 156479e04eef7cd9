#include "mhics/server/host/frames/frame_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>

namespace mhics {
namespace {

// Waking a thread takes about this long, which is a tenth of a frame of a thousand NPCs.
constexpr std::chrono::microseconds kLongestSpin(100);

template <typename Done>
void SpinUntil(Done done) {
  const auto end = std::chrono::steady_clock::now() + kLongestSpin;
  while (!done() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

}  // namespace

struct FramePool::Job {
  absl::FunctionRef<void(int)> work;
  int workers = 0;
  int next_worker = 1;
  std::atomic<int> helping = 0;
  CondVar helped;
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
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.SignalAll();
  for (std::thread& helper : helpers_) helper.join();
}

void FramePool::Rouse(int workers) {
  for (int worker = 1; worker < workers; ++worker) wake_.Signal();
}

void FramePool::Run(int workers, absl::FunctionRef<void(int worker)> work) {
  if (workers <= 1) return work(0);
  Job job{.work = work, .workers = workers};
  MutexLock lock(mutex_);
  open_.push_back(&job);
  lock.Unlock();
  ++jobs_;
  Rouse(workers);
  work(0);
  SpinUntil([&] { return job.helping == 0; });
  lock.Lock();
  std::erase(open_, &job);
  while (job.helping > 0) job.helped.Wait(mutex_);
}

void FramePool::Help() {
  pthread_setname_np(pthread_self(), "mhics-frames");
  MutexLock lock(mutex_);
  while (true) {
    while (!stopping_ && open_.empty()) {
      wake_.Wait(mutex_);
      if (!open_.empty()) break;
      const uint64_t before = jobs_;
      lock.Unlock();
      SpinUntil([&] { return jobs_ != before; });
      lock.Lock();
    }
    if (stopping_) return;
    Job& job = *open_.front();
    const int worker = job.next_worker++;
    if (job.next_worker == job.workers) open_.erase(open_.begin());
    ++job.helping;
    lock.Unlock();
    job.work(worker);
    lock.Lock();
    if (--job.helping == 0) job.helped.Signal();  // Under the lock, or `job` might be gone.
  }
}

}  // namespace mhics
