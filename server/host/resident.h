// What the parts of the host share about one brain in memory.
//
// Locks are taken in this order: the ResidentTable's, then one Resident's. Only an NpcLock holds
// two Residents' locks, and nobody holds any of these while waiting for the disk.

#ifndef MHICS_SERVER_HOST_RESIDENT_H_
#define MHICS_SERVER_HOST_RESIDENT_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/server/host/history.h"
#include "mhics/server/host/version.h"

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
  std::atomic<uint64_t> saved = 0;
  std::atomic<uint64_t> saved_bytes = 0;
  std::atomic<uint64_t> commits = 0;
  std::atomic<uint64_t> commit_failures = 0;
  std::atomic<bool> saves_failing = false;  // Brains whose commit failed wait for another try.
  // Every change from before this moment is on disk. The maximum while no brain is in use.
  std::atomic<std::chrono::steady_clock::time_point> saved_until =
      std::chrono::steady_clock::time_point::max();
};

// One stream's claim to drive a brain. It holds for as long as Resident::claim points to it.
struct Claim {
  const ArchetypeVersion* version = nullptr;  // Whose positions the stream's frames use.
  uint64_t seed = 0;                          // In case the id turns out to be new.
  uint64_t client = 0;                        // This and the next are the stream's StreamOrigin.
  uint64_t sequence = 0;
  absl::Status lost;  // Why it no longer holds. Guarded by the Resident's mutex.
};

// What a request wants of a brain that someone else may have.
struct Wish {
  bool operator==(const Wish&) const = default;

  bool take_over = false;
  bool as_shared = false;
  uint64_t client = 0;  // This and the next are the stream's StreamOrigin.
  uint64_t sequence = 0;
};

// Whether `wish` may take a brain from the stream that has it.
absl::Status CheckClaim(const Claim& other, const Wish& wish);

// What a node of a cluster has of a brain. Guarded by the Resident's mutex.
struct Tenure {
  Wish wish;                  // While it is loading.
  uint64_t epoch = 0;         // Of this node's claim; 0 without one.
  uint64_t checkpointed = 0;  // Its count of changes in the working store.
  bool guest = false;         // A copy of another node's shared brain, which is never saved.
  bool forfeited = false;     // Another node claimed it, and changes were lost.
};

class LoadWaiter;
struct Resident;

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

struct Resident {
  enum class State : uint8_t {
    kLoading,
    kAbsent,  // The store has no such brain, and none was made yet.
    kReady,
    kFailed,  // For good: the next request for this id gets a new Resident, and a new try.
  };

  explicit Resident(std::string_view npc) : id(npc) {}

  // These need `mutex`.
  bool unsaved() const { return changes != saved_changes; }
  uint64_t epoch() const { return tenure != nullptr ? tenure->epoch : 0; }
  bool guest() const { return tenure != nullptr && tenure->guest; }
  bool forfeited() const { return tenure != nullptr && tenure->forfeited; }
  bool in_play() const {
    return claim != nullptr || members > 0 || membership != nullptr || orphaned();
  }
  // Its brain was deleted, and the game has yet to be told to stop that brain's actions.
  bool orphaned() const { return !brain && carryover.predecessor != nullptr; }
  // Migrates the brain, if there is one, to the latest version of its archetype.
  void Upgrade();
  void SetBrain(VersionedBrain loaded, HostStats& stats);
  void DropBrain(HostStats& stats);
  void Measure(HostStats& stats);
  void Grant(Claim& granted, HostStats& stats);
  void Revoke(absl::Status why, HostStats& stats);

  // The fields up to `carryover` are all that a frame touches, unless the NPC is a member.
  std::mutex mutex;
  Claim* claim = nullptr;
  std::optional<Brain> brain;  // Set when kReady.
  uint64_t changes = 0;
  const ArchetypeVersion* version = nullptr;  // The brain's.
  std::unique_ptr<Membership> membership;     // Only when kAbsent.
  std::unique_ptr<History> history;           // Null unless an operator asked for it.
  Carryover carryover;
  uint64_t saved_changes = 0;
  int members = 0;  // Of this brain.
  // How often an operator has changed the brain's settings, and its rules.
  uint64_t steerings = 0;
  uint64_t replacements = 0;
  State state = State::kLoading;
  bool called = false;   // A unary call has driven it since a stream last did.
  bool watched = false;  // The Saver will come to it.
  size_t bytes = 0;
  absl::Status fault;  // When kFailed.
  std::vector<std::shared_ptr<LoadWaiter>> waiters;
  std::unique_ptr<Tenure> tenure;  // Null on a single node.

  // Guarded by the ResidentTable's mutex.
  int pins = 0;
  bool listed = true;
  std::optional<std::list<Resident*>::iterator> idle_position;

  bool retrying = false;  // Only the Saver's thread uses it.

  const std::string id;
};

using Residents = std::vector<std::shared_ptr<Resident>>;

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENT_H_
