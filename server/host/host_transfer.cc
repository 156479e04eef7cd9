// The methods of Host that take brains out as bytes, and put them in.

#include <mutex>
#include <unordered_set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/engine/succession.h"
#include "mhics/server/host/host.h"

namespace mhics {
namespace {

constexpr size_t kPageBrains = 512;
constexpr size_t kPageBytes = size_t{4} << 20;

// Unset if the brain has gone since it was listed.
absl::StatusOr<std::optional<BrainRecord>> CaptureOne(const ResidentTable& table, Store& store,
                                                      const std::string& id) {
  if (const std::shared_ptr<Resident> resident = table.Find(id)) {
    std::unique_lock lock(resident->mutex);
    const std::optional<Brain> copy = resident->brain;
    const ArchetypeVersion* version = resident->version;
    const bool guest = resident->guest();
    lock.unlock();
    if (copy && !guest) return BrainRecord{version->id, EncodeBrain(*copy)};
  }
  auto record = ReadBrainRecord(store, id);
  if (!record.ok()) return UnreadableBrain(id, record.status());
  return record;
}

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

// Needs the resident's lock.
void InheritFrom(const Resident& resident, bool may_replay, VersionedBrain& heir) {
  if (resident.orphaned()) Inherit(resident.carryover.predecessor, may_replay, heir);
  if (!resident.brain) return;
  Inherit(LastHeard(*resident.version, *resident.brain, resident.carryover), may_replay, heir);
}

}  // namespace

Host::Edit::Edit(Host& host, std::span<const std::string> ids) : host_(host), lock_(host.editing_) {
  host_.id_locks_.BeginEdit(ids);
  pins_.reserve(ids.size());
  for (const std::string& id : ids) {
    Pin pin = host_.table_.PinIfListed(id);
    bool loaded = false;
    if (const std::shared_ptr<Resident>& resident = pin.resident()) {
      const std::lock_guard lock(resident->mutex);
      loaded = resident->state != Resident::State::kLoading;
    }
    pins_.push_back(loaded ? std::move(pin) : Pin());
  }
}

Host::Edit::~Edit() { host_.StartLoads(host_.id_locks_.EndEdit()); }

absl::Status Host::Gather(const BrainFilter& filter) {
  if (!filter.id.empty()) return Gather({&filter.id, 1});
  return cluster() != nullptr ? cluster()->Gather({}, filter.prefix) : absl::OkStatus();
}

absl::Status Host::Gather(std::span<const std::string> ids) {
  return cluster() != nullptr ? cluster()->Gather(ids, std::nullopt) : absl::OkStatus();
}

absl::StatusOr<CapturedBrains> Host::Capture(const BrainFilter& filter, std::string_view after) {
  ASSIGN_OR_RETURN(const auto summaries, List(filter, after, kPageBrains));
  if (summaries.empty() && !filter.id.empty() && after.empty()) return NoBrain(filter.id);
  CapturedBrains page;
  size_t bytes = 0;
  size_t taken = 0;
  while (taken < summaries.size() && bytes < kPageBytes) {
    const std::string& id = summaries[taken++].id;
    auto captured = CaptureOne(table_, store_, id);
    if (absl::IsDataLoss(captured.status())) {
      page.damaged.push_back(captured.status());
    } else if (!captured.ok()) {
      return captured.status();
    } else if (std::optional<BrainRecord>& record = *captured; record) {
      bytes += record->state.size();
      page.brains.push_back({id, record->archetype_version, std::move(record->state)});
    }
  }
  if (taken < summaries.size() || taken == kPageBrains) page.next = summaries[taken - 1].id;
  return page;
}

absl::Status Host::Replace(std::vector<EncodedBrain> brains, std::span<const std::string> removals,
                           std::vector<Change> also, const std::function<bool(size_t)>& progress) {
  return ReplaceBrains(std::move(brains), removals, std::move(also), progress, /*restoring=*/true);
}

absl::Status Host::ReplaceBrains(std::vector<EncodedBrain> brains,
                                 std::span<const std::string> removals, std::vector<Change> changes,
                                 const std::function<bool(size_t)>& progress, bool restoring) {
  std::vector<std::string> ids;
  ids.reserve(brains.size() + removals.size());
  for (EncodedBrain& brain : brains) ids.push_back(std::move(brain.id));
  ids.insert(ids.end(), removals.begin(), removals.end());
  RETURN_IF_ERROR(CheckIds(ids));

  std::optional<Edit> edit(std::in_place, *this, ids);
  std::vector<std::optional<VersionedBrain>> heirs(ids.size());  // Kept only for residents.
  std::vector<uint64_t> prepared_at(ids.size());
  for (size_t i = 0; i < brains.size(); ++i) {
    if (progress && !progress(i)) return absl::CancelledError("the call was cancelled");
    auto heir = catalog_->Decode({brains[i].archetype_version, std::move(brains[i].state)});
    if (!heir.ok()) {
      return {heir.status().code(),
              absl::StrCat("cannot use the brain ", Quoted(ids[i]), ": ", heir.status().message())};
    }
    // What an operator has set stays: on the brain that is replaced, or else for new brains.
    const auto keep_steering = [&](const Brain* replaced) {
      if (!restoring) return;
      KeepSteering(replaced != nullptr ? *replaced : spawner_.Model(*heir->version).model.brain,
                   heir->brain);
    };
    if (const std::shared_ptr<Resident>& resident = edit->resident(i)) {
      const std::lock_guard lock(resident->mutex);
      keep_steering(resident->brain ? &*resident->brain : nullptr);
      heirs[i] = *heir;
      InheritFrom(*resident, restoring, *heir);
      prepared_at[i] = resident->changes;
    } else {
      auto read = catalog_->ReadBrain(store_, ids[i]);
      // Replacing a damaged brain is how it is mended.
      if (!read.ok() && !absl::IsDataLoss(read.status())) return read.status();
      const std::optional<VersionedBrain> old = std::move(read).value_or(std::nullopt);
      keep_steering(old ? &old->brain : nullptr);
      if (old) Inherit(LastHeard(*old->version, old->brain, old->carryover), restoring, *heir);
    }
    AppendBrain(ids[i], *heir, changes);
  }
  for (const std::string& id : removals) AppendBrainRemoval(id, changes);

  if (cluster() != nullptr) {
    // The commit gives each brain a new epoch, so no older save can undo it.
    RETURN_IF_ERROR(store_.Commit(changes));
    for (const std::string& id : ids) damaged_.Remove(id);
    edit.reset();
    return cluster()->Reconcile(ids);
  }
  const std::unique_lock paused = saver_.Pause();
  absl::Status status = store_.Commit(changes);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (status.ok()) damaged_.Remove(ids[i]);
    const std::shared_ptr<Resident>& resident = edit->resident(i);
    if (resident == nullptr) continue;
    if (status.ok()) {
      Install(resident, std::move(heirs[i]), restoring, prepared_at[i]);
    } else {
      // The commit may have reached the disk all the same.
      const std::lock_guard lock(resident->mutex);
      if (resident->brain) ++resident->changes;
    }
    saver_.Watch(resident);
  }
  return status;
}

