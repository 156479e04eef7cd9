// Restoring a snapshot.

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/host/brain_writer.h"
#include "mhics/server/host/editor.h"
#include "mhics/server/snapshots/family_plan.h"
#include "mhics/server/snapshots/pacer.h"
#include "mhics/server/snapshots/patching.h"
#include "mhics/server/snapshots/selection.h"
#include "mhics/server/snapshots/snapshots.h"

namespace mhics {
namespace {

// The shares of a restore that are done once it has read its snapshot, and made the automatic one.
constexpr double kReadShare = 0.2;
constexpr double kUndoShare = 0.6;

// What a restore is about to do. Being all or nothing, it holds all of its brains at once.
struct RestorePlan {
  std::vector<std::string> ids;
  std::vector<v1::SnapshotEntry> entries;  // Those that have a brain.
  std::vector<std::string> removals;
  std::set<uint64_t> versions;
  std::set<std::string> losses;
};

absl::StatusOr<RestorePlan> PlanRestore(StoredSelection& selection, size_t max_bytes,
                                        const Proceed& proceed) {
  Pacer pacer(proceed);
  RestorePlan plan;
  size_t bytes = 0;
  while (true) {
    ASSIGN_OR_RETURN(std::optional<v1::SnapshotEntry> entry, selection.Next());
    if (!entry) break;
    bytes += entry->ByteSizeLong();
    if (bytes > max_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("these brains take more than the limit of ", max_bytes,
                       " bytes (--max-restore-size); restore them a --prefix at a time"));
    }
    plan.ids.push_back(entry->id());
    if (entry->has_state()) {
      plan.versions.insert(entry->archetype_version());
      plan.entries.push_back(*std::move(entry));
    } else {
      plan.removals.push_back(entry->id());
    }
    RETURN_IF_ERROR(pacer.Step(selection.share_read()));
  }
  for (const uint64_t version : plan.versions) {
    ASSIGN_OR_RETURN(const auto losses, selection.lineage().Losses(version));
    plan.losses.insert(losses.begin(), losses.end());
  }
  return plan;
}

absl::Status ExecuteRestore(RestorePlan& plan, Lineage& lineage, Host& host,
                            const Proceed& proceed) {
  for (const uint64_t version : plan.versions) RETURN_IF_ERROR(lineage.Register(version, host));
  Pacer pacer(proceed);
  std::vector<EncodedBrain> brains;
  brains.reserve(plan.entries.size());
  for (v1::SnapshotEntry& entry : plan.entries) {
    ASSIGN_OR_RETURN(EncodedBrain brain, lineage.Localize(std::move(entry)));
    brains.push_back(std::move(brain));
    RETURN_IF_ERROR(pacer.Step(0));
  }
  return BrainWriter(host).Replace(std::move(brains), plan.removals, [&](size_t prepared) {
    return pacer.Step(ShareDone(prepared, plan.ids.size())).ok();
  });
}

// What an automatic snapshot holds of an archetype, or of a family.
struct ArchetypeUndo {
  std::vector<SpawnModel> spawns;
  std::vector<Patch> patches;  // The way back, where another version is the latest.
};

// Unset if the snapshot holds nothing but brains, or only some of its brains are picked.
absl::StatusOr<std::optional<ArchetypeUndo>> PlanArchetypeUndo(const v1::StoredSnapshot& record,
                                                               const v1::SnapshotFilter& filter,
                                                               const Catalog& catalog) {
  if (!record.has_spawn_model() || filter.ByteSizeLong() > 0) return std::nullopt;
  ArchetypeUndo undo;
  const auto add = [&](const v1::StoredSpawnModel& spawn, uint64_t version) {
    const v1::StoredBrain& stored = spawn.model();
    ASSIGN_OR_RETURN(VersionedBrain model,
                     catalog.DecodeAsStored({stored.archetype_version(), stored.state()}));
    undo.spawns.push_back({std::move(model), spawn.promoted_from()});
    if (record.info().patched_version() == 0 || catalog.Find(version) == nullptr)
      return absl::OkStatus();
    Patch back = catalog.Plan(catalog.Find(version)->archetype);
    // A child that only follows its base back is no more applied than it was.
    if (undo.spawns.size() > 1 && HaveSameOwnKeys(*back.archetype, *back.previous->archetype)) {
      back.applied = back.previous->applied;
    }
    if (back.changes()) undo.patches.push_back(std::move(back));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(add(record.spawn_model(), record.info().patched_version()));
  for (const v1::StoredSpawnModel& spawn : record.family_spawn_models()) {
    RETURN_IF_ERROR(add(spawn, spawn.model().archetype_version()));
  }
  return undo;
}

absl::Status UndoPromotion(const SpawnModel& spawn, Host& host, v1::RestoreOutcome& outcome) {
  if (spawn.promoted_from.empty() &&
      host.spawner().Model(*spawn.model.version).promoted_from.empty()) {
    return absl::OkStatus();
  }
  outcome.add_archetype_changes(absl::StrCat(
      "new brains of ", Quoted(spawn.model.version->archetype->name()), " start with ",
      spawn.promoted_from.empty() ? "its own rules"
                                  : "the rules promoted from " + Quoted(spawn.promoted_from)));
  return Editor(host).Promote(spawn.model, spawn.promoted_from);
}

absl::Status UndoArchetype(const ArchetypeUndo& undo, Host& host, v1::RestoreOutcome& outcome) {
  if (!undo.patches.empty()) {
    ASSIGN_OR_RETURN(const auto versions, Editor(host).Apply(undo.patches));
    for (size_t i = 0; i < versions.size(); ++i) {
      outcome.add_archetype_changes(
          absl::StrCat(Quoted(versions[i]->archetype->name()), " went back to version ",
                       undo.patches[i].equal->id, ", as version ", versions[i]->id));
    }
  }
  for (const SpawnModel& spawn : undo.spawns) RETURN_IF_ERROR(UndoPromotion(spawn, host, outcome));
  return absl::OkStatus();
}

// After an undo, a child that is newer than the snapshot has an earlier base, and a child that went
// back may have a later one. This is a patch of its own, as only an exact version undoes a loss.
absl::Status FollowBases(Host& host, Snapshots& snapshots, bool discard_learning,
                         v1::RestoreOutcome& outcome) {
  ASSIGN_OR_RETURN(
      const FamilyPlan plan,
      PlanFamilies(host.catalog(), {}, {.discard_learning = discard_learning, .mend = true}));
  for (const std::string& line : plan.left_behind) outcome.add_archetype_changes(line);
  for (const std::vector<Patch>& family : plan.families) {
    RETURN_IF_ERROR(ApplyPatches(host, snapshots, family, /*snapshot=*/true, nullptr).status());
    for (const Patch& patch : family) {
      outcome.add_archetype_changes(absl::StrCat(Quoted(patch.archetype->name()),
                                                 " follows its base ",
                                                 Quoted(patch.archetype->spec().extends)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::RestoreOutcome> Snapshots::Restore(const v1::RestoreSnapshotRequest& request,
                                                      const Proceed& proceed) {
  const MutexLock lock(restore_mutex_);
  ASSIGN_OR_RETURN(auto selection, StoredSelection::Open(*snapshot_store_, host_.catalog(),
                                                         request.name(), request.filter()));
  ASSIGN_OR_RETURN(RestorePlan plan, PlanRestore(selection, host_.limits().max_restore_size,
                                                 PartOf(proceed, 0, kReadShare)));
  ASSIGN_OR_RETURN(const std::optional<ArchetypeUndo> archetype,
                   PlanArchetypeUndo(selection.record(), request.filter(), host_.catalog()));
  if (absl::Status status = selection.CheckPicked(); !status.ok() && !archetype) return status;
  if (!plan.losses.empty() && !request.discard_learning()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server's archetypes would discard some of what the snapshot's brains learned: ",
        absl::StrJoin(plan.losses, "; "),
        ". Apply the archetype that they came with, or accept the loss with --discard-learning"));
  }

  UndoScope scope{plan.ids};
  if (archetype) {
    for (const SpawnModel& spawn : archetype->spawns)
      scope.archetypes.push_back(&spawn.model.version->latest());
    // Going back also touches the brains that were made since.
    for (const Patch& patch : archetype->patches) {
      ASSIGN_OR_RETURN(const auto ids, Editor(host_).Pick({.archetype = patch.archetype->name()}));
      scope.ids.insert(scope.ids.end(), ids.begin(), ids.end());
      scope.patch = true;
    }
  }
  ASSIGN_OR_RETURN(const v1::SnapshotInfo undo,
                   CreateAutomatic("restoring " + Quoted(request.name()), scope,
                                   PartOf(proceed, kReadShare, kUndoShare)));

  v1::RestoreOutcome outcome;
  absl::Status status = archetype ? UndoArchetype(*archetype, host_, outcome) : absl::OkStatus();
  if (status.ok() && !plan.ids.empty()) {
    status = ExecuteRestore(plan, selection.lineage(), host_, PartOf(proceed, kUndoShare, 1));
  }
  if (status.ok() && scope.patch) {
    status = FollowBases(host_, *this, request.discard_learning(), outcome);
  }
  if (!status.ok()) {
    // A commit that failed may still have happened.
    if (!absl::IsUnavailable(status) && !archetype) Drop(undo.name());
    return status;
  }
  // Only now, as the oldest could be the very snapshot that was to be restored.
  PruneAutomatic();

  outcome.set_restored_count(plan.entries.size());
  outcome.set_removed_count(plan.removals.size());
  *outcome.mutable_undo() = undo;
  outcome.mutable_losses()->Assign(plan.losses.begin(), plan.losses.end());
  return outcome;
}

}  // namespace mhics
