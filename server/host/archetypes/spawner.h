#ifndef MHICS_SERVER_HOST_ARCHETYPES_SPAWNER_H_
#define MHICS_SERVER_HOST_ARCHETYPES_SPAWNER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/engine/steering.h"
#include "mhics/server/host/archetypes/catalog.h"
#include "mhics/storage/store.h"

namespace mhics {

// What the new brains of one archetype start with: this brain's rules and settings.
struct SpawnModel {
  VersionedBrain model;
  std::string promoted_from;  // Empty while the rules are the archetype's.
};

// Whether this is the brain of an NPC that plays in the control group. A shared brain has no frames
// of its own, and learns whatever its id.
inline bool PlaysAsControl(const Brain& brain) {
  return brain.in_control_group() && brain.last_time();
}

// Makes new brains, as operators have steered and promoted. Any thread may call it, also under a
// Resident's lock; only Read and Write wait for the disk.
class Spawner {
 public:
  // Call before anything else, and again when another node has written. It reads the rollouts too.
  absl::Status Read(Store& store, const Catalog& catalog);

  // These three give the latest version of `version`'s archetype. An NPC of the control group gets
  // no promoted rules: it would carry them unseen, and play by them once the group has ended.
  VersionedBrain Spawn(const ArchetypeVersion& version, uint64_t seed, std::string_view id,
                       bool shared);
  SpawnModel Model(const ArchetypeVersion& version);
  // Gives a brain the rules that a new one would have.
  void Restart(VersionedBrain& npc);

  // A stored brain has its own copy of its rules. If those are the promoted ones, this has it share
  // them again, as when it was spawned.
  void Reshare(VersionedBrain& loaded);

  // The mode of archetypes that have no model yet, such as those published later.
  std::optional<Mode> default_mode();

  // Stores these, and then puts them to use. One call at a time.
  absl::Status Write(Store& store, std::vector<SpawnModel> models,
                     std::optional<Mode> default_mode);

 private:
  struct Entry {
    // Following patches from the stored model, it loses nothing to one that was taken back.
    SpawnModel stored;
    SpawnModel spawn;  // The same in the latest version.
    StartingBrain rules;
  };

  std::shared_ptr<const Entry> Find(const ArchetypeVersion& version);
  void Put(SpawnModel stored) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Mutex mutex_;
  std::map<std::string, std::shared_ptr<const Entry>, std::less<>> entries_
      ABSL_GUARDED_BY(mutex_);  // By archetype.
  std::optional<Mode> default_mode_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_SPAWNER_H_
