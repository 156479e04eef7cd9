#ifndef MHICS_SERVER_HOST_PERSISTENCE_LOADER_H_
#define MHICS_SERVER_HOST_PERSISTENCE_LOADER_H_

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/server/host/persistence/damaged_ids.h"
#include "mhics/server/host/persistence/id_locks.h"
#include "mhics/server/host/residents/admitter.h"
#include "mhics/server/host/residents/cluster_link.h"
#include "mhics/server/host/residents/resident_table.h"

namespace mhics {

// Brings brains into memory. On a single node its threads read them, and requests take turns, a
// brain at a time, so a zone that attaches thousands does not hold up another's one. In a cluster
// the ClusterLink claims and reads them. Any thread may call it, and no method waits for the disk.
class Loader {
 public:
  using Read = absl::StatusOr<std::optional<VersionedBrain>>;

  // `read` may wait, and also fills in the chain.
  using Reader = std::function<Read(std::string_view id, Chain&)>;

  // `make_room` is called before a load, and told whether it may wait.
  Loader(int threads, Reader read, std::function<void(bool may_wait)> make_room,
         ClusterLink* cluster, ResidentTable& table, Spawner& spawner, Admitter& admitter,
         HostStats& stats, std::function<void(const std::string&)> warn);
  // Finishes the queued loads.
  ~Loader();

  // A pin for each id, empty if the id is not valid. Starts to load those that are cold.
  // `requests`, if any, say for each how to ask another node for it.
  std::vector<Pin> Reserve(std::span<const std::string_view> ids,
                           std::span<const ClaimRequest> requests = {});

  // As Reserve, for a request's NPCs: a pin for each one's id, then one for each one's shared
  // brain.
  template <typename Npcs>
  std::vector<Pin> ReserveNpcs(const Npcs& npcs, ClaimRequest request = {}) {
    std::vector<std::string_view> ids;
    ids.reserve(2 * static_cast<size_t>(npcs.size()));
    for (const auto& npc : npcs) ids.emplace_back(npc.id());
    for (const auto& npc : npcs) ids.emplace_back(npc.shared_brain());
    if (cluster_ == nullptr) return Reserve(ids);
    std::vector<ClaimRequest> requests;
    for (const auto& npc : npcs) {
      if constexpr (requires { npc.take_over(); }) request.take_over = npc.take_over();
      requests.push_back(request);
    }
    requests.resize(ids.size(), {.as_shared = true});
    return Reserve(ids, requests);
  }

  // Starts the loads of these Residents.
  void Enqueue(std::deque<Pin> cold);
  // Ends a load that IdLocks has let begin.
  void Finish(Resident& resident, Read read);

  IdLocks& id_locks() { return id_locks_; }
  DamagedIds& damaged() { return damaged_; }
  const DamagedIds& damaged() const { return damaged_; }

 private:
  void Run();
  // Empty when it is time to stop.
  Pin Next();

  const Reader read_;
  const std::function<void(bool)> make_room_;
  ClusterLink* const cluster_;  // May be null.
  ResidentTable& table_;
  Spawner& spawner_;
  Admitter& admitter_;
  HostStats& stats_;
  const std::function<void(const std::string&)> warn_;
  IdLocks id_locks_;
  DamagedIds damaged_;

  Mutex mutex_;
  CondVar wake_;
  std::deque<std::deque<Pin>> requests_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

// Calls `done` once none of these brains is loading: at once if none is, otherwise on a loader's
// thread. `done` may destroy the pins.
void WhenLoaded(std::span<const Pin> pins, std::function<void()> done);
// Blocks until then.
void AwaitLoads(std::span<const Pin> pins);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_PERSISTENCE_LOADER_H_
