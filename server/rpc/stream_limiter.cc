#include "mhics/server/rpc/stream_limiter.h"

#include <utility>

namespace mhics {
namespace {

constexpr int kChecksPerTimeout = 10;

}  // namespace

StreamLimiter::Slot::Slot(StreamLimiter& limiter, std::function<void()> cut_off)
    : limiter_(limiter), cut_off_(std::move(cut_off)) {}

StreamLimiter::Slot::~Slot() {
  const MutexLock lock(limiter_.mutex_);
  limiter_.slots_.erase(this);
}

StreamLimiter::StreamLimiter(size_t max_streams, std::chrono::duration<double> timeout)
    : max_streams_(max_streams), checks_(timeout / kChecksPerTimeout, [this] { CheckWrites(); }) {}

std::unique_ptr<StreamLimiter::Slot> StreamLimiter::Admit(std::function<void()> cut_off) {
  const MutexLock lock(mutex_);
  if (slots_.size() >= max_streams_) return nullptr;
  auto slot = std::make_unique<Slot>(*this, std::move(cut_off));
  slots_.insert(slot.get());
  return slot;
}

void StreamLimiter::CheckWrites() {
  const MutexLock lock(mutex_);
  for (Slot* slot : slots_) slot->CheckWrites();
}

void StreamLimiter::Slot::CheckWrites() {
  const uint64_t marks = marks_.load(std::memory_order_relaxed);
  const bool stuck = std::exchange(marks_seen_, marks) == marks && marks % 2 == 1;
  checks_stuck_ = stuck ? checks_stuck_ + 1 : 0;
  if (checks_stuck_ == kChecksPerTimeout) cut_off_();
}

}  // namespace mhics
