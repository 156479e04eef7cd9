#include "mhics/server/cluster/ownership_manager.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/population/crowd.h"
#include "mhics/server/cluster/guest_experience.h"
#include "mhics/server/cluster/peers.h"
#include "mhics/server/host/brain_writer.h"

namespace mhics {
namespace {

// So that a handover does not wait behind all of a node's brains.
constexpr size_t kBrainsAtATime = 512;

uint64_t EpochOf(Resident& resident) {
  const MutexLock lock(resident.mutex());
  return resident.epoch();
}

// Whether this node keeps a brain that another wants.
absl::Status CheckHandOver(const Resident& resident, const v1::WantedBrain& wanted)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex()) {
  if (resident.members() > 0) {
    return absl::AlreadyExistsError("this brain has members there; join it as a member instead");
  }
  if (resident.claim() == nullptr) return absl::OkStatus();
  return CheckClaim(
      *resident.claim(),
      {.take_over = wanted.take_over(), .client = wanted.client(), .sequence = wanted.sequence()});
}

// Stops every further change. A request that has it pinned is told to try again. Needs the NpcLock.
void Withdraw(Resident& resident, const absl::Status& to_its_stream)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex()) {
  resident.Revoke(to_its_stream);
  if (resident.membership() != nullptr) resident.Leave(/*settle=*/true);
  resident.set_fault(absl::UnavailableError("this NPC is moving to another node; try again"));
}

}  // namespace

absl::StatusOr<std::optional<VersionedBrain>> OwnershipManager::Decode(
    const std::string& id, const std::optional<std::string>& state) {
  if (!state) return std::nullopt;
  const absl::StatusOr<BrainRecord> record = ParseBrainRecord(id, *state);
  if (!record.ok()) return UnreadableBrain(id, record.status());
  absl::StatusOr<VersionedBrain> brain = host_.catalog().Decode(*record);
  if (!brain.ok()) {
    // Its version may be newer than this node's catalog.
    RETURN_IF_ERROR(host_.catalog().Refresh(store_));
    brain = host_.catalog().Decode(*record);
  }
  if (!brain.ok()) return UnreadableBrain(id, brain.status());
  return *std::move(brain);
}

void OwnershipManager::FinishLoad(Resident& resident, uint64_t epoch,
                                  const std::optional<std::string>& state) {
  {
    const MutexLock lock(resident.mutex());
    resident.ownership().epoch = epoch;
    resident.ownership().guest = epoch == 0;
  }
  if (epoch == 0) NoteGuest(resident.id());
  host_.loader().Finish(resident, Decode(resident.id(), state));
}

absl::Status OwnershipManager::Save(std::span<const CopyMark> marks,
                                    std::span<const Change> changes) {
  std::vector<BrainCopy> copies;
  for (size_t i = 0; i < marks.size(); ++i) {
    copies.push_back({marks[i].resident->id(), marks[i].epoch, marks[i].changes,
                      *changes[2 * i].value, *changes[2 * i + 1].value});
  }
  ASSIGN_OR_RETURN(const std::vector<bool> written, claims_.Save(copies));
  std::vector<std::string_view> refused;
  for (size_t i = 0; i < copies.size(); ++i) {
    if (!written[i]) refused.push_back(copies[i].id);
  }
  RETURN_IF_ERROR(Align(refused));
  for (size_t i = 0; i < copies.size(); ++i) {
    if (written[i] || EpochOf(*marks[i].resident) != marks[i].epoch) continue;
    return absl::UnavailableError("the database has a later save of " + Quoted(copies[i].id));
  }
  return absl::OkStatus();
}

absl::Status OwnershipManager::Align(std::span<const std::string_view> ids) {
  std::vector<Pin> pins;
  std::vector<std::string_view> held;
  std::vector<uint64_t> epochs;
  for (const std::string_view id : ids) {
    Pin pin = host_.table().PinIfListed(id);
    const uint64_t epoch = pin.resident() != nullptr ? EpochOf(*pin.resident()) : 0;
    if (epoch == 0) continue;
    pins.push_back(std::move(pin));
    held.push_back(id);
    epochs.push_back(epoch);
  }
  auto rows = claims_.Lookup(held, Claims::States::kNone);
  if (rows.ok() && std::ranges::any_of(*rows, &BrainRow::replaced)) {
    rows = claims_.Lookup(held, Claims::States::kOwn);
  }
  if (!rows.ok()) return rows.status();
  for (size_t i = 0; i < pins.size(); ++i) {
    const BrainRow& row = (*rows)[i];
    if (row.epoch == epochs[i] || EpochOf(*pins[i].resident()) != epochs[i]) continue;
    if (row.replaced && row.owner.incarnation == incarnation_) {
      InstallReplacement(pins[i].resident(), row);
    } else {
      Forfeit(*pins[i].resident());
    }
  }
  return absl::OkStatus();
}

