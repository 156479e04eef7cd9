// One node of a cluster. docs/cluster.md states what it guarantees.

#ifndef MHICS_SERVER_CLUSTER_NODE_H_
#define MHICS_SERVER_CLUSTER_NODE_H_

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/cluster/claimer.h"
#include "mhics/server/cluster/options.h"
#include "mhics/server/cluster/working_store.h"
#include "mhics/server/host/ticker.h"
#include "mhics/server/reports/admin_call.h"

namespace mhics {

class Upload;

// One thread at a time may call OpenHost and the three that stop it, and any thread the rest.
class Node final : public ClusterLink {
 public:
  // Migrates the schema, recovers what the last run left in `local`, and takes a lease. `local`
  // must outlive the node, and ties it to the first cluster that it joins.
  static absl::StatusOr<std::unique_ptr<Node>> Join(Store& local, ClusterOptions options,
                                                    WorkingStore::Warn warn);
  ~Node() override;

  // Call once. It finishes any upload. The node must outlive the host, but be closed before it is
  // destroyed.
  absl::StatusOr<std::unique_ptr<Host>> OpenHost(Catalog::Archetypes archetypes,
                                                 HostOptions options);

  // Fails all that waits for a claim or another node, now and later.
  void BeginDrain();
  // Saves every brain and ends the lease. On failure the working store has them, and it may be
  // called again.
  absl::Status Drain();
  void Close();

  // Runs an admin call on this node's latest knowledge, and tells the others what it changed.
  absl::Status RunAdminCall(const std::function<absl::Status()>& call);
  absl::Status SetHistoryElsewhere(const v1::SetBrainHistoryRequest& request);
  // As in reports/, of all nodes.
  absl::StatusOr<v1::ListStreamsResponse> ListStreams(const v1::ListStreamsRequest& request);
  absl::StatusOr<v1::GetAgreementResponse> GetAgreement(const v1::GetAgreementRequest& request);
  // Fails, naming the node, if the stream is another's.
  absl::Status CheckOwnStream(uint64_t stream);

  const ClusterOptions& options() const { return options_; }
  const ClusterStats& stats() const { return stats_; }
  const Lease& lease() const { return lease_; }

  absl::Status CheckAvailable() const override;
  bool DatabaseAway() const override { return !lease_.view().outage.ok(); }
  uint64_t incarnation() const override { return lease_.incarnation(); }
  void Load(std::deque<Pin> cold) override { claimer_->Enqueue(std::move(cold)); }
  void Release(const std::string& id, uint64_t epoch) override;
  absl::Status Save(std::span<const CopyMark> marks, std::span<const Change> changes) override {
    return ownership_->Save(marks, changes);
  }
  absl::Status Gather(std::span<const std::string> ids,
                      std::optional<std::string_view> prefix) override;
  absl::Status Reconcile(std::span<const std::string> ids) override;
  absl::StatusOr<std::vector<BrainSummary>> Survey(std::string_view prefix, std::string_view from,
                                                   size_t limit) override;
  absl::StatusOr<std::optional<InspectedBrain>> Inspect(std::string_view id) override;
  absl::Status Steer(std::span<const std::string> ids, const Steering& steering,
                     EditOutcome& outcome) override;
  absl::StatusOr<std::vector<v1::RolloutEvidence>> SurveyRollouts() override;
  absl::StatusOr<std::vector<v1::GetBrainHistoryResponse>> SurveyDecisions(
      const v1::GetBrainHistoryRequest& query) override;
  bool Leads() const override { return lease_.view().oldest_node == incarnation(); }

 private:
  using Clock = std::chrono::steady_clock;

  Node(Store& local, ClusterOptions options, const sql::Target& target, WorkingStore::Warn warn);

  void WatchStandby();
  void Renew();
  void RenewGuests();
  void Maintain();
  void SendReleases();

  const ClusterOptions options_;
  const WorkingStore::Warn warn_;
  ClusterStats stats_;
  Lease lease_;
  sql::Pool pool_;
  PostgresStore store_{pool_};
  Claims claims_{pool_, lease_};
  WorkingStore working_;
  Peers peers_;
  std::optional<OwnershipManager> ownership_;
  std::optional<Claimer> claimer_;
  std::unique_ptr<Upload> upload_;  // From Join until OpenHost.

  Mutex releases_mutex_;
  std::vector<HeldClaim> releases_ ABSL_GUARDED_BY(releases_mutex_);
  bool retired_ = false;

  // Each belongs to one of the tickers.
  bool past_grace_ = false;
  bool had_standby_ = true;
  uint64_t lapses_seen_ = 0;
  Clock::time_point next_sweep_;
  Clock::time_point next_full_renewal_;

  std::optional<Ticker> renewals_;
  std::optional<Ticker> maintenance_;
  std::optional<Ticker> guest_renewals_;
  std::optional<Ticker> checkpoints_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_NODE_H_
