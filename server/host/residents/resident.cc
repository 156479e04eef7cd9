#include "mhics/server/host/residents/resident.h"

#include "mhics/engine/population/crowd.h"
#include "mhics/engine/step.h"

namespace mhics {

absl::Status CheckClaim(const Claim& other, const ClaimRequest& request) {
  const bool ours = request.client != 0 && other.client == request.client;
  if (ours ? other.sequence < request.sequence : request.take_over) return absl::OkStatus();
  return absl::AlreadyExistsError(
      ours ? "a stream of this client that is no older drives this NPC"
           : "another stream drives this NPC; detach it there, or attach it with take_over");
}

void Resident::Prefetch() const {
  __builtin_prefetch(&mutex_, /*rw=*/1);
  __builtin_prefetch(&changes_, /*rw=*/1);
  __builtin_prefetch(&carryover_.predecessor);
}

void Resident::PrefetchBrain() {
  if (!mutex_.TryLock()) return;
  if (brain_) brain_->Prefetch();
  mutex_.Unlock();
}

std::vector<LoadWaiter> Resident::EndLoading() {
  loading_ = false;
  return std::exchange(waiters_, {});
}

std::optional<BrainSummary> Resident::Summary() const {
  if (!brain_) return std::nullopt;
  BrainSummary summary = Summarize(id_, version_->id, *brain_);
  summary.used_at = used_at();
  summary.resident = true;
  summary.attached = claim_ != nullptr;
  summary.members = members_;
  return summary;
}

void Resident::SetBrain(VersionedBrain brain) {
  if (!brain_) ++stats_.resident_brains;
  brain_ = std::move(brain.brain);
  version_ = brain.version;
  carryover_ = std::move(brain.carryover);
  KeepExperience(*brain_, guest());
  Upgrade();  // A patch may have been published, and passed this Resident by, since it was read.
  Measure();
}

void Resident::ReplaceBrain(VersionedBrain brain) {
  SetBrain(std::move(brain));
  ++replacements_;
  Wake();
}

void Resident::DropBrain() {
  if (brain_) --stats_.resident_brains;
  brain_.reset();
  carryover_ = {};
  last_save_.reset();
  Measure();
}

void Resident::Upgrade() {
  if (!brain_ || version_->next == nullptr) return;
  mhics::Upgrade(version_->latest(), version_, *brain_, carryover_.stranded);
  Wake();
}

void Resident::Wake() {
  if (members_ > 0) ++stats_.species_disturbed;
  if (claim_ == nullptr || claim_->wake_list == nullptr) return;
  std::exchange(claim_->wake_list, nullptr)->Add(claim_->handle);
}

LastSave& Resident::last_save() {
  if (last_save_ == nullptr) last_save_ = std::make_unique<LastSave>();
  return *last_save_;
}

void Resident::MarkCalled() {
  called_ = true;
  used_at_ = UnixSeconds();
}

void Resident::Steer(absl::FunctionRef<void(VersionedBrain&)> change, bool resets) {
  Upgrade();
  VersionedBrain steered{version_, *std::move(brain_), std::move(carryover_)};
  change(steered);
  version_ = steered.version;
  brain_ = std::move(steered.brain);
  carryover_ = std::move(steered.carryover);
  MarkChanged();
  ++(resets ? replacements_ : steerings_);
  Wake();
}

void Resident::Measure() {
  // Its entries in the table and in its stream's, and what the allocator rounds up.
  constexpr size_t kEntryBytes = 384;
  constexpr size_t kSlackDivisor = 8;
  size_t now = 0;
  if (brain_) {
    now = sizeof(Resident) + id_.size() + kEntryBytes + brain_->MemoryBytes();
    if (last_save_ != nullptr) now += sizeof(LastSave) + last_save_->chain.HeapBytes();
    now += now / kSlackDivisor;
  }
  stats_.resident_bytes += now - bytes_;  // Wraps around if it shrank.
  bytes_ = now;
}

void Resident::Grant(Claim& claim) {
  claim_ = &claim;
  called_ = false;
  ++stats_.attached_brains;
}

void Resident::Revoke(absl::Status why) {
  if (claim_ == nullptr) return;
  if (!why.ok()) Wake();
  used_at_ = UnixSeconds();
  std::exchange(claim_, nullptr)->lost = std::move(why);
  --stats_.attached_brains;
}

bool Resident::in_play() const {
  return claim_ != nullptr || members_ > 0 || membership_ != nullptr || orphaned();
}

void Resident::Join(const std::shared_ptr<Resident>& shared, uint64_t seed) {
  shared->AssertHeld();
  membership_ = std::make_unique<Membership>(
      Membership{.shared = shared,
                 .version = shared->version_,
                 .member = Member(shared->version_->archetype, seed, id_),
                 .steerings = shared->steerings_,
                 .replacements = shared->replacements_});
  ++shared->members_;
}

void Resident::Leave(bool settle) {
  const std::unique_ptr<Membership> left = std::move(membership_);
  Resident& shared = *left->shared;
  shared.AssertHeld();
  --shared.members_;
  shared.used_at_ = UnixSeconds();
  if (!settle || !shared.CatchUp(*left) || !shared.brain_) return;
  Workspace workspace;
  if (mhics::Leave(*shared.brain_, left->member, workspace)) shared.MarkChanged();
}

bool Resident::CatchUp(Membership& membership) const {
  if (membership.version != version_) {
    if (version_->Earlier(membership.version->id) == nullptr) return false;
    mhics::Upgrade(*version_, membership.version, membership.member, membership.carryover.stranded);
  }
  if (std::exchange(membership.replacements, replacements_) != replacements_) {
    membership.member.DropCredit();
    membership.member.Reconsider();
  }
  if (std::exchange(membership.steerings, steerings_) != steerings_) membership.member.Reconsider();
  return true;
}

Ownership& Resident::ownership() {
  if (ownership_ == nullptr) ownership_ = std::make_unique<Ownership>();
  return *ownership_;
}

// Neither this nor Unlock is analysed, as which second lock they hold is known only at run time.
NpcLock::NpcLock(Resident& npc,
                 const std::shared_ptr<Resident>& named) ABSL_NO_THREAD_SAFETY_ANALYSIS
    : npc_(npc) {
  npc.mutex().Lock();
  while (true) {
    shared_ = npc.membership() != nullptr ? npc.membership()->shared : named;
    if (shared_ == nullptr || shared_->mutex().TryLock()) return;
    // Two requests may each name the other's NPC, so neither lock is held while waiting.
    npc.mutex().Unlock();
    shared_->mutex().Lock();
    const bool both = npc.mutex().TryLock();
    if (both && shared_ == (npc.membership() != nullptr ? npc.membership()->shared : named)) return;
    shared_->mutex().Unlock();
    if (!both) npc.mutex().Lock();
  }
}

void NpcLock::Unlock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  if (shared_ != nullptr) shared_->mutex().Unlock();
  npc_.mutex().Unlock();
  held_ = false;
}

}  // namespace mhics