// Brings a resident into line with a commit that has replaced its record, or removed it.
// `prepared_at` is its count of changes when that record was made.
void Host::Install(const std::shared_ptr<Resident>& held, std::optional<VersionedBrain> heir,
                   bool may_replay, uint64_t prepared_at) {
  Resident& resident = *held;
  NpcLock lock(resident);
  if (!heir && !resident.brain) return;
  if (!heir && resident.claim == nullptr && resident.members == 0) {
    // Unary calls never detach, so their game may still be running what the brain chose.
    std::shared_ptr<const VersionedBrain> heard;
    if (resident.called) heard = LastHeard(*resident.version, *resident.brain, resident.carryover);
    resident.DropBrain(stats_);
    resident.saved_changes = resident.changes;
    if (heard == nullptr || heard->brain.running().empty()) return;
    resident.carryover.predecessor = std::move(heard);
    idle_members_.Touch(held);
    return;
  }
  const bool fresh = !heir;
  if (!heir) {
    const uint64_t seed = resident.claim != nullptr ? resident.claim->seed : options_.seed;
    heir = spawner_.Spawn(*resident.version, seed, resident.id, /*shared=*/resident.members > 0);
    ++stats_.created;
  }
  if (lock.shared() != nullptr) Leave(resident, /*settle=*/true);
  const bool kept =
      resident.brain && resident.version->archetype->name() == heir->version->archetype->name();
  if (!kept) {
    resident.Revoke(
        absl::AbortedError("this NPC was given a brain of another kind; attach it again"), stats_);
  }
  // Frames have gone on during the commit, so the record may be behind on what the game runs.
  InheritFrom(resident, may_replay && !fresh, *heir);
  resident.SetBrain(*std::move(heir), stats_);
  ++resident.replacements;
  if (fresh || resident.changes != prepared_at) {
    ++resident.changes;
  } else {
    resident.saved_changes = resident.changes;
  }
  lock.Unlock();
  if (lock.shared() != nullptr) table_.Review(*lock.shared());
}

absl::Status Host::Register(std::span<const std::shared_ptr<const Archetype>> history) {
  return catalog_->Register(store_, history);
}

}  // namespace mhics
