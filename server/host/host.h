// The owner of the parts that keep brains in memory, load them and save them. It knows nothing of
// gRPC. Games reach it through a Session or a UnaryCall, and operators through a BrainReader, a
// BrainWriter or an Editor.
//
// Each folder here includes only those before it: archetypes/, decisions/, residents/,
// persistence/, frames/.

#ifndef MHICS_SERVER_HOST_HOST_H_
#define MHICS_SERVER_HOST_HOST_H_

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/catalog.h"
#include "mhics/server/host/archetypes/spawner.h"
#include "mhics/server/host/decisions/decision_log.h"
#include "mhics/server/host/frames/frame_pool.h"
#include "mhics/server/host/frames/load_watch.h"
#include "mhics/server/host/frames/streams.h"
#include "mhics/server/host/persistence/loader.h"
#include "mhics/server/host/persistence/saver.h"
#include "mhics/server/host/residents/admitter.h"
#include "mhics/server/host/residents/cluster_link.h"
#include "mhics/server/host/residents/idle_members.h"
#include "mhics/server/host/residents/limits.h"
#include "mhics/server/host/residents/resident_table.h"
#include "mhics/storage/store.h"

namespace mhics {

struct HostOptions {
  uint64_t seed = 0;  // Of new brains, together with their ids.
  std::chrono::duration<double> save_interval = std::chrono::seconds(10);
  size_t memory_budget = size_t{1} << 30;
  size_t decision_log_bytes = size_t{128} << 20;
  bool discard_learning = false;  // See PublishFiles.
  bool frees_versions = false;    // See Catalog::Open.
  int load_threads = 4;
  // How many threads one large frame may use; from 1 to kMaxFrameThreads.
  int frame_threads = std::min(UsableCores(), kMaxFrameThreads);
  double shed_above = 0.7;  // See LoadWatch.
  // Bounds on the members of shared brains that unary calls drive.
  std::chrono::steady_clock::duration member_lifetime = std::chrono::minutes(10);  // While idle.
  size_t max_unary_members = 100'000;
  Limits limits;
  // Saves that are this much later than their interval count as failing.
  std::chrono::duration<double> overdue_after = std::chrono::seconds(30);
  ClusterLink* cluster = nullptr;  // Null on a single node. Must outlive the host.
  // Told of trouble with the store and of learning that is dropped, on any thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  Announce announce = [](const char*, const std::string&, const std::string&) {};
};

// Any thread may call it, and its parts.
class Host {
 public:
  // `store` must outlive the host, and the host its sessions, pins and calls. `archetypes` are as
  // for Catalog::Open.
  static absl::StatusOr<std::unique_ptr<Host>> Open(Store& store, Catalog::Archetypes archetypes,
                                                    HostOptions options);

  // Saves every changed brain, and waits for the disk. Destroying the host does not.
  absl::Status SaveAll() { return saver_.SaveAndWait(table_.All()); }
  // Whether writes fail, or saves are overdue. Does not wait for the disk.
  bool StorageFailing() const;
  // Whether games may be served. Does not wait.
  absl::Status CheckAvailable() const {
    return cluster() != nullptr ? cluster()->CheckAvailable() : absl::OkStatus();
  }
  // The UnixSeconds at which brains count as last used if their summaries do not say.
  uint64_t unknown_used_at() const { return unknown_used_at_; }
  void set_unknown_used_at(uint64_t seconds) { unknown_used_at_ = seconds; }

  void Warn(const std::string& line) const { options_.warn(line); }

  const HostOptions& options() const { return options_; }
  const Limits& limits() const { return options_.limits; }
  ClusterLink* cluster() const { return options_.cluster; }
  Store& store() { return store_; }
  Catalog& catalog() const { return *catalog_; }
  HostStats& stats() { return stats_; }
  const HostStats& stats() const { return stats_; }
  Spawner& spawner() { return spawner_; }
  ResidentTable& table() { return table_; }
  Admitter& admitter() { return admitter_; }
  IdleMembers& idle_members() { return idle_members_; }
  DecisionLog& decision_log() { return decision_log_; }
  const DecisionLog& decision_log() const { return decision_log_; }
  Streams& streams() { return streams_; }
  FramePool& frame_pool() { return frame_pool_; }
  LoadWatch& load_watch() { return load_watch_; }
  const LoadWatch& load_watch() const { return load_watch_; }
  Saver& saver() { return saver_; }
  Loader& loader() { return loader_; }
  const Loader& loader() const { return loader_; }

 private:
  Host(Store& store, std::unique_ptr<Catalog> catalog, HostOptions options);

  void MakeRoom(bool may_wait);

  Store& store_;
  const std::unique_ptr<Catalog> catalog_;
  const HostOptions options_;
  std::atomic<uint64_t> unknown_used_at_ = UnixSeconds();
  HostStats stats_;
  Spawner spawner_;
  ResidentTable table_;
  Admitter admitter_{*catalog_, spawner_, stats_};
  IdleMembers idle_members_{table_, options_.member_lifetime, options_.max_unary_members};
  DecisionLog decision_log_{options_.decision_log_bytes};
  Streams streams_;
  FramePool frame_pool_{options_.frame_threads};
  LoadWatch load_watch_{options_.shed_above, UsableCores(), options_.warn};
  Saver saver_;
  Loader loader_;  // Last, so that it stops first: a finished load may ask for a save.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_HOST_H_
