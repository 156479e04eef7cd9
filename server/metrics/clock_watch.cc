#include "mhics/server/metrics/clock_watch.h"

#include <chrono>
#include <utility>

#include "mhics/codec/explanation_proto.h"

namespace mhics {

ClockWatch::ClockWatch(const Metrics& metrics, std::function<void(const std::string&)> warn)
    : metrics_(metrics),
      warn_(std::move(warn)),
      ticker_(std::chrono::seconds(1), [this] { Check(); }) {}

void ClockWatch::Check() {
  for (const ArchetypeTotals& totals : metrics_.Learning()) {
    const uint64_t frames =
        totals.groups[kLearningGroup].clock_faults + totals.groups[kControlGroup].clock_faults;
    Reported& reported = reported_[totals.archetype->name()];
    if (std::exchange(reported.frames, frames) != frames && reported.throttle.Allow()) {
      warn_(ClockWarning(*totals.archetype));
    }
  }
}

}  // namespace mhics
