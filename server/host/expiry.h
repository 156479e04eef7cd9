#ifndef MHICS_SERVER_HOST_EXPIRY_H_
#define MHICS_SERVER_HOST_EXPIRY_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "mhics/server/host/host.h"

namespace mhics {

// When a store began to record its brains' last use, in UnixSeconds. The first call makes that now.
absl::StatusOr<uint64_t> UseRecordedSince(Store& store);

// The BrainFilter::unused_since of brains that have been idle for so long.
uint64_t UnusedSince(double idle_seconds);

// Deletes the brains that nobody has used for their archetype's `expire_after`. For one thread.
class Expiry {
 public:
  explicit Expiry(Host& host) : host_(host) {}

  // The archetypes whose turn it is. Does not wait.
  std::vector<const ArchetypeVersion*> TakeDue();

  absl::Status Sweep(const ArchetypeVersion& version, const Proceed& proceed);

 private:
  using Clock = std::chrono::steady_clock;

  Host& host_;
  const Clock::time_point started_ = Clock::now();
  std::map<std::string, Clock::time_point> swept_at_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_EXPIRY_H_
