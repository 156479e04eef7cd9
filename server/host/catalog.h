#ifndef MHICS_SERVER_HOST_CATALOG_H_
#define MHICS_SERVER_HOST_CATALOG_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/migration.h"
#include "mhics/storage/store.h"

namespace mhics {

// Immutable, and lives as long as its catalog.
struct ArchetypeVersion {
  uint64_t id = 0;  // Counts up from 1 across all archetypes.
  std::shared_ptr<const Archetype> archetype;
  const ArchetypeVersion* previous = nullptr;  // Of the same name.
  std::optional<Migration> migration;          // From `previous`.
};

struct VersionedBrain {
  const ArchetypeVersion* version = nullptr;
  Brain brain;
};

// Every archetype version that a store has known. Immutable once open; any thread may use it.
class Catalog {
 public:
  // Reads the stored versions, and stores as a new version each of `served` that differs from the
  // last of its name. Unless `discard_learning` is set, a change that would discard learning is
  // kFailedPrecondition, lists the losses, and stores nothing.
  static absl::StatusOr<std::unique_ptr<Catalog>> Open(
      Store& store, std::span<const std::shared_ptr<const Archetype>> served,
      bool discard_learning);

  // Null if there is no such version.
  const ArchetypeVersion* Find(uint64_t id) const;

  // The last version of each name, including names that are no longer served.
  std::vector<const ArchetypeVersion*> Latest() const;
  // Null for an unknown name.
  const ArchetypeVersion* Latest(std::string_view name) const;

  // The version that a brain must have, whether stored or new, if a game says that its archetype is
  // `name`, which may be empty. Null if that depends on the brain.
  const ArchetypeVersion* Expected(std::string_view name) const;

  // The version for a new brain; kInvalidArgument unless `name` picks one served archetype.
  absl::StatusOr<const ArchetypeVersion*> ForNewBrain(std::string_view name) const;

  // Reads a stored brain and migrates it, through every version between, to the latest of its
  // archetype. Unset if there is none. Waits for the disk.
  absl::StatusOr<std::optional<VersionedBrain>> ReadBrain(Store& store, std::string_view id) const;

 private:
  Catalog() = default;

  const ArchetypeVersion& Add(std::shared_ptr<const Archetype> archetype);
  absl::StatusOr<VersionedBrain> Decode(uint64_t version_id, std::string_view state) const;

  std::deque<ArchetypeVersion> versions_;
  std::map<std::string, const ArchetypeVersion*, std::less<>> latest_;
  std::vector<std::shared_ptr<const Archetype>> served_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_CATALOG_H_
