#include "mhics/server/rpc/stream_gate.h"

#include <utility>

namespace mhics {
namespace {

constexpr int kPatrolsPerTimeout = 10;

}  // namespace

StreamGate::Pass::Pass(StreamGate& gate, std::function<void()> cut_off)
    : gate_(gate), cut_off_(std::move(cut_off)) {}

StreamGate::Pass::~Pass() {
  const std::lock_guard lock(gate_.mutex_);
  gate_.passes_.erase(this);
}

StreamGate::StreamGate(size_t max_streams, std::chrono::duration<double> timeout)
    : max_streams_(max_streams), patrols_(timeout / kPatrolsPerTimeout, [this] { Patrol(); }) {}

std::unique_ptr<StreamGate::Pass> StreamGate::Admit(std::function<void()> cut_off) {
  const std::lock_guard lock(mutex_);
  if (passes_.size() >= max_streams_) return nullptr;
  auto pass = std::make_unique<Pass>(*this, std::move(cut_off));
  passes_.insert(pass.get());
  return pass;
}

void StreamGate::Patrol() {
  const std::lock_guard lock(mutex_);
  for (Pass* pass : passes_) {
    const uint64_t marks = pass->marks_.load(std::memory_order_relaxed);
    const bool stuck = std::exchange(pass->marks_seen_, marks) == marks && marks % 2 == 1;
    pass->patrols_stuck_ = stuck ? pass->patrols_stuck_ + 1 : 0;
    if (pass->patrols_stuck_ == kPatrolsPerTimeout) pass->cut_off_();
  }
}

}  // namespace mhics
