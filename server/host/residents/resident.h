// One NPC or shared brain in memory. docs/architecture.md gives the order of locks.

#ifndef MHICS_SERVER_HOST_RESIDENTS_RESIDENT_H_
#define MHICS_SERVER_HOST_RESIDENTS_RESIDENT_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/server/host/archetypes/chain.h"
#include "mhics/server/host/archetypes/records.h"
#include "mhics/server/host/archetypes/version.h"
#include "mhics/server/host/residents/wake_list.h"

namespace mhics {

// Any thread may read these.
struct HostStats {
  std::atomic<uint64_t> resident_brains = 0;
  std::atomic<uint64_t> resident_bytes = 0;  // As of each brain's last load or save.
  std::atomic<uint64_t> attached_brains = 0;
  std::atomic<uint64_t> created = 0;
  std::atomic<uint64_t> loaded = 0;
  std::atomic<uint64_t> load_failures = 0;
  std::atomic<uint64_t> evicted = 0;
  std::atomic<uint64_t> expired = 0;
  // How often a brain with members has been steered, patched or replaced.
  std::atomic<uint64_t> species_disturbed = 0;
  std::atomic<uint64_t> saved = 0;
  std::atomic<uint64_t> saved_bytes = 0;
  std::atomic<uint64_t> commits = 0;
  std::atomic<uint64_t> commit_failures = 0;
  std::atomic<bool> saves_failing = false;  // Brains whose commit failed wait for another try.
  // Every change from before this moment is on disk. The maximum while no brain is in use.
  std::atomic<std::chrono::steady_clock::time_point> saved_until =
      std::chrono::steady_clock::time_point::max();
};

// One stream's claim to drive a brain. It holds for as long as Resident::claim() points to it.
struct Claim {
  // Set while its game has been told that the NPC is quiet. Guarded by the Resident's mutex.
  WakeList* wake_list = nullptr;
  uint64_t handle = 0;
  const ArchetypeVersion* version = nullptr;  // Whose positions the stream's frames use.
  uint64_t seed = 0;                          // In case the id turns out to be new.
  uint64_t client = 0;                        // This and the next are the stream's StreamOrigin.
  uint64_t sequence = 0;
  absl::Status lost;  // Why it no longer holds. Guarded by the Resident's mutex.
};

// How a request asks for a brain that another stream or node may own.
struct ClaimRequest {
  bool operator==(const ClaimRequest&) const = default;

  bool take_over = false;
  bool as_shared = false;
  uint64_t client = 0;  // This and the next are the stream's StreamOrigin.
  uint64_t sequence = 0;
};

// Whether `request` may take a brain from the stream that has it.
absl::Status CheckClaim(const Claim& other, const ClaimRequest& request);

// A cluster node's ownership of a brain.
struct Ownership {
  ClaimRequest request;       // While it is loading.
  uint64_t epoch = 0;         // Of this node's claim; 0 without one.
  uint64_t checkpointed = 0;  // Its count of changes in the working store.
  bool guest = false;         // A copy of another node's shared brain, which it teaches.
  bool forfeited = false;     // Another node claimed it, and changes were lost.
};

// What the Saver last wrote of a brain.
struct LastSave {
  Chain chain;  // Unused in a cluster, whose database takes whole brains.
  uint64_t used_at = 0;
  bool resting = false;
};

class Resident;

// Shared by the loading Residents that someone waits for. Its deleter makes the callback.
using LoadWaiter = std::shared_ptr<void>;

// What an NPC has in place of a brain if it shares one. Using it takes an NpcLock.
struct Membership {
  std::shared_ptr<Resident> shared;
  const ArchetypeVersion* version = nullptr;  // The member's.
  Member member;
  Carryover carryover;
  // The shared brain's, when the member last caught up.
  uint64_t steerings = 0;
  uint64_t replacements = 0;
};

#define MHICS_LOCKED ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_)

// An id's brain, or its membership of a shared brain, and who drives it. It has neither while it is
// loading, and while the id is new. Only the ResidentTable makes these.
class Resident {
 public:
  Resident(std::string_view id, HostStats& stats) : stats_(stats), id_(id) {}

