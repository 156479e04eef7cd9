#ifndef MHICS_SERVER_SNAPSHOTS_LINEAGE_H_
#define MHICS_SERVER_SNAPSHOTS_LINEAGE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/import_path.h"
#include "mhics/server/host/host.h"
#include "mhics/v1/snapshot.pb.h"

namespace mhics {

// What the version numbers in one snapshot's entries mean: the catalog's versions, or for an
// imported snapshot those that came with it. For one thread.
class Lineage {
 public:
  // `catalog` must outlive it.
  static absl::StatusOr<Lineage> Of(const v1::StoredSnapshot& record, const Catalog& catalog);

  // For live brains of one version of the catalog.
  Lineage(const Catalog& catalog, uint64_t version);

  // The versions that the snapshot uses, and all later ones of the same names.
  const std::map<uint64_t, std::shared_ptr<const Archetype>>& versions() const { return versions_; }
  // For a file or a store in which their numbers mean something else.
  void WriteVersions(google::protobuf::RepeatedPtrField<v1::StoredArchetype>& to) const;

  // Whether the entry is a brain of this archetype. An empty name picks every entry.
  bool Picks(const std::string& archetype, const v1::SnapshotEntry& entry) const;

  // kDataLoss unless the entry is a sound brain of its version.
  absl::Status Check(const v1::SnapshotEntry& entry) const;
  // The entry's brain in the latest version of its archetype.
  absl::StatusOr<Brain> Decode(const v1::SnapshotEntry& entry);

  // What brains of this version lose on the way to the catalog's, apart from what this server's own
  // patches were allowed to discard.
  absl::StatusOr<std::vector<std::string>> Losses(uint64_t version);
  // Gives the host this version's archetype, if it has none of that name.
  absl::Status Register(uint64_t version, Host& host) const;
  // The entry in a version of the catalog, which must have its archetype.
  absl::StatusOr<EncodedBrain> Localize(v1::SnapshotEntry entry);

 private:
  using History = std::vector<std::shared_ptr<const Archetype>>;

  explicit Lineage(const Catalog& catalog) : catalog_(&catalog) {}

  void Include(uint64_t version);
  absl::Status CheckVersion(uint64_t version) const;
  // Of the archetype that `version` belongs to, from version `first` on.
  History HistoryOf(uint64_t version, uint64_t first) const;
  bool IsUnknownArchetype(uint64_t version) const;
  absl::StatusOr<const ImportPath*> PathFrom(uint64_t version);

  const Catalog* catalog_;
  bool imported_ = false;
  std::map<uint64_t, std::shared_ptr<const Archetype>> versions_;
  std::map<uint64_t, ImportPath> paths_;
  std::map<const Archetype*, Migration> steps_;  // By the version that they lead to.
};

}  // namespace mhics

#endif  // MHICS_SERVER_SNAPSHOTS_LINEAGE_H_
