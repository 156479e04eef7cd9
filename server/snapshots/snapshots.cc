// Making snapshots, and pruning those that the server makes by itself.

#include "mhics/server/snapshots/snapshots.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/snapshots/pacer.h"
#include "mhics/server/snapshots/selection.h"

namespace mhics {
namespace {

using Info = v1::SnapshotInfo;

constexpr uint64_t kRoomForSaves = uint64_t{128} << 20;

// Adds the selection's next brain to the draft, or counts it as damaged. False after the last.
absl::StatusOr<bool> TakeNext(LiveSelection& live, SnapshotStore::Draft& draft,
                              const SnapshotStore::Warn& warn) {
  const auto next = live.Next();
  if (absl::IsDataLoss(next.status())) {
    Info& info = *draft.record().mutable_info();
    info.set_damaged_count(info.damaged_count() + 1);
    warn(absl::StrCat("left out of snapshot ", Quoted(info.name()), ": ", next.status().message()));
    return true;
  }
  if (!next.ok()) return next.status();
  if (!*next) return false;
  RETURN_IF_ERROR(draft.Add(**next));
  return true;
}

}  // namespace

Proceed PartOf(const Proceed& whole, double from, double to) {
  return [&whole, from, to](double share) { return !whole || whole(from + (to - from) * share); };
}

absl::StatusOr<std::unique_ptr<Snapshots>> Snapshots::Open(Store& store, Host& host,
                                                           SnapshotStore::Warn warn) {
  ASSIGN_OR_RETURN(auto snapshot_store,
                   SnapshotStore::Open(
                       store, warn, host.cluster() != nullptr ? host.cluster()->incarnation() : 0));
  return std::unique_ptr<Snapshots>(
      new Snapshots(host, std::move(snapshot_store), std::move(warn)));
}

Snapshots::Snapshots(Host& host, std::unique_ptr<SnapshotStore> snapshot_store,
                     SnapshotStore::Warn warn)
    : host_(host), snapshot_store_(std::move(snapshot_store)), warn_(std::move(warn)) {
  NoteNewest();
}

absl::Status Snapshots::Refresh() {
  absl::Status status = snapshot_store_->Refresh();
  if (shared()) NoteNewest();
  return status;
}

void Snapshots::NoteNewest() {
  int64_t newest = 0;
  for (const Info::Kind kind : {Info::KIND_MANUAL, Info::KIND_SCHEDULED, Info::KIND_AUTOMATIC}) {
    for (const Info& info : snapshot_store_->OfKind(kind))
      newest = std::max(newest, info.created_unix_ms());
  }
  stats_.last_success_unix_ms = newest;
}

absl::Status Snapshots::Capture(const v1::SnapshotFilter& filter, SnapshotStore::Draft& draft,
                                const Proceed& proceed) {
  Pacer pacer(proceed);
  LiveSelection live(host_, filter);
  RETURN_IF_ERROR(live.Gather());
  ASSIGN_OR_RETURN(const size_t total, live.Count());
  for (size_t taken = 1;; ++taken) {
    ASSIGN_OR_RETURN(const bool more, TakeNext(live, draft, warn_));
    if (!more) return taken > 1 ? absl::OkStatus() : NothingPicked(filter, "on the server");
    RETURN_IF_ERROR(pacer.Step(ShareDone(taken, total)));
  }
}

absl::Status Snapshots::Capture(std::span<const std::string> ids, SnapshotStore::Draft& draft,
                                const Proceed& proceed) {
  RETURN_IF_ERROR(BrainReader(host_).Gather(ids));
  Pacer pacer(proceed);
  size_t taken = 0;
  for (const std::string_view id : std::set<std::string_view>(ids.begin(), ids.end())) {
    v1::SnapshotFilter filter;
    filter.set_npc(std::string(id));
    LiveSelection live(host_, filter);
    ASSIGN_OR_RETURN(const bool found, TakeNext(live, draft, warn_));
    if (!found) {
      v1::SnapshotEntry absent;
      absent.set_id(filter.npc());
      RETURN_IF_ERROR(draft.Add(absent));
    }
    RETURN_IF_ERROR(pacer.Step(ShareDone(++taken, ids.size())));
  }
  return absl::OkStatus();
}

absl::StatusOr<Info> Snapshots::PublishAndCount(const absl::Status& captured,
                                                SnapshotStore::Draft& draft) {
  absl::StatusOr<Info> info = captured.ok() ? draft.Publish() : captured;
  if (info.ok()) {
    ++stats_.made;
    stats_.last_success_unix_ms = info->created_unix_ms();
  } else if (absl::IsUnavailable(info.status()) || absl::IsDataLoss(info.status())) {
    ++stats_.failed;
  }
  return info;
}

void Snapshots::PruneAutomatic() {
  snapshot_store_->Refresh().IgnoreError();  // The next time will do.
  const std::vector<Info> infos = snapshot_store_->OfKind(Info::KIND_AUTOMATIC);
  size_t later = 0;
  uint64_t later_bytes = 0;
  for (auto info = infos.rbegin(); info != infos.rend(); ++info) {
    if (later >= kAutomaticSnapshotsKept &&
        later_bytes >= kAutomaticSnapshotWeight * info->size_bytes()) {
      Drop(info->name());
    } else {
      ++later;
      later_bytes += info->size_bytes();
    }
  }
}

void Snapshots::Drop(const std::string& name) {
  const absl::Status status = snapshot_store_->Delete(name);
  if (status.ok() || absl::IsNotFound(status)) return;
  warn_(absl::StrCat("cannot delete snapshot ", Quoted(name), ": ", status.message()));
}

absl::StatusOr<Info> Snapshots::Create(const v1::CreateSnapshotRequest& request,
                                       const Proceed& proceed) {
  ASSIGN_OR_RETURN(SnapshotStore::Draft draft,
                   snapshot_store_->Begin(request.name(), Info::KIND_MANUAL));
  *draft.record().mutable_info()->mutable_filter() = request.filter();
  return PublishAndCount(Capture(request.filter(), draft, proceed), draft);
}

absl::StatusOr<Info> Snapshots::CreateScheduled(size_t keep, const Proceed& proceed) {
  const std::vector<Info> earlier = snapshot_store_->OfKind(Info::KIND_SCHEDULED);
  const uint64_t size = earlier.empty() ? host_.store().Stats().bytes : earlier.back().size_bytes();
  if (const auto room = host_.store().FreeBytes(); room && *room < 2 * size + kRoomForSaves) {
    ++stats_.failed;
    return absl::ResourceExhaustedError(
        absl::StrCat("the disk has ", *room >> 20,
                     " MiB free, which saves may need; free some space, or delete snapshots and "
                     "lower --snapshot-keep"));
  }
  SnapshotStore::Draft draft = snapshot_store_->BeginUnnamed("scheduled", Info::KIND_SCHEDULED);
  const v1::SnapshotFilter& all = *draft.record().mutable_info()->mutable_filter();
  absl::StatusOr<Info> info = PublishAndCount(Capture(all, draft, proceed), draft);
  if (!info.ok()) return info;
  snapshot_store_->Refresh().IgnoreError();  // The next time will do.
  const std::vector<Info> infos = snapshot_store_->OfKind(Info::KIND_SCHEDULED);
  for (size_t i = 0; i + keep < infos.size(); ++i) Drop(infos[i].name());
  return info;
}

absl::StatusOr<Info> Snapshots::CreateAutomatic(const std::string& reason, const UndoScope& scope,
                                                const Proceed& proceed) {
  SnapshotStore::Draft draft = snapshot_store_->BeginUnnamed("auto", Info::KIND_AUTOMATIC);
  Info& info = *draft.record().mutable_info();
  info.set_reason(reason);
  v1::StoredSnapshot& record = draft.record();
  for (const ArchetypeVersion* version : scope.archetypes) {
    const SpawnModel spawn = host_.spawner().Model(*version);
    v1::StoredSpawnModel& stored = record.has_spawn_model() ? *record.add_family_spawn_models()
                                                            : *record.mutable_spawn_model();
    stored = EncodeSpawnModel(spawn.model, spawn.promoted_from);
    info.set_size_bytes(info.size_bytes() + stored.model().state().size());
  }
  if (scope.patch) info.set_patched_version(scope.archetypes.front()->id);
  return PublishAndCount(Capture(scope.ids, draft, proceed), draft);
}

absl::StatusOr<std::string> Snapshots::WithUndo(
    const std::string& reason, const UndoScope& scope, const Proceed& proceed,
    absl::FunctionRef<absl::Status(const Proceed&)> change) {
  std::string name;
  if (!scope.ids.empty() || !scope.archetypes.empty()) {
    const absl::StatusOr<Info> undo = CreateAutomatic(reason, scope, PartOf(proceed, 0, 0.5));
    if (!undo.ok()) {
      return absl::Status(undo.status().code(),
                          absl::StrCat("nothing was changed, as the automatic snapshot failed: ",
                                       undo.status().message()));
    }
    name = undo->name();
    // Damaged brains are left out, and may have been all.
    if (undo->size_bytes() == 0) Drop(std::exchange(name, ""));
    PruneAutomatic();
  }
  const absl::Status status = change(PartOf(proceed, name.empty() ? 0 : 0.5, 1));
  if (status.ok()) return name;
  // Another change came first, so this one did nothing, and the snapshot may be of either state.
  if (absl::IsAborted(status) && !name.empty()) Drop(std::exchange(name, ""));
  if (name.empty()) return status;
  return absl::Status(status.code(), absl::StrCat(status.message(), "; snapshot ", name,
                                                  " has what there was before"));
}

}  // namespace mhics
