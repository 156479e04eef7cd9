// The methods of Upload that write snapshots.

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/upload.h"
#include "mhics/server/host/brain_reader.h"
#include "mhics/server/snapshots/selection.h"
#include "mhics/storage/walk.h"

namespace mhics {
namespace {

// Oldest first, which is the order in which scheduled ones are dropped.
std::vector<v1::SnapshotInfo> AllSnapshots(const SnapshotStore& snapshot_store) {
  std::vector<v1::SnapshotInfo> all = snapshot_store.OfKind(std::nullopt);
  std::ranges::stable_sort(all, {}, &v1::SnapshotInfo::created_unix_ms);
  return all;
}

absl::Status CopySnapshot(StoredSelection& from, const Catalog& target, bool same_versions,
                          SnapshotStore& snapshot_store) {
  v1::SnapshotInfo info = from.info();
  absl::StatusOr<SnapshotStore::Draft> draft = snapshot_store.Begin(info.name(), info.kind());
  while (absl::IsAlreadyExists(draft.status())) {
    info.set_name(info.name() + "-uploaded");
    draft = snapshot_store.Begin(info.name(), info.kind());
  }
  if (!draft.ok()) return draft.status();
  // The draft counts these.
  info.clear_brain_count();
  info.clear_absent_count();
  info.clear_size_bytes();
  // Where the cluster's version numbers mean something else, it brings its own, as an import does.
  for (const auto& version : from.lineage().versions()) {
    const ArchetypeVersion* theirs = target.Find(version.first);
    if (theirs == nullptr || theirs->archetype->spec() != version.second->spec()) {
      info.set_kind(v1::SnapshotInfo::KIND_IMPORTED);
    }
  }
  if (info.kind() == v1::SnapshotInfo::KIND_IMPORTED)
    from.lineage().WriteVersions(*draft->record().mutable_archetypes());
  // An undo of a patch or a promotion goes by version numbers. With others, only its brains are
  // kept.
  if (!same_versions) info.clear_patched_version();
  if (same_versions && from.record().has_spawn_model()) {
    *draft->record().mutable_spawn_model() = from.record().spawn_model();
    *draft->record().mutable_family_spawn_models() = from.record().family_spawn_models();
  }
  *draft->record().mutable_info() = info;
  while (true) {
    ASSIGN_OR_RETURN(const auto entry, from.Next());
    if (!entry) return draft->Publish().status();
    RETURN_IF_ERROR(draft->Add(*entry));
  }
}

}  // namespace

// Nodes that came first have given these NPCs new brains.
absl::Status Upload::SnapshotReplacedBrains(Host& host, SnapshotStore& snapshot_store) {
  SnapshotStore::Draft draft =
      snapshot_store.BeginUnnamed("before-upload", v1::SnapshotInfo::KIND_MANUAL);
  const auto add_if_replaced = [&](const Row& row) {
    const auto ours = source_->Get(Table::kSummaries, row.key);
    if (!ours.ok() || !*ours || row.key < next_id_) return ours.status();
    const auto theirs = ReadBrainRecord(cluster_, row.key);
    if (absl::IsDataLoss(theirs.status())) return absl::OkStatus();  // Replacing it mends it.
    if (!theirs.ok() || !*theirs) return theirs.status();
    v1::SnapshotEntry entry;
    entry.set_id(row.key);
    entry.set_archetype_version((*theirs)->archetype_version);
    entry.set_state((*theirs)->state);
    return draft.Add(entry);
  };
  RETURN_IF_ERROR(BrainReader(host).Gather(BrainFilter()));
  RETURN_IF_ERROR(WalkTable(cluster_, Table::kSummaries, add_if_replaced, [](const Gap&) {}));
  if (draft.record().info().brain_count() == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::SnapshotInfo info, draft.Publish());
  report_(absl::StrCat("the upload replaces ", info.brain_count(),
                       " of the cluster's brains; to put them back: mhics snapshot restore ",
                       info.name()));
  return absl::OkStatus();
}

absl::Status Upload::CopySnapshots(const Catalog& target, SnapshotStore& snapshot_store) {
  ASSIGN_OR_RETURN(const auto from, SnapshotStore::Open(*source_, [](const std::string&) {}));
  const std::vector<v1::SnapshotInfo> theirs = AllSnapshots(snapshot_store);
  for (const v1::SnapshotInfo& info : AllSnapshots(*from)) {
    const auto is_its_copy = [&info](const v1::SnapshotInfo& other) {
      return other.created_unix_ms() == info.created_unix_ms() &&
             other.name().starts_with(info.name());
    };
    if (std::ranges::any_of(theirs, is_its_copy)) continue;
    ASSIGN_OR_RETURN(auto selection, StoredSelection::Open(*from, *catalog_, info.name(), {}));
    RETURN_IF_ERROR(CopySnapshot(selection, target, same_versions_, snapshot_store));
  }
  return absl::OkStatus();
}

}  // namespace mhics
