#include "mhics/server/snapshots/pacer.h"

#include <algorithm>
#include <ctime>
#include <thread>

namespace mhics {
namespace {

constexpr std::chrono::milliseconds kShortestRest(1);

std::chrono::nanoseconds ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Pacer::Pacer(const Proceed& proceed) : proceed_(proceed), rested_up_to_(ThreadTime()) {}

absl::Status Pacer::Step(double share_done) {
  const std::chrono::nanoseconds worked = ThreadTime() - rested_up_to_;
  if (worked < kShortestRest) return absl::OkStatus();
  std::this_thread::sleep_for(worked);
  rested_up_to_ += worked;
  if (!proceed_ || proceed_(std::min(share_done, 1.0))) return absl::OkStatus();
  return absl::CancelledError("the call was cancelled, and changed nothing");
}

}  // namespace mhics
