// Making and restoring snapshots.

#include "mhics/server/snapshots/snapshots.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/text.h"
#include "mhics/server/snapshots/pacer.h"
#include "mhics/server/snapshots/selection.h"

namespace mhics {
namespace {

using Info = v1::SnapshotInfo;

// The shares of a restore that are done once it has read its snapshot, and made the automatic one.
constexpr double kReadShare = 0.2;
constexpr double kUndoShare = 0.6;

double Share(size_t done, size_t total) {
  return static_cast<double>(done) / static_cast<double>(std::max<size_t>(total, 1));
}

// Adds the selection's next brain to the draft, or counts it as damaged. False after the last.
absl::StatusOr<bool> TakeNext(LiveSelection& live, Shelf::Draft& draft, const Shelf::Warn& warn) {
  const auto next = live.Next();
  if (absl::IsDataLoss(next.status())) {
    Info& info = *draft.record().mutable_info();
    info.set_damaged_count(info.damaged_count() + 1);
    warn(absl::StrCat("left out of snapshot ", Quoted(info.name()), ": ", next.status().message()));
    return true;
  }
  if (!next.ok()) return next.status();
  const std::optional<v1::SnapshotEntry>& entry = *next;
  if (!entry) return false;
  if (absl::Status status = draft.Add(*entry); !status.ok()) return status;
  return true;
}

// What a restore is about to do. Being all or nothing, it holds all of its brains at once.
struct RestorePlan {
  std::vector<std::string> ids;
  std::vector<v1::SnapshotEntry> entries;  // Those that have a brain.
  std::vector<std::string> removals;
  std::set<uint64_t> versions;
  std::set<std::string> losses;
};

absl::StatusOr<RestorePlan> PlanRestore(StoredSelection& selection, size_t max_bytes,
                                        Pacer& pacer) {
  RestorePlan plan;
  size_t bytes = 0;
  while (true) {
    auto next = selection.Next();
    if (!next.ok()) return next.status();
    std::optional<v1::SnapshotEntry>& entry = *next;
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
    if (absl::Status status = pacer.Step(kReadShare * selection.share_read()); !status.ok()) {
      return status;
    }
  }
  if (absl::Status status = selection.CheckPicked(); !status.ok()) return status;
  for (const uint64_t version : plan.versions) {
    const auto losses = selection.lineage().Losses(version);
    if (!losses.ok()) return losses.status();
    plan.losses.insert(losses->begin(), losses->end());
  }
  return plan;
}

absl::Status CarryOut(RestorePlan& plan, Lineage& lineage, Host& host, const Proceed& proceed) {
  for (const uint64_t version : plan.versions) {
    if (absl::Status status = lineage.Register(version, host); !status.ok()) return status;
  }
  Pacer pacer(proceed);
  std::vector<EncodedBrain> brains;
  brains.reserve(plan.entries.size());
  for (v1::SnapshotEntry& entry : plan.entries) {
    absl::StatusOr<EncodedBrain> brain = lineage.Localize(std::move(entry));
    if (!brain.ok()) return brain.status();
    brains.push_back(*std::move(brain));
    if (absl::Status status = pacer.Step(kUndoShare); !status.ok()) return status;
  }
  return host.Replace(std::move(brains), plan.removals, {}, [&](size_t prepared) {
    return pacer.Step(kUndoShare + (1 - kUndoShare) * Share(prepared, plan.ids.size())).ok();
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Snapshots>> Snapshots::Open(Store& store, Host& host,
                                                           Shelf::Warn warn) {
  auto shelf =
      Shelf::Open(store, warn, host.cluster() != nullptr ? host.cluster()->incarnation() : 0);
  if (!shelf.ok()) return shelf.status();
  return std::unique_ptr<Snapshots>(new Snapshots(host, *std::move(shelf), std::move(warn)));
}

Snapshots::Snapshots(Host& host, std::unique_ptr<Shelf> shelf, Shelf::Warn warn)
    : host_(host), shelf_(std::move(shelf)), warn_(std::move(warn)) {
  NoteNewest();
}

absl::Status Snapshots::Refresh() {
  absl::Status status = shelf_->Refresh();
  if (shared()) NoteNewest();
  return status;
}

void Snapshots::NoteNewest() {
  int64_t newest = 0;
  for (const Info::Kind kind : {Info::KIND_MANUAL, Info::KIND_SCHEDULED, Info::KIND_AUTOMATIC}) {
    for (const Info& info : shelf_->OfKind(kind)) newest = std::max(newest, info.created_unix_ms());
  }
  stats_.last_success_unix_ms = newest;
}

absl::Status Snapshots::Capture(const v1::SnapshotFilter& filter, Shelf::Draft& draft,
                                const Proceed& proceed) {
  Pacer pacer(proceed);
  LiveSelection live(host_, filter);
  if (absl::Status status = live.Gather(); !status.ok()) return status;
  const absl::StatusOr<size_t> total = live.Count();
  if (!total.ok()) return total.status();
  for (size_t taken = 1;; ++taken) {
    const absl::StatusOr<bool> more = TakeNext(live, draft, warn_);
    if (!more.ok()) return more.status();
    if (!*more) return taken > 1 ? absl::OkStatus() : NothingPicked(filter, "on the server");
    if (absl::Status status = pacer.Step(Share(taken, *total)); !status.ok()) return status;
  }
}

absl::Status Snapshots::Capture(std::span<const std::string> ids, Shelf::Draft& draft,
                                const Proceed& proceed) {
  if (absl::Status status = host_.Gather(ids); !status.ok()) return status;
  Pacer pacer(proceed);
  size_t taken = 0;
  for (const std::string_view id : std::set<std::string_view>(ids.begin(), ids.end())) {
    v1::SnapshotFilter filter;
    filter.set_npc(std::string(id));
    LiveSelection live(host_, filter);
    const absl::StatusOr<bool> found = TakeNext(live, draft, warn_);
    absl::Status status = found.status();
    if (status.ok() && !*found) {
      v1::SnapshotEntry absent;
      absent.set_id(filter.npc());
      status = draft.Add(absent);
    }
    if (status.ok()) status = pacer.Step(Share(++taken, ids.size()));
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<Info> Snapshots::Conclude(const absl::Status& captured, Shelf::Draft& draft) {
  absl::StatusOr<Info> info = captured.ok() ? draft.Publish() : captured;
  if (info.ok()) {
    ++stats_.made;
    stats_.last_success_unix_ms = info->created_unix_ms();
  } else if (absl::IsUnavailable(info.status()) || absl::IsDataLoss(info.status())) {
    ++stats_.failed;
  }
  return info;
}

void Snapshots::KeepNewest(Info::Kind kind, size_t keep) {
  shelf_->Refresh().IgnoreError();  // The next time will do.
  const std::vector<Info> infos = shelf_->OfKind(kind);
  for (size_t i = 0; i + keep < infos.size(); ++i) Drop(infos[i].name());
}

void Snapshots::Drop(const std::string& name) {
  const absl::Status status = shelf_->Delete(name);
  if (status.ok() || absl::IsNotFound(status)) return;
  warn_(absl::StrCat("cannot delete snapshot ", Quoted(name), ": ", status.message()));
}

absl::StatusOr<Info> Snapshots::Create(const v1::CreateSnapshotRequest& request,
                                       const Proceed& proceed) {
  absl::StatusOr<Shelf::Draft> draft = shelf_->Begin(request.name(), Info::KIND_MANUAL);
  if (!draft.ok()) return draft.status();
  *draft->record().mutable_info()->mutable_filter() = request.filter();
  return Conclude(Capture(request.filter(), *draft, proceed), *draft);
}

absl::StatusOr<Info> Snapshots::CreateScheduled(size_t keep, const Proceed& proceed) {
  Shelf::Draft draft = shelf_->BeginUnnamed("scheduled", Info::KIND_SCHEDULED);
  const v1::SnapshotFilter& all = *draft.record().mutable_info()->mutable_filter();
  absl::StatusOr<Info> info = Conclude(Capture(all, draft, proceed), draft);
  if (info.ok()) KeepNewest(Info::KIND_SCHEDULED, keep);
  return info;
}

template <typename Brains>
absl::StatusOr<Info> Snapshots::Safeguard(const std::string& reason, const Brains& brains,
                                          const Proceed& proceed) {
  Shelf::Draft draft = shelf_->BeginUnnamed("auto", Info::KIND_AUTOMATIC);
  draft.record().mutable_info()->set_reason(reason);
  return Conclude(Capture(brains, draft, proceed), draft);
}

absl::StatusOr<Info> Snapshots::CreateAutomatic(const std::string& reason,
                                                const v1::SnapshotFilter& filter,
                                                const Proceed& proceed) {
  absl::StatusOr<Info> info = Safeguard(reason, filter, proceed);
  KeepNewest(Info::KIND_AUTOMATIC, kAutomaticSnapshotsKept);
  return info;
}

absl::StatusOr<Info> Snapshots::CreateAutomatic(const std::string& reason,
                                                std::span<const std::string> ids,
                                                const Proceed& proceed) {
  absl::StatusOr<Info> info = Safeguard(reason, ids, proceed);
  KeepNewest(Info::KIND_AUTOMATIC, kAutomaticSnapshotsKept);
  return info;
}

absl::StatusOr<v1::RestoreOutcome> Snapshots::Restore(const v1::RestoreSnapshotRequest& request,
                                                      const Proceed& proceed) {
  const std::lock_guard lock(restore_mutex_);
  auto selection =
      StoredSelection::Open(*shelf_, host_.catalog(), request.name(), request.filter());
  if (!selection.ok()) return selection.status();
  Pacer pacer(proceed);
  absl::StatusOr<RestorePlan> plan =
      PlanRestore(*selection, host_.limits().max_restore_size, pacer);
  if (!plan.ok()) return plan.status();
  if (!plan->losses.empty() && !request.discard_learning()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "this server's archetypes would discard some of what the snapshot's brains learned: ",
        absl::StrJoin(plan->losses, "; "),
        ". Apply the archetype that they came with, or accept the loss with --discard-learning"));
  }

  const absl::StatusOr<Info> undo =
      Safeguard("restoring " + Quoted(request.name()), plan->ids, [&](double share) {
        return !proceed || proceed(kReadShare + (kUndoShare - kReadShare) * share);
      });
  if (!undo.ok()) return undo.status();
  if (absl::Status status = CarryOut(*plan, selection->lineage(), host_, proceed); !status.ok()) {
    // A commit that failed may still have happened.
    if (!absl::IsUnavailable(status)) Drop(undo->name());
    return status;
  }
  // Only now, as the oldest could be the very snapshot that was to be restored.
  KeepNewest(Info::KIND_AUTOMATIC, kAutomaticSnapshotsKept);

  v1::RestoreOutcome outcome;
  outcome.set_restored_count(plan->entries.size());
  outcome.set_removed_count(plan->removals.size());
  *outcome.mutable_undo() = *undo;
  outcome.mutable_losses()->Assign(plan->losses.begin(), plan->losses.end());
  return outcome;
}

}  // namespace mhics
