// Which brains are in memory, who may drive them, and when they are saved. It knows nothing of
// gRPC: a stream is a Driver (driver.h), and a unary call a NamedCall (named_call.h). Patches and
// steering go through an Editor (editor.h).

#ifndef MHICS_SERVER_HOST_HOST_H_
#define MHICS_SERVER_HOST_HOST_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/catalog.h"
#include "mhics/server/host/cluster_link.h"
#include "mhics/server/host/damaged_ids.h"
#include "mhics/server/host/frame_pool.h"
#include "mhics/server/host/history.h"
#include "mhics/server/host/id_locks.h"
#include "mhics/server/host/limits.h"
#include "mhics/server/host/loader.h"
#include "mhics/server/host/members.h"
#include "mhics/server/host/records.h"
#include "mhics/server/host/resident.h"
#include "mhics/server/host/resident_table.h"
#include "mhics/server/host/saver.h"
#include "mhics/server/host/spawner.h"
#include "mhics/server/host/streams.h"
#include "mhics/server/host/transfer.h"
#include "mhics/storage/store.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics {

struct HostOptions {
  uint64_t seed = 0;  // Of new brains, together with their ids.
  std::chrono::duration<double> save_interval = std::chrono::seconds(10);
  size_t memory_budget = size_t{1} << 30;
  bool discard_learning = false;  // See PublishFiles.
  int load_threads = 4;
  // How many threads one large frame may use; from 1 to kMaxFrameThreads.
  int frame_threads = std::min(UsableCores(), kMaxFrameThreads);
  // Bounds on the members of shared brains that unary calls drive.
  std::chrono::steady_clock::duration member_lifetime = std::chrono::minutes(10);  // While idle.
  size_t max_unary_members = 100'000;
  Limits limits;
  // Saves that are this much later than their interval count as failing.
  std::chrono::duration<double> overdue_after = std::chrono::seconds(30);
  ClusterLink* cluster = nullptr;  // Null on a single node. Must outlive the host.
  // Told of trouble with the store and of learning that is dropped, on any thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

// Picks brains; an empty field picks all.
struct BrainFilter {
  std::string prefix;
  std::string archetype;
  std::string id;
};

// A copy of a brain at one moment.
struct InspectedBrain {
  bool of_member() const { return member || remote_decision != nullptr; }
  // The last decision of the id that was asked for, as ExplainByName.
  absl::StatusOr<v1::Explanation> Explain() const;

  BrainSummary summary;
  Brain brain;
  // Set if the id was a member's. The fields above are then of the brain that it shares.
  std::optional<Member> member;
  // In place of `member`, if that is on another node.
  std::shared_ptr<const absl::StatusOr<v1::Explanation>> remote_decision;
};

// Any thread may call it. The methods that return a status may wait for the disk.
class Host {
 public:
  // `store` must outlive the host, and the host its drivers, pins and calls. `archetypes` are as
  // for Catalog::Open.
  static absl::StatusOr<std::unique_ptr<Host>> Open(
      Store& store, std::span<const std::shared_ptr<const Archetype>> archetypes,
      HostOptions options);

  // A pin for each id, empty if the id is not valid. Starts to load those that are cold.
  // `wishes`, if any, say for each how to ask another node for it.
  std::vector<Pin> Reserve(std::span<const std::string_view> ids,
                           std::span<const Wish> wishes = {});

  // As Reserve, for a request's NPCs: a pin for each one's id, then one for each one's shared
  // brain.
  template <typename Npcs>
  std::vector<Pin> ReserveNpcs(const Npcs& npcs, Wish wish = {}) {
    std::vector<std::string_view> ids;
    ids.reserve(2 * static_cast<size_t>(npcs.size()));
    for (const auto& npc : npcs) ids.emplace_back(npc.id());
    for (const auto& npc : npcs) ids.emplace_back(npc.shared_brain());
    if (cluster() == nullptr) return Reserve(ids);
    std::vector<Wish> wishes;
    for (const auto& npc : npcs) {
      if constexpr (requires { npc.take_over(); }) wish.take_over = npc.take_over();
      wishes.push_back(wish);
    }
    wishes.resize(ids.size(), {.as_shared = true});
    return Reserve(ids, wishes);
  }

  // As Saver::SaveNow.
  void Save(Residents residents, Saver::Done done);

  // Saves every changed brain. Destroying the host does not.
  absl::Status SaveAll();

  // Up to `limit` brains whose ids come after `after`, in the order of their ids' bytes, including
  // those not yet saved. Fewer than `limit` means that there are no more. Other nodes' brains are
  // as last saved, unless `survey` is set.
  absl::StatusOr<std::vector<BrainSummary>> List(const BrainFilter& filter, std::string_view after,
                                                 size_t limit, bool survey = false);

  // In a cluster, has the other nodes save these brains, so that List and Capture are up to date.
  absl::Status Gather(const BrainFilter& filter);
  absl::Status Gather(std::span<const std::string> ids);

  // Neither changes the brain nor makes it resident. kNotFound if there is none.
  absl::StatusOr<InspectedBrain> Inspect(std::string_view id);
  // As Inspect, but another node's brain is as last saved.
  absl::StatusOr<InspectedBrain> InspectHere(std::string_view id);

  // The next few brains after `after`, as List orders them; a page takes a few MiB at most. Each is
  // as it was at one moment, and none is made resident. A filter's `id` without a brain is
  // kNotFound.
  absl::StatusOr<CapturedBrains> Capture(const BrainFilter& filter, std::string_view after);