void OwnershipManager::InstallReplacement(const std::shared_ptr<Resident>& resident,
                                          const BrainRow& row) {
  auto read = Decode(resident->id(), row.state);
  if (!read.ok()) return Forfeit(*resident);  // Its next load says why.
  std::optional<VersionedBrain>& replacement = *read;
  bool may_replay = true;
  if (replacement) {
    // Only this node knows what the game is running by now.
    const Carryover stored = std::exchange(replacement->carryover, {});
    may_replay = stored.predecessor == nullptr || stored.may_replay;
  }
  BrainWriter(host_).Install(resident, std::move(replacement), may_replay,
                             std::numeric_limits<uint64_t>::max());
  {
    // Only now, or a checkpoint could pair the old brain with the new epoch.
    const MutexLock lock(resident->mutex());
    resident->ownership().epoch = row.epoch;
  }
  host_.saver().Watch(resident);
}

void OwnershipManager::Forfeit(Resident& resident) {
  ++stats_.fenced;
  const absl::Status why =
      absl::UnavailableError("this node lost its claim on the NPC to another; attach it again");
  NpcLock lock(resident);
  if (resident.members() > 0) {
    resident.Revoke(why);
    resident.ownership().epoch = 0;
    resident.ownership().guest = true;
    if (resident.brain()) KeepExperience(*resident.brain(), true);
    lock.Unlock();
    return NoteGuest(resident.id());
  }
  resident.ownership().forfeited = resident.unsaved();
  resident.MarkSaved(resident.changes());
  resident.DropBrain();
  Withdraw(resident, why);
  lock.Unlock();
  if (lock.shared() != nullptr) host_.table().Review(*lock.shared());
  Unlist(resident);
}

void OwnershipManager::Unlist(Resident& resident) {
  host_.table().Forget(resident);
  const MutexLock lock(resident.mutex());
  resident.ownership().epoch = 0;
}

absl::Status OwnershipManager::Reconcile(std::span<const std::string> ids) {
  absl::Status status;
  for (size_t done = 0; done < ids.size() && status.ok(); done += kBrainsAtATime) {
    const auto some = ids.subspan(done, std::min(kBrainsAtATime, ids.size() - done));
    const EditLock edit(host_, some);  // Waits for claims that are under way.
    const MutexLock paused(host_.saver().commit_mutex());
    status = Align(std::vector<std::string_view>(some.begin(), some.end()));
  }
  for (const std::string& id : ids) host_.loader().damaged().Remove(id);
  return status;
}

absl::Status OwnershipManager::ReconcileAll() {
  std::vector<std::string> ids;
  for (const auto& resident : host_.table().All()) ids.push_back(resident->id());
  return Reconcile(ids);
}

absl::Status OwnershipManager::HandOver(const v1::YieldCall& call, v1::NodeReply& reply) {
  std::vector<std::string> ids;
  for (const v1::WantedBrain& wanted : call.brains()) ids.push_back(wanted.id());
  const EditLock edit(host_, ids);
  std::vector<HeldClaim> passing;
  std::vector<std::string_view> doubtful;
  std::vector<int> leaving;
  Residents to_save;
  for (int i = 0; i < call.brains_size(); ++i) {
    const v1::WantedBrain& wanted = call.brains(i);
    v1::Yielded& yielded = *reply.add_yielded();
    const std::shared_ptr<Resident>& resident = edit.resident(i);
    if (resident == nullptr) {
      // One that is loading is about to be claimed here, and the caller asks again.
      if (host_.table().Find(ids[i]) == nullptr) passing.push_back({ids[i], wanted.epoch()});
      continue;
    }
    NpcLock lock(*resident);
    if (resident->epoch() == wanted.epoch())
      yielded.set_absorbed(AbsorbExperience(wanted, *resident));
    if (resident->guest()) {
      passing.push_back({ids[i], wanted.epoch()});
    } else if (resident->epoch() != wanted.epoch()) {
      doubtful.push_back(ids[i]);
    } else if (const absl::Status kept = CheckHandOver(*resident, wanted); !kept.ok()) {
      *yielded.mutable_refusal() = ToNodeError(kept);
      if (wanted.as_shared()) to_save.push_back(resident);
    } else {
      Withdraw(*resident, absl::AbortedError("another stream took this NPC over"));
      leaving.push_back(i);
      to_save.push_back(resident);
    }
    lock.Unlock();
    if (lock.shared() != nullptr) host_.table().Review(*lock.shared());
  }

  absl::Status status = host_.saver().SaveAndWait(std::move(to_save));
  const MutexLock paused(host_.saver().commit_mutex());
  for (const int i : leaving) {
    Resident& resident = *edit.resident(i);
    MutexLock lock(resident.mutex());
    if (resident.epoch() == 0) continue;  // The save found it fenced.
    if (resident.unsaved() || resident.epoch() != call.brains(i).epoch()) {
      resident.set_fault(absl::OkStatus());
      continue;
    }
    passing.push_back({resident.id(), resident.epoch()});
    resident.DropBrain();

    lock.Unlock();
    Unlist(resident);
    ++stats_.handovers;
  }
  status.Update(claims_.Transfer(passing, call.heir()));
  status.Update(Align(doubtful));
  return status;
}

