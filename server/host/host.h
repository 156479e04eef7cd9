// Which brains are in memory, who may drive them, and when they are saved. It knows nothing of
// gRPC: a stream is a Driver (driver.h), and a unary call a NamedCall (named_call.h).

#ifndef MHICS_SERVER_HOST_HOST_H_
#define MHICS_SERVER_HOST_HOST_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/catalog.h"
#include "mhics/server/host/loader.h"
#include "mhics/server/host/records.h"
#include "mhics/server/host/resident.h"
#include "mhics/server/host/resident_table.h"
#include "mhics/server/host/saver.h"
#include "mhics/storage/store.h"

namespace mhics {

struct HostOptions {
  uint64_t seed = 0;  // Of new brains, together with their ids.
  std::chrono::duration<double> save_interval = std::chrono::seconds(10);
  size_t memory_budget = size_t{1} << 30;
  bool discard_learning = false;  // See Catalog::Open.
  int load_threads = 4;
  // Told of trouble with the store, on any thread.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

// Picks brains; an empty field picks all.
struct BrainFilter {
  std::string prefix;
  std::string archetype;
};

// A copy of a brain at one moment.
struct InspectedBrain {
  BrainSummary summary;
  Brain brain;
};

// Any thread may call it. Only Open, SaveAll, List and Inspect wait for the disk.
class Host {
 public:
  // `store` must outlive the host, and the host its drivers, pins and calls.
  static absl::StatusOr<std::unique_ptr<Host>> Open(
      Store& store, std::span<const std::shared_ptr<const Archetype>> archetypes,
      HostOptions options);

  // A pin for each id, empty if the id is not valid. Starts to load those that are cold.
  std::vector<Pin> Reserve(std::span<const std::string_view> ids);

  // As Saver::SaveNow.
  void Save(Residents residents, Saver::Done done);

  // Saves every changed brain. Destroying the host does not.
  absl::Status SaveAll();

  // Up to `limit` brains whose ids come after `after`, in the order of their ids' bytes, including
  // those not yet saved. Fewer than `limit` means that there are no more.
  absl::StatusOr<std::vector<BrainSummary>> List(const BrainFilter& filter, std::string_view after,
                                                 size_t limit);

  // Neither changes the brain nor makes it resident. kNotFound if there is none.
  absl::StatusOr<InspectedBrain> Inspect(std::string_view id);

  const Catalog& catalog() const { return *catalog_; }
  const HostStats& stats() const { return stats_; }

 private:
  friend class Driver;
  friend class NamedCall;

  Host(Store& store, std::unique_ptr<Catalog> catalog, HostOptions options);

  // The version that a loaded `resident` has, or would be given as a new brain, if a game says that
  // its archetype is `name`. This and the next two need the resident's lock.
  absl::StatusOr<const ArchetypeVersion*> VersionFor(const Resident& resident,
                                                     std::string_view name) const;
  // As VersionFor, and makes the brain if it is new.
  absl::StatusOr<const ArchetypeVersion*> Admit(Resident& resident, std::string_view name,
                                                uint64_t seed);
  void Adopt(Resident& resident, VersionedBrain new_brain);

  void Load(Resident& resident);

  Store& store_;
  const std::unique_ptr<Catalog> catalog_;
  const HostOptions options_;
  HostStats stats_;
  ResidentTable table_;
  Saver saver_;
  Loader loader_;  // Last, so that it stops first: a finished load may ask for a save.
};

// Calls `done` once none of these brains is loading: at once if none is, otherwise on a loader's
// thread. `done` may destroy the pins.
void WhenLoaded(std::span<const Pin> pins, std::function<void()> done);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_HOST_H_