  const std::string& id() const { return id_; }
  Mutex& mutex() const ABSL_LOCK_RETURNED(mutex_) { return mutex_; }
  // For the shared brain of an NpcLock, which the analysis cannot follow.
  void AssertHeld() const ABSL_ASSERT_EXCLUSIVE_LOCK(mutex_) {}

  // Prefetch the memory that a frame touches: this object's, then the brain's. Neither
  // waits.
  void Prefetch() const;
  void PrefetchBrain();

  // Loading.
  bool loading() const MHICS_LOCKED { return loading_; }
  void AddWaiter(const LoadWaiter& waiter) MHICS_LOCKED { waiters_.push_back(waiter); }
  // Destroy the result after unlocking, as that calls back.
  [[nodiscard]] std::vector<LoadWaiter> EndLoading() MHICS_LOCKED;
  // Unless OK, requests get this error. Once unlisted, the id gets a new Resident and a new try.
  const absl::Status& fault() const MHICS_LOCKED { return fault_; }
  void set_fault(absl::Status fault) MHICS_LOCKED { fault_ = std::move(fault); }

  // The brain, which may be null. Call MarkChanged after changing it.
  Brain* brain() MHICS_LOCKED { return brain_ ? &*brain_ : nullptr; }
  const Brain* brain() const MHICS_LOCKED { return brain_ ? &*brain_ : nullptr; }
  const ArchetypeVersion* version() const MHICS_LOCKED { return version_; }
  Carryover& carryover() MHICS_LOCKED { return carryover_; }
  VersionedBrain CopyBrain() const MHICS_LOCKED { return {version_, *brain_, carryover_}; }
  // Unset without a brain.
  std::optional<BrainSummary> Summary() const MHICS_LOCKED;
  void SetBrain(VersionedBrain brain) MHICS_LOCKED;
  // As SetBrain, and the members drop their open credit.
  void ReplaceBrain(VersionedBrain brain) MHICS_LOCKED;
  void DropBrain() MHICS_LOCKED;
  // Migrates the brain, if there is one, to the latest version of its archetype.
  void Upgrade() MHICS_LOCKED;
  // Applies an operator's change, which `resets` the rules or leaves them. Needs a brain.
  void Steer(absl::FunctionRef<void(VersionedBrain&)> change, bool resets) MHICS_LOCKED;
  // Updates HostStats::resident_bytes.
  void Measure() MHICS_LOCKED;
  // Its brain was deleted, and the game has yet to be told to stop that brain's actions.
  bool orphaned() const MHICS_LOCKED { return !brain_ && carryover_.predecessor != nullptr; }

  // Saving.
  uint64_t changes() const MHICS_LOCKED { return changes_; }
  bool unsaved() const MHICS_LOCKED { return changes_ != saved_changes_; }
  void MarkChanged() MHICS_LOCKED { last_event_ = ++changes_; }
  void UnmarkChanged() MHICS_LOCKED { last_event_ = --changes_; }
  // For a frame that left the NPC at rest; see Activity.
  void MarkRested() MHICS_LOCKED { ++changes_; }
  // Whether a stream drives it, and it has had only such frames after so many changes.
  bool RestsSince(uint64_t changes) const MHICS_LOCKED {
    return claim_ != nullptr && last_event_ <= changes;
  }
  uint64_t saved_changes() const MHICS_LOCKED { return saved_changes_; }
  // The first call allocates it. Besides the lock, changing it needs the saver paused, or a load.
  LastSave& last_save() MHICS_LOCKED;
  // When a game last had it, in UnixSeconds.
  uint64_t used_at() const MHICS_LOCKED { return in_play() ? UnixSeconds() : used_at_; }
  void MarkSaved(uint64_t changes) MHICS_LOCKED { saved_changes_ = changes; }
  // Whether the Saver has it in a slice. Returns the value before.
  bool SetWatched(bool watched) MHICS_LOCKED { return std::exchange(watched_, watched); }

  // Who drives it.
  const Claim* claim() const MHICS_LOCKED { return claim_; }
  void Grant(Claim& claim) MHICS_LOCKED;
  void Revoke(absl::Status why) MHICS_LOCKED;
  // Whether a unary call has driven it since a stream last did.
  bool called() const MHICS_LOCKED { return called_; }
  void MarkCalled() MHICS_LOCKED;
  bool in_play() const MHICS_LOCKED;

