#ifndef MHICS_SERVER_METRICS_METRICS_H_
#define MHICS_SERVER_METRICS_METRICS_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "mhics/server/host/frames/frame_tally.h"
#include "mhics/server/host/host.h"
#include "mhics/server/metrics/learning_totals.h"
#include "mhics/storage/store.h"

namespace mhics {

class DescriptorBudget;
class Gate;
class Node;
struct SnapshotStats;

// What a scrape reads.
struct MetricSources {
  const Host& host;
  Store& store;
  const SnapshotStats& snapshots;
  std::chrono::duration<double> save_interval{0};
  std::chrono::duration<double> snapshot_interval{0};
  const Gate* gate = nullptr;
  const DescriptorBudget* descriptors = nullptr;
  const Node* node = nullptr;
};

// What Prometheus scrapes; docs/monitoring.md lists the series. All exist from the start, none is
// labelled by NPC, and a scrape touches no brain. Any thread may call it.
class Metrics {
 public:
  // The sources must outlive it.
  explicit Metrics(const MetricSources& sources);
  ~Metrics();

  // Every series, in Prometheus's text format.
  std::string Scrape() const;

  // Of the latest version of every archetype.
  std::vector<ArchetypeTotals> Learning() const;

  void RecordFrame(const FrameTally& tally, std::chrono::steady_clock::duration took);
  void RecordError(absl::StatusCode code, uint64_t count = 1);
  void RecordStreamOpened();
  void RecordStreamClosed();

 private:
  struct Series;

  std::unique_ptr<Series> series_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_METRICS_METRICS_H_
