#ifndef MHICS_SERVER_CLUSTER_CUSTODIAN_H_
#define MHICS_SERVER_CLUSTER_CUSTODIAN_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "mhics/server/cluster/stats.h"
#include "mhics/server/host/host.h"
#include "mhics/storage/postgres/claims.h"
#include "mhics/storage/postgres/postgres_store.h"
#include "mhics/v1/cluster.pb.h"

namespace mhics {

// Keeps the brains in a host's memory in line with the claims in the database. It is the only part
// of the cluster that reaches into the host. It may wait for the database, but never for another
// node. Any thread may call it, holding no Resident's lock.
class Custodian {
 public:
  // All must outlive it.
  Custodian(Host& host, PostgresStore& store, Claims& claims, uint64_t incarnation,
            ClusterStats& stats)
      : host_(host), store_(store), claims_(claims), incarnation_(incarnation), stats_(stats) {}

  // As IdLocks::BeginLoad. One of the next three must follow.
  bool BeginLoad(Pin& pin) { return host_.id_locks_.BeginLoad(pin); }
  void SuspendLoad(const Resident& resident) { host_.id_locks_.EndLoad(resident.id); }
  void FailLoad(Resident& resident, const absl::Status& why) { host_.FinishLoad(resident, why); }
  // With an `epoch` of 0, it becomes a guest.
  void FinishLoad(Resident& resident, uint64_t epoch, const std::optional<std::string>& state);

  // As in ClusterLink.
  absl::Status Save(std::span<const CopyMark> marks, std::span<const Change> changes);

  // Those whose rows have another epoch take up the state that replaced theirs, or leave memory.
  absl::Status Reconcile(std::span<const std::string> ids);
  absl::Status ReconcileAll();

  // Fills `reply.yielded`.
  absl::Status Yield(const v1::YieldCall& call, v1::NodeReply& reply);
  absl::Status Gather(const v1::NodeSelection& selection);

  // Takes up the archetype versions and spawn settings that other nodes have stored.
  absl::Status Refresh();

  // Evicts the guests that have no members, and returns the others.
  std::vector<Pin> Guests();
  // Gives a guest its owner's latest state; with an `epoch`, it is no guest any longer.
  void RenewGuest(const std::shared_ptr<Resident>& guest, uint64_t epoch,
                  const std::optional<std::string>& state);

  // Whether this node has a claim on the id, as far as it knows.
  bool Has(std::string_view id) const;
  Residents Scan(std::string_view prefix, std::string_view from, size_t limit) const {
    return host_.table_.Scan(prefix, from, limit);
  }
  Host& host() { return host_; }

 private:
  absl::StatusOr<std::optional<VersionedBrain>> Decode(const std::string& id,
                                                       const std::optional<std::string>& state);
  // These three need the saver paused.
  absl::Status Align(std::span<const std::string_view> ids);
  void TakeUp(const std::shared_ptr<Resident>& resident, const BrainRow& row);
  void Forfeit(Resident& resident);
  // Needs the NpcLock.
  void Withdraw(Resident& resident, const absl::Status& to_its_stream);
  void Unlist(Resident& resident);
  void NoteGuest(const std::string& id);

  Host& host_;
  PostgresStore& store_;
  Claims& claims_;
  const uint64_t incarnation_;
  ClusterStats& stats_;
  std::mutex guests_mutex_;
  std::set<std::string> guests_;  // May also have some that are gone.
};

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_CUSTODIAN_H_
