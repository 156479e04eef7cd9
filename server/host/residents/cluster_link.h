// What a host needs of its cluster; server/cluster/ has the other side. A single node has none.

#ifndef MHICS_SERVER_HOST_RESIDENTS_CLUSTER_LINK_H_
#define MHICS_SERVER_HOST_RESIDENTS_CLUSTER_LINK_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/records.h"
#include "mhics/server/host/residents/resident_table.h"
#include "mhics/storage/store.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics {

struct EditOutcome;
struct InspectedBrain;
struct Steering;

// Says which state of which claim a copy of a brain is.
struct CopyMark {
  Resident* resident = nullptr;
  uint64_t changes = 0;
  uint64_t epoch = 0;
};

// Any thread may call it. The first five methods never wait. Those after Save wait for other nodes,
// so their caller holds no lock and no EditLock.
class ClusterLink {
 public:
  virtual ~ClusterLink() = default;

  // Fails once the database has been away for longer than the grace period.
  virtual absl::Status CheckAvailable() const = 0;
  virtual bool DatabaseAway() const = 0;
  // Differs for each run of each node.
  virtual uint64_t incarnation() const = 0;
  // Claims these brains, and then loads them.
  virtual void Load(std::deque<Pin> cold) = 0;
  // Gives up the claim on a brain that has left memory.
  virtual void Release(const std::string& id, uint64_t epoch) = 0;

  // `changes` are AppendBrain's, for each of `marks`. A copy whose claim has been overtaken is not
  // written, and its Resident then has another epoch. Needs the saver paused.
  virtual absl::Status Save(std::span<const CopyMark> marks, std::span<const Change> changes) = 0;

  // Has the other nodes save these brains, and all that start with `prefix`.
  virtual absl::Status Gather(std::span<const std::string> ids,
                              std::optional<std::string_view> prefix) = 0;
  // Has every node load what a commit has put in these brains' place.
  virtual absl::Status Reconcile(std::span<const std::string> ids) = 0;
  // As Store::Scan, of the brains in each other node's memory.
  virtual absl::StatusOr<std::vector<BrainSummary>> Survey(std::string_view prefix,
                                                           std::string_view from, size_t limit) = 0;
  // Unset unless another node has the id.
  virtual absl::StatusOr<std::optional<InspectedBrain>> Inspect(std::string_view id) = 0;
  // Steers each brain on the node that has it.
  virtual absl::Status Steer(std::span<const std::string> ids, const Steering& steering,
                             EditOutcome& outcome) = 0;
  // What the other nodes have seen of the running rollouts.
  virtual absl::StatusOr<std::vector<v1::RolloutEvidence>> SurveyRollouts() = 0;
  // What the other nodes' decision logs have.
  virtual absl::StatusOr<std::vector<v1::GetBrainHistoryResponse>> SurveyDecisions(
      const v1::GetBrainHistoryRequest& query) = 0;

  // True on one live node, which does what only one should.
  virtual bool Leads() const = 0;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_CLUSTER_LINK_H_
