#ifndef MHICS_ENGINE_INTERNAL_STATE_RUNNING_MEAN_H_
#define MHICS_ENGINE_INTERNAL_STATE_RUNNING_MEAN_H_

#include <cstdint>

namespace mhics::internal {

// A mean over all samples at first, and later over a fixed number of recent ones.
struct RunningMean {
  double mean = 0;
  uint32_t samples = 0;

  void Add(double sample, uint32_t memory) {
    if (samples < memory) ++samples;
    mean += (sample - mean) / samples;
  }
  bool operator==(const RunningMean&) const = default;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_RUNNING_MEAN_H_