absl::Status OwnershipManager::Gather(const v1::NodeSelection& selection) {
  Residents all;
  if (selection.has_prefix())
    all = host_.table().Scan(selection.prefix(), "", std::numeric_limits<size_t>::max());
  for (const std::string& id : selection.ids()) {
    if (std::shared_ptr<Resident> resident = host_.table().Find(id))
      all.push_back(std::move(resident));
  }
  absl::Status status;
  for (auto at = all.begin(); at != all.end() && status.ok();) {
    const auto end = at + std::min<ptrdiff_t>(kBrainsAtATime, all.end() - at);
    status = host_.saver().SaveAndWait({std::exchange(at, end), end});
  }
  return status;
}

absl::Status OwnershipManager::Refresh() {
  const absl::StatusOr<PostgresStore::Identity> now = store_.Identify();
  if (!now.ok() || now->revision <= store_.revision()) return now.status();
  const MutexLock lock(host_.loader().id_locks().edit_mutex());
  RETURN_IF_ERROR(host_.catalog().Refresh(store_));
  RETURN_IF_ERROR(host_.spawner().Read(store_, host_.catalog()));
  for (const auto& resident : host_.table().All()) {
    const MutexLock resident_lock(resident->mutex());
    resident->Upgrade();
  }
  store_.AdvanceRevision(now->revision);
  return absl::OkStatus();
}

void OwnershipManager::NoteGuest(const std::string& id) {
  const MutexLock lock(guests_mutex_);
  guests_.insert(id);
  stats_.guests = guests_.size();
}

std::vector<Pin> OwnershipManager::Guests() {
  std::vector<Pin> pins;
  const auto is_guest = [](const std::shared_ptr<Resident>& resident) {
    if (resident == nullptr) return false;
    const MutexLock lock(resident->mutex());
    if (resident->guest()) resident->MarkSaved(resident->changes());
    return resident->guest();
  };
  const MutexLock lock(guests_mutex_);
  std::erase_if(guests_, [&](const std::string& id) {
    const std::shared_ptr<Resident> resident = host_.table().Find(id);
    if (!is_guest(resident)) return true;
    host_.table().Review(*resident);
    if (!HasExperienceToSend(*resident)) host_.table().EvictIfIdle(*resident);
    Pin pin = host_.table().PinIfListed(id);
    if (pin.resident() != resident) return true;
    pins.push_back(std::move(pin));
    return false;
  });
  stats_.guests = guests_.size();
  return pins;
}

void OwnershipManager::RenewGuest(const std::shared_ptr<Resident>& guest, uint64_t epoch,
                                  const std::optional<std::string>& state,
                                  const v1::WantedBrain& undelivered) {
  auto read = Decode(guest->id(), state);
  if (!read.ok()) return;  // Its members go on with what they have.
  {
    const MutexLock lock(guest->mutex());
    if (!guest->guest() || guest->loading()) return;
    guest->ownership().epoch = epoch;
    guest->ownership().guest = epoch == 0;
    if (*read) RenewCopy(**std::move(read), undelivered, *guest);
    if (epoch == 0) return;
    if (guest->brain()) {
      KeepExperience(*guest->brain(), false);
      guest->MarkChanged();
    }
  }
  ++stats_.claims;
  host_.saver().Watch(guest);
}

bool OwnershipManager::Has(std::string_view id) const {
  const std::shared_ptr<Resident> resident = host_.table().Find(id);
  return resident != nullptr && EpochOf(*resident) != 0;
}

}  // namespace mhics
