#ifndef MHICS_SERVER_INSPECTOR_OVERVIEW_H_
#define MHICS_SERVER_INSPECTOR_OVERVIEW_H_

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "mhics/server/host/resident.h"
#include "mhics/server/inspector/learning_curve.h"
#include "mhics/server/metrics/metrics.h"

namespace mhics::inspector {

// Samples the metrics on a thread of its own, to keep every archetype's learning curves. Any thread
// may call it, and no call touches a brain.
class Overview {
 public:
  // Both must outlive it.
  Overview(const Metrics& metrics, const HostStats& stats);

  // As docs/inspector.md describes /api/overview.
  std::string Json();

 private:
  using Curves = std::array<LearningCurve, 2>;  // As ArchetypeTotals::groups.

  // Needs `mutex_`.
  std::vector<ArchetypeTotals> Sample();
  void KeepSampling(const std::stop_token& stop);

  const Metrics& metrics_;
  const HostStats& stats_;
  std::mutex mutex_;
  std::condition_variable_any stopping_;
  std::map<std::pair<std::string, std::string>, Curves> curves_;  // By archetype and motivation.
  std::jthread sampler_;                                          // Last, so that it stops first.
};

}  // namespace mhics::inspector

#endif  // MHICS_SERVER_INSPECTOR_OVERVIEW_H_