  // Shared brains. Join and Leave need the NpcLock. After Leave, the ResidentTable must review both
  // Residents.
  int members() const MHICS_LOCKED { return members_; }
  Membership* membership() const MHICS_LOCKED { return membership_.get(); }
  void Join(const std::shared_ptr<Resident>& shared, uint64_t seed) MHICS_LOCKED;
  void Leave(bool settle) MHICS_LOCKED;
  // Brings a member of this brain up to date with its patches, steering and replacements. False if
  // the brain has become one of another archetype.
  bool CatchUp(Membership& membership) const MHICS_LOCKED;

  // In a cluster. The first call of ownership() allocates it.
  Ownership& ownership() MHICS_LOCKED;
  uint64_t epoch() const MHICS_LOCKED { return ownership_ != nullptr ? ownership_->epoch : 0; }
  bool guest() const MHICS_LOCKED { return ownership_ != nullptr && ownership_->guest; }
  bool forfeited() const MHICS_LOCKED { return ownership_ != nullptr && ownership_->forfeited; }

 private:
  // Tells the games that leave its NPCs out.
  void Wake() MHICS_LOCKED;

  // The fields up to `carryover_` are all that a frame touches, unless the NPC is a member.
  mutable Mutex mutex_;
  Claim* claim_ ABSL_GUARDED_BY(mutex_) = nullptr;
  std::optional<Brain> brain_ ABSL_GUARDED_BY(mutex_);
  uint64_t changes_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t last_event_ ABSL_GUARDED_BY(mutex_) = 0;
  const ArchetypeVersion* version_ ABSL_GUARDED_BY(mutex_) = nullptr;
  std::unique_ptr<Membership> membership_ ABSL_GUARDED_BY(mutex_);
  Carryover carryover_ ABSL_GUARDED_BY(mutex_);

  uint64_t saved_changes_ ABSL_GUARDED_BY(mutex_) = 0;
  int members_ ABSL_GUARDED_BY(mutex_) = 0;
  // How often an operator has changed the brain's settings, and its rules.
  uint64_t steerings_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t replacements_ ABSL_GUARDED_BY(mutex_) = 0;
  bool loading_ ABSL_GUARDED_BY(mutex_) = true;
  bool called_ ABSL_GUARDED_BY(mutex_) = false;
  bool watched_ ABSL_GUARDED_BY(mutex_) = false;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status fault_ ABSL_GUARDED_BY(mutex_);
  std::vector<LoadWaiter> waiters_ ABSL_GUARDED_BY(mutex_);
  uint64_t used_at_ ABSL_GUARDED_BY(mutex_) = UnixSeconds();
  std::unique_ptr<LastSave> last_save_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<Ownership> ownership_ ABSL_GUARDED_BY(mutex_);
  HostStats& stats_;
  const std::string id_;
};

#undef MHICS_LOCKED

// Locks an NPC and, for a member, the brain that it shares.
class ABSL_SCOPED_LOCKABLE NpcLock {
 public:
  // `named` is the shared brain that a request names, if any. For a member, its own counts instead.
  explicit NpcLock(Resident& npc, const std::shared_ptr<Resident>& named = nullptr)
      ABSL_EXCLUSIVE_LOCK_FUNCTION(npc.mutex());
  NpcLock(const NpcLock&) = delete;
  NpcLock& operator=(const NpcLock&) = delete;
  ~NpcLock() ABSL_UNLOCK_FUNCTION() {
    if (held_) Unlock();
  }

  // Null unless the NPC is a member, or `named` was given.
  const std::shared_ptr<Resident>& shared() const { return shared_; }
  // The one that has the brain.
  Resident& owner() const { return shared_ != nullptr ? *shared_ : npc_; }
  void Unlock() ABSL_UNLOCK_FUNCTION();

 private:
  Resident& npc_;
  std::shared_ptr<Resident> shared_;
  bool held_ = true;
};

using Residents = std::vector<std::shared_ptr<Resident>>;

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_RESIDENT_H_