  // Puts `brains` in place, migrated to their latest versions, and deletes those of `removals`: all
  // or nothing, on disk before any frame sees it. `also` goes into the same commit. Streams keep
  // their NPCs, unless the archetype is another; one that is removed carries on with a new brain.
  // A mode or an exploration that an operator has set stays.
  //
  // If an NPC's next frame is not later than its last, the game is replaying, and the brain goes on
  // exactly; so it does if the game had not passed the brain's own time. Otherwise that frame is a
  // reset, which stops what the old brain was running.
  //
  // `progress` is told the number of brains prepared so far, and returns false to cancel.
  absl::Status Replace(std::vector<EncodedBrain> brains, std::span<const std::string> removals,
                       std::vector<Change> also = {},
                       const std::function<bool(size_t)>& progress = nullptr);

  // Stores and serves an archetype from another server, given its versions, oldest first. Does
  // nothing if the catalog has the name. See ImportPath for its brains.
  absl::Status Register(std::span<const std::shared_ptr<const Archetype>> history);

  // Keeps this NPC's last `length` decisions in memory, from now on; 0 switches that off. The NPC
  // need not exist yet. Fails past kMaxHistoryLength or kMaxHistories.
  absl::Status KeepHistory(std::string_view id, size_t length);
  // kFailedPrecondition if it is off.
  absl::StatusOr<History> ReadHistory(std::string_view id);

  // What new brains of this archetype start with.
  SpawnModel SpawnModelOf(const ArchetypeVersion& version) { return spawner_.Model(version); }

  // Whether writes fail, or saves are overdue. Does not wait for the disk.
  bool StorageFailing() const;
  // Those that have been found damaged since the start, and not mended.
  size_t damaged_brains() const { return damaged_.size(); }

  // Whether games may be served. Does not wait.
  absl::Status Standing() const {
    return cluster() != nullptr ? cluster()->Standing() : absl::OkStatus();
  }

  void Warn(const std::string& line) const { options_.warn(line); }

  ClusterLink* cluster() const { return options_.cluster; }
  const Limits& limits() const { return options_.limits; }
  Streams& streams() { return streams_; }
  Store& store() { return store_; }
  const Catalog& catalog() const { return *catalog_; }
  const HostStats& stats() const { return stats_; }

 private:
  friend class Custodian;
  friend class Driver;
  friend class Editor;
  friend class NamedCall;

  // The right to change some brains and their records. While it lasts, there is no other, and none
  // of these brains is loaded or evicted. `ids` must outlive it.
  class Edit {
   public:
    Edit(Host& host, std::span<const std::string> ids);
    Edit(const Edit&) = delete;
    Edit& operator=(const Edit&) = delete;
    ~Edit();

    // Null if only the store knows about the id at this position.
    const std::shared_ptr<Resident>& resident(size_t position) const {
      return pins_[position].resident();
    }

   private:
    Host& host_;
    const std::lock_guard<std::mutex> lock_;
    std::vector<Pin> pins_;
  };

  struct Admission {
    Resident* made = nullptr;  // Was given a new brain.
    bool joined = false;
  };

  Host(Store& store, std::unique_ptr<Catalog> catalog, HostOptions options);

  // The latest version of the brain that a loaded `npc` has, shares or would be given, if a game
  // names this shared brain and archetype, either of which may be empty. `shared` is the NpcLock's,
  // which this and the next two need.
  absl::StatusOr<const ArchetypeVersion*> VersionFor(const Resident& npc, const Resident* shared,
                                                     std::string_view shared_brain,
                                                     std::string_view archetype) const;
  // Makes the brain, and the member, if they are new. `version` is from VersionFor.
  Admission Admit(Resident& npc, const std::shared_ptr<Resident>& shared,
                  const ArchetypeVersion& version, uint64_t seed);
  void Undo(const Admission& admission, Resident& npc);

  absl::Status CheckTargets(size_t count) const {
    return count <= limits().max_targets ? absl::OkStatus() : TooManyTargets(count);
  }
  absl::Status TooManyTargets(size_t count) const;

  void StartLoads(std::deque<Pin> cold);
  void Load(Pin pin);
  // Ends a load that IdLocks has let begin.
  void FinishLoad(Resident& resident, absl::StatusOr<std::optional<VersionedBrain>> read);
  void ExpireMembers();
  absl::Status SaveAndWait(Residents residents);
  // Why an id that a listing lacks has no brain: kNotFound, or kFailedPrecondition for a member.
  absl::Status NoBrain(std::string_view id) const;

  absl::Status ReplaceBrains(std::vector<EncodedBrain> brains,
                             std::span<const std::string> removals, std::vector<Change> changes,
                             const std::function<bool(size_t)>& progress, bool restoring);
  void Install(const std::shared_ptr<Resident>& held, std::optional<VersionedBrain> heir,
               bool may_replay, uint64_t prepared_at);

  Store& store_;
  const std::unique_ptr<Catalog> catalog_;
  const HostOptions options_;
  HostStats stats_;
  Streams streams_;
  ResidentTable table_;
  Spawner spawner_;
  IdleMembers idle_members_;
  DamagedIds damaged_;
  std::mutex editing_;
  IdLocks id_locks_;
  std::mutex histories_mutex_;
  std::map<std::string, Pin, std::less<>> histories_;
  FramePool pool_{options_.frame_threads};
  Saver saver_;
  Loader loader_;  // Last, so that it stops first: a finished load may ask for a save.
};

// Needs the resident's lock.
BrainSummary SummarizeResident(const Resident& resident, const Brain& brain);

// Calls `done` once none of these brains is loading: at once if none is, otherwise on a loader's
// thread. `done` may destroy the pins.
void WhenLoaded(std::span<const Pin> pins, std::function<void()> done);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_HOST_H_
