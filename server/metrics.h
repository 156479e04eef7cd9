#ifndef MHICS_SERVER_METRICS_H_
#define MHICS_SERVER_METRICS_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/address.h"
#include "mhics/server/host/frame_tally.h"
#include "mhics/server/host/host.h"
#include "mhics/server/learning_totals.h"
#include "mhics/storage/store.h"

namespace mhics {

struct SnapshotStats;

// What a scrape reads.
struct MetricSources {
  const Host& host;
  Store& store;
  const SnapshotStats& snapshots;
  std::chrono::duration<double> save_interval{0};
  std::chrono::duration<double> snapshot_interval{0};
};

// The Prometheus endpoint; docs/monitoring.md lists its series. All exist from the start, none is
// labelled by NPC, and a scrape touches no brain. Any thread may call it.
class Metrics {
 public:
  // Serves /metrics on `address`, whose host is numeric. The sources must outlive the result.
  static absl::StatusOr<std::unique_ptr<Metrics>> Start(const MetricSources& sources,
                                                        const Address& address);
  ~Metrics();

  // With the port that was really opened.
  const Address& address() const { return address_; }

  // Of the latest version of every archetype.
  std::vector<ArchetypeTotals> Learning() const;

  void RecordFrame(const FrameTally& tally, std::chrono::steady_clock::duration took);
  void RecordError(absl::StatusCode code, uint64_t count = 1);
  void RecordStreamOpened();
  void RecordStreamClosed();

 private:
  struct Series;

  Metrics(const MetricSources& sources, const Address& address);

  std::unique_ptr<Series> series_;
  const Address address_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_METRICS_H_
