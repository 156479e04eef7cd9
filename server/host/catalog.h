#ifndef MHICS_SERVER_HOST_CATALOG_H_
#define MHICS_SERVER_HOST_CATALOG_H_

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
#include "mhics/engine/archetype.h"
#include "mhics/server/host/records.h"
#include "mhics/server/host/version.h"
#include "mhics/storage/store.h"

namespace mhics {

// What publishing an archetype does, or would do.
struct Publication {
  const ArchetypeVersion* previous = nullptr;  // The latest before; null for a new name.
  const ArchetypeVersion* version = nullptr;   // The latest after; `previous` if nothing changed.
  std::vector<std::string> losses;             // As Migration::losses.
};

// Every archetype version that a store has known. It only grows. Any thread may use it, and only
// the methods that take the store wait for the disk.
class Catalog {
 public:
  using Archetypes = std::span<const std::shared_ptr<const Archetype>>;

  // Reads the stored versions, and stores as a new version each of `files` that differs from the
  // last of its name. A file that Publish has overtaken is left out, with a warning. Unless
  // `discard_learning` is set, a change that would discard learning is kFailedPrecondition, lists
  // the losses, and stores nothing. In a `shared` store, another node's file overtakes too.
  static absl::StatusOr<std::unique_ptr<Catalog>> Open(
      Store& store, Archetypes files, bool discard_learning, bool shared,
      const std::function<void(const std::string&)>& warn);

  // Stores a version, and then makes it the latest. Losses are refused as in Open.
  absl::StatusOr<Publication> Publish(Store& store,
                                      const std::shared_ptr<const Archetype>& archetype,
                                      bool discard_learning);
  // As Host::Register.
  absl::Status Register(Store& store, Archetypes history);

  // Takes up the versions that other nodes have stored.
  absl::Status Refresh(Store& store);

  // Null if there is no such version.
  const ArchetypeVersion* Find(uint64_t id) const;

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

  // Decodes a brain and migrates it to the latest version of its archetype.
  absl::StatusOr<VersionedBrain> Decode(const BrainRecord& record) const;
  // Reads a stored brain, and decodes it so. Unset if there is none.
  absl::StatusOr<std::optional<VersionedBrain>> ReadBrain(Store& store, std::string_view id) const;

 private:
  Catalog() = default;

  const ArchetypeVersion& Add(const ArchetypeRecord& record, bool served);
  // Needs `publishing_`.
  absl::Status Commit(Store& store, Archetypes archetypes);

  std::mutex publishing_;  // Held across a commit, unlike `mutex_`.
  // After a commit that failed, the disk may hold versions up to this one.
  uint64_t written_ = 0;
  mutable std::mutex mutex_;
  std::deque<ArchetypeVersion> versions_;
  std::map<std::string, ArchetypeVersion*, std::less<>> latest_;
  std::vector<std::shared_ptr<const Archetype>> served_;  // Only their names matter.
};

// `cause`, said of the stored brain `id`.
absl::Status UnreadableBrain(std::string_view id, const absl::Status& cause);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_CATALOG_H_
