#ifndef MHICS_SERVER_CLUSTER_STATS_H_
#define MHICS_SERVER_CLUSTER_STATS_H_

#include <atomic>
#include <cstdint>

namespace mhics {

// Of one node. Any thread may read these.
struct ClusterStats {
  std::atomic<uint64_t> claims = 0;
  std::atomic<uint64_t> claim_failures = 0;
  std::atomic<uint64_t> waiting_claims = 0;
  std::atomic<uint64_t> handovers = 0;
  std::atomic<uint64_t> fenced = 0;
  std::atomic<uint64_t> guests = 0;
  std::atomic<uint64_t> checkpoints = 0;
  std::atomic<uint64_t> checkpoint_failures = 0;
  std::atomic<uint64_t> recovered = 0;
  std::atomic<uint64_t> table_bytes = 0;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_STATS_H_
