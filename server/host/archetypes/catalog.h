#ifndef MHICS_SERVER_HOST_ARCHETYPES_CATALOG_H_
#define MHICS_SERVER_HOST_ARCHETYPES_CATALOG_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/engine/archetype.h"
#include "mhics/server/host/archetypes/chain.h"
#include "mhics/server/host/archetypes/records.h"
#include "mhics/server/host/archetypes/version.h"
#include "mhics/storage/store.h"

namespace mhics {

// What publishing an archetype would do.
struct Patch {
  bool changes() const { return previous == nullptr || previous->archetype != archetype; }

  std::shared_ptr<const Archetype> archetype;  // That of `equal`, if there is one.
  const ArchetypeVersion* previous = nullptr;  // The latest; null for a new name.
  const ArchetypeVersion* equal = nullptr;     // The last that says the same. May be `previous`.
  std::optional<Migration> migration;          // From `previous`.
  bool applied = true;                         // As in ArchetypeVersion.
  uint64_t planned_at = 0;  // The catalog's size before anything that the plan rests on was read.
};

// Whether both have a base, and their files say the same, so that only that base can differ.
bool HaveSameOwnKeys(const Archetype& a, const Archetype& b);

// A store's archetype versions. While it is open it only grows. Any thread may use it, and only
// the methods that take the store wait for the disk.
class Catalog {
 public:
  using Archetypes = std::span<const std::shared_ptr<const Archetype>>;

  // Reads the stored versions, and serves the names of `files`. It stores those that are new, and
  // leaves to Publish the changed ones, and new ones whose base could be stale. With
  // `frees_unused`, it first calls FreeUnusedVersions.
  static absl::StatusOr<std::unique_ptr<Catalog>> Open(Store& store, Archetypes files,
                                                       bool frees_unused = false);

  Patch Plan(std::shared_ptr<const Archetype> archetype) const;
  // Stores versions of different names in one commit, makes them the latest, and returns them.
  // kAborted if one of the names, its base or a child of it has been published since the plan.
  absl::StatusOr<std::vector<const ArchetypeVersion*>> Publish(Store& store,
                                                               std::span<const Patch> patches);
  // Stores and serves an archetype from another server, given its versions, oldest first. Does
  // nothing if the catalog has the name. See ImportPath for its brains.
  absl::Status Register(Store& store, Archetypes history);

  // Loads the versions that other nodes have stored.
  absl::Status Refresh(Store& store);

  // The ids run from 1 to this, less those that have been freed.
  uint64_t size() const;
  // Null if there is no such version.
  const ArchetypeVersion* Find(uint64_t id) const;

  // Oldest first.
  std::vector<const ArchetypeVersion*> All() const;

  // The last version of each name, including names that are no longer served.
  std::vector<const ArchetypeVersion*> Latest() const;
  // Null for an unknown name.
  const ArchetypeVersion* Latest(std::string_view name) const;
  // As Latest, but an unknown name is kInvalidArgument, with the nearest known one.
  absl::StatusOr<const ArchetypeVersion*> Named(std::string_view name) const;

  // The version that a brain must have, whether stored or new, if a game says that its archetype is
  // `name`, which may be empty. Null if that depends on the brain.
  const ArchetypeVersion* Expected(std::string_view name) const;

  // The version for a new brain; kInvalidArgument unless `name` picks one served archetype.
  absl::StatusOr<const ArchetypeVersion*> ForNewBrain(std::string_view name) const;

  absl::StatusOr<VersionedBrain> DecodeAsStored(const BrainRecord& record) const;
  // Decodes a brain and migrates it to the latest version of its archetype.
  absl::StatusOr<VersionedBrain> Decode(const BrainRecord& record) const;
  // Reads a stored brain, and decodes it so. Unset if there is none.
  absl::StatusOr<std::optional<VersionedBrain>> ReadBrain(Store& store, std::string_view id,
                                                          Chain* chain = nullptr) const;

 private:
  explicit Catalog(Archetypes files) : served_(files.begin(), files.end()) {}

  void Add(const ArchetypeRecord& record, bool served);

  // Numbers the records.
  absl::Status Commit(Store& store, std::vector<ArchetypeRecord> records)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(publishing_);

  Mutex publishing_;  // Held across a commit, unlike `mutex_`.
  // After a commit that failed, the disk may hold versions up to this one.
  uint64_t written_ ABSL_GUARDED_BY(publishing_) = 0;
  mutable Mutex mutex_;
  std::map<uint64_t, ArchetypeVersion> versions_ ABSL_GUARDED_BY(mutex_);
  uint64_t size_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<std::string, ArchetypeVersion*, std::less<>> latest_ ABSL_GUARDED_BY(mutex_);
  std::unordered_map<size_t, ArchetypeVersion*> by_content_
      ABSL_GUARDED_BY(mutex_);  // The last of each ContentHash.
  std::vector<std::shared_ptr<const Archetype>> served_
      ABSL_GUARDED_BY(mutex_);  // Only their names matter.
};

// `cause`, said of the stored brain `id`.
absl::Status UnreadableBrain(std::string_view id, const absl::Status& cause);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_CATALOG_H_
