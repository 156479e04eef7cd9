#ifndef MHICS_SERVER_INSPECTOR_OVERVIEW_H_
#define MHICS_SERVER_INSPECTOR_OVERVIEW_H_

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/residents/resident.h"
#include "mhics/server/host/ticker.h"
#include "mhics/server/inspector/learning_curve.h"
#include "mhics/server/metrics/metrics.h"

namespace mhics::inspector {

// Samples the metrics on a thread of its own, to keep every archetype's learning curves. Any thread
// may call it, and no call touches a brain.
class Overview {
 public:
  // Both must outlive it.
  Overview(const Metrics& metrics, const HostStats& stats);

  // As docs/explaining.md describes /api/overview.
  std::string Json();

 private:
  using Curves = std::array<LearningCurve, 2>;  // As ArchetypeTotals::groups.

  std::vector<ArchetypeTotals> Sample() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Metrics& metrics_;
  const HostStats& stats_;
  Mutex mutex_;

  std::map<std::pair<std::string, std::string>, Curves> curves_
      ABSL_GUARDED_BY(mutex_);  // By archetype and motivation.
  Ticker sampler_;              // Last, so that it stops first.
};

}  // namespace mhics::inspector

#endif  // MHICS_SERVER_INSPECTOR_OVERVIEW_H_
