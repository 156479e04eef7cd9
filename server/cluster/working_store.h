#ifndef MHICS_SERVER_CLUSTER_WORKING_STORE_H_
#define MHICS_SERVER_CLUSTER_WORKING_STORE_H_

#include <chrono>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/cluster/ownership_manager.h"
#include "mhics/storage/store.h"

namespace mhics {

// A node's own disk. It takes the changes that the database does not have yet, often, and gives
// them to the database when the node starts again. Any thread may call Forget, and one at a time
// the rest.
class WorkingStore {
 public:
  using Clock = std::chrono::steady_clock;
  using Warn = std::function<void(const std::string&)>;

  // The references must outlive it.
  WorkingStore(Store& local, ClusterStats& stats, Warn warn)
      : local_(local), stats_(stats), warn_(std::move(warn)) {}

  // The cluster and the run that last used `local`; empty if none has.
  static absl::StatusOr<v1::StoredNode> LastRun(Store& local);

  // Saves the last run's copies under its claims, so that those it has lost change nothing, and
  // ends its lease. Then empties the store, for the run `incarnation` in the pool's cluster.
  absl::Status Recover(sql::Pool& pool, Claims& claims, uint64_t incarnation);

  // Copies the next of the host's brains, so many that each has its turn once in `round`.
  void Advance(const ResidentTable& table, Clock::duration round);
  absl::Status Copy(std::span<const std::shared_ptr<Resident>> residents);

  // The brain has left this node.
  void Forget(std::string id);
  // All have.
  absl::Status Clear();

 private:
  absl::Status Replay(Claims& claims);

  absl::Status ReadCopy(const Row& first, v1::StoredCheckpoint& copy);
  // Returns the bytes that it added, if the brain needs a copy.
  size_t AppendCopy(Resident& resident, std::vector<CopyMark>& marks, std::vector<Change>& changes);
  std::vector<Change> TakeRemovals();
  absl::Status Commit(std::span<const Change> changes);

  Store& local_;
  ClusterStats& stats_;
  const Warn warn_;
  std::unordered_map<std::string, LastSave> copied_;
  Residents round_;
  size_t turns_ = 0;
  Clock::time_point round_began_;
  bool failing_ = false;
  Mutex mutex_;
  std::vector<std::string> forgotten_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_WORKING_STORE_H_
