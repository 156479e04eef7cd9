#ifndef MHICS_SERVER_CLUSTER_OWNERSHIP_MANAGER_H_
#define MHICS_SERVER_CLUSTER_OWNERSHIP_MANAGER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/cluster/stats.h"
#include "mhics/server/host/host.h"
#include "mhics/storage/postgres/claims.h"
#include "mhics/storage/postgres/postgres_store.h"
#include "mhics/v1/cluster.pb.h"

namespace mhics {

// Keeps the brains in a host's memory in line with the claims in the database. It may wait for the
// database, but never for another node. Any thread may call it, holding no Resident's lock.
class OwnershipManager {
 public:
  // All must outlive it.
  OwnershipManager(Host& host, PostgresStore& store, Claims& claims, uint64_t incarnation,
                   ClusterStats& stats)
      : host_(host), store_(store), claims_(claims), incarnation_(incarnation), stats_(stats) {}

  // Ends a load that IdLocks has let begin. With an `epoch` of 0, it becomes a guest.
  void FinishLoad(Resident& resident, uint64_t epoch, const std::optional<std::string>& state);

  // As in ClusterLink.
  absl::Status Save(std::span<const CopyMark> marks, std::span<const Change> changes);

  // Those whose rows have another epoch load the state that replaced theirs, or leave memory.
  absl::Status Reconcile(std::span<const std::string> ids);
  absl::Status ReconcileAll();

  // Fills `reply.yielded`.
  absl::Status HandOver(const v1::YieldCall& call, v1::NodeReply& reply);
  absl::Status Gather(const v1::NodeSelection& selection);

  // Loads the archetype versions and spawn settings that other nodes have stored.
  absl::Status Refresh();

  // Evicts the guests that have neither members nor experience to send, and returns the others.
  std::vector<Pin> Guests();
  // As RenewCopy, with its owner's latest state. With an `epoch`, it is no guest any longer.
  void RenewGuest(const std::shared_ptr<Resident>& guest, uint64_t epoch,
                  const std::optional<std::string>& state, const v1::WantedBrain& undelivered);

  // Whether this node has a claim on the id, as far as it knows.
  bool Has(std::string_view id) const;

  Host& host() { return host_; }

 private:
  absl::StatusOr<std::optional<VersionedBrain>> Decode(const std::string& id,
                                                       const std::optional<std::string>& state);
  // These three need the saver paused.
  absl::Status Align(std::span<const std::string_view> ids);
  void InstallReplacement(const std::shared_ptr<Resident>& resident, const BrainRow& row);
  void Forfeit(Resident& resident);

  void Unlist(Resident& resident);
  void NoteGuest(const std::string& id);

  Host& host_;
  PostgresStore& store_;
  Claims& claims_;
  const uint64_t incarnation_;
  ClusterStats& stats_;
  Mutex guests_mutex_;
  std::set<std::string> guests_
      ABSL_GUARDED_BY(guests_mutex_);  // May also have some that are gone.
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_OWNERSHIP_MANAGER_H_
