#include "mhics/server/host/brain_writer.h"

#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/succession.h"

namespace mhics {
namespace {

absl::Status CheckIds(const std::vector<std::string>& ids) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& id : ids) {
    RETURN_IF_ERROR(CheckNpcId(id));
    if (!seen.insert(id).second) {
      return absl::InvalidArgumentError(absl::StrCat("the brain ", Quoted(id), " is given twice"));
    }
  }
  return absl::OkStatus();
}

void InheritFrom(Resident& resident, bool may_replay, VersionedBrain& replacement)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex()) {
  if (resident.orphaned()) Inherit(resident.carryover().predecessor, may_replay, replacement);
  if (!resident.brain()) return;
  Inherit(AsPredecessor(*resident.version(), *resident.brain(), resident.carryover()), may_replay,
          replacement);
}

}  // namespace

EditLock::EditLock(Host& host, std::span<const std::string> ids)
    : loader_(host.loader()), lock_(loader_.id_locks().edit_mutex()), pins_(ids.size()) {
  loader_.id_locks().BeginEdit(ids);
  for (size_t i = 0; i < ids.size(); ++i) {
    Pin pin = host.table().PinIfListed(ids[i]);
    if (pin.resident() == nullptr) continue;
    MutexLock lock(pin.resident()->mutex());
    const bool loaded = !pin.resident()->loading();
    lock.Unlock();
    if (loaded) pins_[i] = std::move(pin);
  }
}

absl::Status BrainWriter::Replace(std::vector<EncodedBrain> brains,
                                  std::span<const std::string> removals,
                                  const std::function<bool(size_t)>& progress, bool restoring) {
  std::vector<std::string> ids;
  ids.reserve(brains.size() + removals.size());
  for (EncodedBrain& brain : brains) ids.push_back(std::move(brain.id));
  ids.insert(ids.end(), removals.begin(), removals.end());
  RETURN_IF_ERROR(CheckIds(ids));

  std::optional<EditLock> edit(std::in_place, host_, ids);
  std::vector<Change> changes;
  std::vector<std::optional<VersionedBrain>> replacements(ids.size());  // Kept only for residents.
  std::vector<uint64_t> prepared_at(ids.size());
  for (size_t i = 0; i < brains.size(); ++i) {
    if (progress && !progress(i)) return absl::CancelledError("the call was cancelled");
    auto replacement =
        host_.catalog().Decode({brains[i].archetype_version, std::move(brains[i].state)});
    if (!replacement.ok()) {
      return {replacement.status().code(), absl::StrCat("cannot use the brain ", Quoted(ids[i]),
                                                        ": ", replacement.status().message())};
    }
    // What an operator has set stays: on the brain that is replaced, or else for new brains.
    const auto keep_steering = [&](const Brain* replaced) {
      if (!restoring) return;
      KeepSteering(replaced != nullptr ? *replaced
                                       : host_.spawner().Model(*replacement->version).model.brain,
                   replacement->brain);
    };
    if (const std::shared_ptr<Resident>& resident = edit->resident(i)) {
      const MutexLock lock(resident->mutex());
      keep_steering(resident->brain());
      replacements[i] = *replacement;
      InheritFrom(*resident, restoring, *replacement);
      prepared_at[i] = resident->changes();
    } else {
      auto read = host_.catalog().ReadBrain(host_.store(), ids[i]);
      // Replacing a damaged brain is how it is mended.
      if (!read.ok() && !absl::IsDataLoss(read.status())) return read.status();
      const std::optional<VersionedBrain> old = std::move(read).value_or(std::nullopt);
      keep_steering(old ? &old->brain : nullptr);
      if (old)
        Inherit(AsPredecessor(*old->version, old->brain, old->carryover), restoring, *replacement);
    }
    AppendBrain(ids[i], *replacement, changes);
  }
  for (const std::string& id : removals) AppendBrainRemoval(id, changes);

  if (host_.cluster() != nullptr) {
    // The commit gives each brain a new epoch, so no older save can undo it.
    RETURN_IF_ERROR(host_.store().Commit(changes));
    for (const std::string& id : ids) host_.loader().damaged().Remove(id);
    edit.reset();
    return host_.cluster()->Reconcile(ids);
  }
  const MutexLock paused(host_.saver().commit_mutex());
  for (const std::string& id : ids) RETURN_IF_ERROR(AppendDeltaRemoval(host_.store(), id, changes));
  absl::Status status = host_.store().Commit(changes);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (status.ok()) host_.loader().damaged().Remove(ids[i]);
    const std::shared_ptr<Resident>& resident = edit->resident(i);
    if (resident == nullptr) continue;
    if (status.ok()) {
      Install(resident, std::move(replacements[i]), restoring, prepared_at[i]);
    } else {
      // The commit may have reached the disk all the same.
      const MutexLock lock(resident->mutex());
      if (resident->brain()) resident->MarkChanged();
      resident->last_save().chain.Settle(/*committed=*/false);
    }
    host_.saver().Watch(resident);
  }
  return status;
}

void BrainWriter::Install(const std::shared_ptr<Resident>& held,
                          std::optional<VersionedBrain> replacement, bool may_replay,
                          uint64_t prepared_at) {
  Resident& resident = *held;
  NpcLock lock(resident);
  resident.last_save() = {};
  if (!replacement && !resident.brain()) return;
  if (!replacement && resident.claim() == nullptr && resident.members() == 0) {
    // Unary calls never detach, so their game may still be running what the brain chose.
    std::shared_ptr<const VersionedBrain> predecessor;
    if (resident.called())
      predecessor = AsPredecessor(*resident.version(), *resident.brain(), resident.carryover());
    resident.DropBrain();
    resident.MarkSaved(resident.changes());
    if (predecessor == nullptr || predecessor->brain.running().empty()) return;
    resident.carryover().predecessor = std::move(predecessor);
    host_.idle_members().Touch(held);
    return;
  }
  const bool fresh = !replacement;
  if (!replacement) {
    const uint64_t seed =
        resident.claim() != nullptr ? resident.claim()->seed : host_.options().seed;
    replacement = host_.spawner().Spawn(*resident.version(), seed, resident.id(),
                                        /*shared=*/resident.members() > 0);
    ++host_.stats().created;
  }
  if (lock.shared() != nullptr) resident.Leave(/*settle=*/true);
  const bool kept = resident.brain() && resident.version()->archetype->name() ==
                                            replacement->version->archetype->name();
  if (!kept) {
    resident.Revoke(
        absl::AbortedError("this NPC was given a brain of another kind; attach it again"));
  }
  // Frames have gone on during the commit, so the record may be behind on what the game runs.
  InheritFrom(resident, may_replay && !fresh, *replacement);
  resident.ReplaceBrain(*std::move(replacement));
  if (fresh || resident.changes() != prepared_at) {
    resident.MarkChanged();
  } else {
    resident.MarkSaved(resident.changes());
  }
  lock.Unlock();
  if (lock.shared() != nullptr) host_.table().Review(*lock.shared());
}

}  // namespace mhics
