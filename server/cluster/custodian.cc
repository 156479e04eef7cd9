#include "mhics/server/cluster/custodian.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/peers.h"

namespace mhics {
namespace {

// So that a handover does not wait behind all of a node's brains.
constexpr size_t kBrainsAtATime = 512;

uint64_t EpochOf(Resident& resident) {
  const std::lock_guard lock(resident.mutex);
  return resident.epoch();
}

// Whether this node keeps a brain that another wants. Needs the resident's lock.
absl::Status CheckYield(const Resident& resident, const v1::WantedBrain& wanted) {
  if (resident.members > 0) {
    return absl::AlreadyExistsError("this brain has members there; join it as a member instead");
  }
  if (resident.claim == nullptr) return absl::OkStatus();
  return CheckClaim(
      *resident.claim,
      {.take_over = wanted.take_over(), .client = wanted.client(), .sequence = wanted.sequence()});
}

}  // namespace

absl::StatusOr<std::optional<VersionedBrain>> Custodian::Decode(
    const std::string& id, const std::optional<std::string>& state) {
  if (!state) return std::nullopt;
  const absl::StatusOr<BrainRecord> record = ParseBrainRecord(id, *state);
  if (!record.ok()) return UnreadableBrain(id, record.status());
  absl::StatusOr<VersionedBrain> brain = host_.catalog_->Decode(*record);
  if (!brain.ok()) {
    // Its version may be newer than this node has heard of.
    RETURN_IF_ERROR(host_.catalog_->Refresh(store_));
    brain = host_.catalog_->Decode(*record);
  }
  if (!brain.ok()) return UnreadableBrain(id, brain.status());
  return *std::move(brain);
}

void Custodian::FinishLoad(Resident& resident, uint64_t epoch,
                           const std::optional<std::string>& state) {
  {
    const std::lock_guard lock(resident.mutex);
    resident.tenure->epoch = epoch;
    resident.tenure->guest = epoch == 0;
  }
  if (epoch == 0) NoteGuest(resident.id);
  host_.FinishLoad(resident, Decode(resident.id, state));
}

absl::Status Custodian::Save(std::span<const CopyMark> marks, std::span<const Change> changes) {
  std::vector<BrainCopy> copies;
  for (size_t i = 0; i < marks.size(); ++i) {
    copies.push_back({marks[i].resident->id, marks[i].epoch, marks[i].changes,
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

absl::Status Custodian::Align(std::span<const std::string_view> ids) {
  std::vector<Pin> pins;
  std::vector<std::string_view> held;
  std::vector<uint64_t> epochs;
  for (const std::string_view id : ids) {
    Pin pin = host_.table_.PinIfListed(id);
    const uint64_t epoch = pin.resident() != nullptr ? EpochOf(*pin.resident()) : 0;
    if (epoch == 0) continue;
    pins.push_back(std::move(pin));
    held.push_back(id);
    epochs.push_back(epoch);
  }
  auto rows = claims_.Look(held, Claims::States::kNone);
  if (rows.ok() && std::ranges::any_of(*rows, &BrainRow::replaced)) {
    rows = claims_.Look(held, Claims::States::kOwn);
  }
  if (!rows.ok()) return rows.status();
  for (size_t i = 0; i < pins.size(); ++i) {
    const BrainRow& row = (*rows)[i];
    if (row.epoch == epochs[i] || EpochOf(*pins[i].resident()) != epochs[i]) continue;
    if (row.replaced && row.owner.incarnation == incarnation_) {
      TakeUp(pins[i].resident(), row);
    } else {
      Forfeit(*pins[i].resident());
    }
  }
  return absl::OkStatus();
}

void Custodian::TakeUp(const std::shared_ptr<Resident>& resident, const BrainRow& row) {
  auto read = Decode(resident->id, row.state);
  if (!read.ok()) return Forfeit(*resident);  // Its next load says why.
  std::optional<VersionedBrain>& heir = *read;
  bool may_replay = true;
  if (heir) {
    // Only this node knows what the game is running by now.
    const Carryover stored = std::exchange(heir->carryover, {});
    may_replay = stored.predecessor == nullptr || stored.may_replay;
  }
  host_.Install(resident, std::move(heir), may_replay, std::numeric_limits<uint64_t>::max());
  {
    // Only now, or a checkpoint could pair the old brain with the new epoch.
    const std::lock_guard lock(resident->mutex);
    resident->tenure->epoch = row.epoch;
  }
  host_.saver_.Watch(resident);
}

void Custodian::Forfeit(Resident& resident) {
  ++stats_.fenced;
  const absl::Status why =
      absl::UnavailableError("this node lost its claim on the NPC to another; attach it again");
  NpcLock lock(resident);
  if (resident.members > 0) {
    resident.Revoke(why, host_.stats_);
    resident.tenure->epoch = 0;
    resident.tenure->guest = true;
    lock.Unlock();
    return NoteGuest(resident.id);
  }
  resident.tenure->forfeited = resident.unsaved();
  resident.saved_changes = resident.changes;
  resident.DropBrain(host_.stats_);
  Withdraw(resident, why);
  lock.Unlock();
  if (lock.shared() != nullptr) host_.table_.Review(*lock.shared());
  Unlist(resident);
}

// Stops every further change. A request that has it pinned is told to try again.
void Custodian::Withdraw(Resident& resident, const absl::Status& to_its_stream) {
  resident.Revoke(to_its_stream, host_.stats_);
  if (resident.membership != nullptr) Leave(resident, /*settle=*/true);
  resident.state = Resident::State::kFailed;
  resident.fault = absl::UnavailableError("this NPC is moving to another node; try again");
}

void Custodian::Unlist(Resident& resident) {
  host_.table_.Forget(resident);
  std::unique_lock lock(resident.mutex);
  resident.tenure->epoch = 0;
  const bool had_history = resident.history != nullptr;
  lock.unlock();
  if (had_history) host_.KeepHistory(resident.id, 0).IgnoreError();
}

absl::Status Custodian::Reconcile(std::span<const std::string> ids) {
  absl::Status status;
  for (size_t done = 0; done < ids.size() && status.ok(); done += kBrainsAtATime) {
    const auto some = ids.subspan(done, std::min(kBrainsAtATime, ids.size() - done));
    const Host::Edit edit(host_, some);  // Waits for claims that are under way.
    const std::unique_lock paused = host_.saver_.Pause();
    status = Align(std::vector<std::string_view>(some.begin(), some.end()));
  }
  for (const std::string& id : ids) host_.damaged_.Remove(id);
  return status;
}

absl::Status Custodian::ReconcileAll() {
  std::vector<std::string> ids;
  for (const auto& resident : Scan("", "", std::numeric_limits<size_t>::max()))
    ids.push_back(resident->id);
  return Reconcile(ids);
}

absl::Status Custodian::Yield(const v1::YieldCall& call, v1::NodeReply& reply) {
  std::vector<std::string> ids;
  for (const v1::WantedBrain& wanted : call.brains()) ids.push_back(wanted.id());
  const Host::Edit edit(host_, ids);
  std::vector<Holding> passing;
  std::vector<std::string_view> doubtful;
  std::vector<int> leaving;
  Residents to_save;
  for (int i = 0; i < call.brains_size(); ++i) {
    const v1::WantedBrain& wanted = call.brains(i);
    v1::Yielded& yielded = *reply.add_yielded();
    const std::shared_ptr<Resident>& resident = edit.resident(i);
    if (resident == nullptr) {
      // One that is loading is about to be claimed here, and the caller asks again.
      if (host_.table_.Find(ids[i]) == nullptr) passing.push_back({ids[i], wanted.epoch()});
      continue;
    }
    NpcLock lock(*resident);
    if (resident->guest()) {
      passing.push_back({ids[i], wanted.epoch()});
    } else if (resident->epoch() != wanted.epoch()) {
      doubtful.push_back(ids[i]);
    } else if (const absl::Status kept = CheckYield(*resident, wanted); !kept.ok()) {
      *yielded.mutable_refusal() = ToNodeError(kept);
      if (wanted.as_shared()) to_save.push_back(resident);
    } else {
      if (resident->history != nullptr) yielded.set_history_length(resident->history->length);
      Withdraw(*resident, absl::AbortedError("another stream took this NPC over"));
      leaving.push_back(i);
      to_save.push_back(resident);
    }
    lock.Unlock();
    if (lock.shared() != nullptr) host_.table_.Review(*lock.shared());
  }

  absl::Status status = host_.SaveAndWait(std::move(to_save));
  const std::unique_lock paused = host_.saver_.Pause();
  for (const int i : leaving) {
    Resident& resident = *edit.resident(i);
    std::unique_lock lock(resident.mutex);
    if (resident.epoch() == 0) continue;  // The save found it fenced.
    if (resident.unsaved() || resident.epoch() != call.brains(i).epoch()) {
      resident.state = resident.brain ? Resident::State::kReady : Resident::State::kAbsent;
      resident.fault = absl::OkStatus();
      continue;
    }
    passing.push_back({resident.id, resident.epoch()});
    resident.DropBrain(host_.stats_);
    resident.state = Resident::State::kFailed;
    lock.unlock();
    Unlist(resident);
    ++stats_.handovers;
  }
  status.Update(claims_.Transfer(passing, call.heir()));
  status.Update(Align(doubtful));
  return status;
}

absl::Status Custodian::Gather(const v1::NodeSelection& selection) {
  Residents all;
  if (selection.has_prefix())
    all = Scan(selection.prefix(), "", std::numeric_limits<size_t>::max());
  for (const std::string& id : selection.ids()) {
    if (std::shared_ptr<Resident> resident = host_.table_.Find(id))
      all.push_back(std::move(resident));
  }
  absl::Status status;
  for (auto at = all.begin(); at != all.end() && status.ok();) {
    const auto end = at + std::min<ptrdiff_t>(kBrainsAtATime, all.end() - at);
    status = host_.SaveAndWait({std::exchange(at, end), end});
  }
  return status;
}

absl::Status Custodian::Refresh() {
  const absl::StatusOr<PostgresStore::Identity> now = store_.Identify();
  if (!now.ok() || now->revision <= store_.revision()) return now.status();
  const std::lock_guard lock(host_.editing_);
  absl::Status status = host_.catalog_->Refresh(store_);
  if (status.ok()) status = host_.spawner_.Read(store_, *host_.catalog_);
  if (!status.ok()) return status;
  for (const auto& resident : Scan("", "", std::numeric_limits<size_t>::max())) {
    const std::lock_guard resident_lock(resident->mutex);
    resident->Upgrade();
  }
  store_.Learn(now->revision);
  return absl::OkStatus();
}

void Custodian::NoteGuest(const std::string& id) {
  const std::lock_guard lock(guests_mutex_);
  guests_.insert(id);
  stats_.guests = guests_.size();
}

std::vector<Pin> Custodian::Guests() {
  std::vector<Pin> pins;
  const auto is_guest = [](const std::shared_ptr<Resident>& resident) {
    if (resident == nullptr) return false;
    const std::lock_guard lock(resident->mutex);
    if (resident->guest()) resident->saved_changes = resident->changes;
    return resident->guest();
  };
  const std::lock_guard lock(guests_mutex_);
  std::erase_if(guests_, [&](const std::string& id) {
    const std::shared_ptr<Resident> resident = host_.table_.Find(id);
    if (!is_guest(resident)) return true;
    host_.table_.Review(*resident);
    host_.table_.EvictIfIdle(*resident);
    Pin pin = host_.table_.PinIfListed(id);
    if (pin.resident() != resident) return true;
    pins.push_back(std::move(pin));
    return false;
  });
  stats_.guests = guests_.size();
  return pins;
}

void Custodian::RenewGuest(const std::shared_ptr<Resident>& guest, uint64_t epoch,
                           const std::optional<std::string>& state) {
  auto read = Decode(guest->id, state);
  if (!read.ok()) return;  // Its members go on with what they have.
  {
    const std::lock_guard lock(guest->mutex);
    if (!guest->guest() || guest->state == Resident::State::kLoading) return;
    if (*read) {
      guest->SetBrain(**std::move(read), host_.stats_);
      ++guest->replacements;
    }
    if (epoch == 0) return;
    guest->tenure->epoch = epoch;
    guest->tenure->guest = false;
    if (guest->brain) ++guest->changes;
  }
  ++stats_.claims;
  host_.saver_.Watch(guest);
}

bool Custodian::Has(std::string_view id) const {
  const std::shared_ptr<Resident> resident = host_.table_.Find(id);
  return resident != nullptr && EpochOf(*resident) != 0;
}

}  // namespace mhics
