// Archetype versions, and brains that know theirs.

#ifndef MHICS_SERVER_HOST_ARCHETYPES_VERSION_H_
#define MHICS_SERVER_HOST_ARCHETYPES_VERSION_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mhics/codec/util/mutex.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/population/agreement.h"

namespace mhics {

class RolloutSlot;

// Lives as long as its catalog, and any thread may read it. The atomics change once, and nothing
// else does but what has a lock of its own.
struct ArchetypeVersion {
  const ArchetypeVersion& latest() const;
  // This version or an earlier one of its name; null if none has the id.
  const ArchetypeVersion* Earlier(uint64_t version_id) const;

  uint64_t id = 0;  // Counts up from 1 across all archetypes.
  std::shared_ptr<const Archetype> archetype;
  bool applied = false;                        // It came to a running server, not from a file.
  const ArchetypeVersion* previous = nullptr;  // Of the same name.
  std::optional<Migration> migration;          // From `previous`.
  std::atomic<const ArchetypeVersion*> next = nullptr;
  // The first later version that goes back to this one. It shares `archetype`.
  std::atomic<const ArchetypeVersion*> again = nullptr;

  // The way to the version that it was last asked to reach, in one step.
  mutable Mutex shortcut_mutex;
  mutable uint64_t shortcut_to ABSL_GUARDED_BY(shortcut_mutex) = 0;
  mutable std::shared_ptr<const Migration> shortcut ABSL_GUARDED_BY(shortcut_mutex);
  std::shared_ptr<RolloutSlot> rollout;  // The same for every version of the name.
  mutable Mutex agreement_mutex;
  mutable Agreement agreement ABSL_GUARDED_BY(agreement_mutex);  // Of its frames with `did`.
};

// Where the entries of `earlier` stand in `later`, which is the same version or a later one of its
// name. It has no `rules`.
NameMap NamesBetween(const ArchetypeVersion& earlier, const ArchetypeVersion& later);

// An action that the game is running, and that a later version removed.
struct StrandedAction {
  const ArchetypeVersion* version = nullptr;  // The last that has it.
  ActionRef ref;
};

struct VersionedBrain;

// What the game is doing that its brain does not know of. The NPC's next frame uses it up.
struct Carryover {
  bool empty() const { return stranded.empty() && predecessor == nullptr && !resting; }

  std::vector<StrandedAction> stranded;
  // The brain that last answered the game, without its rules, if this one has replaced it.
  std::shared_ptr<const VersionedBrain> predecessor;
  bool may_replay = false;  // The game may go back to this brain's moment.
  // It was stored at rest, so its game may have gone on for any time with no news.
  bool resting = false;
};

struct VersionedBrain {
  const ArchetypeVersion* version = nullptr;
  Brain brain;
  Carryover carryover;
};

// Migrates by the names of each version up to `to`, as a `was` names an entry of the version just
// before. Patches that were taken back are skipped. Adds the running actions that are lost on the
// way to `stranded`.
void Upgrade(const ArchetypeVersion& to, const ArchetypeVersion*& version, Brain& brain,
             std::vector<StrandedAction>& stranded);
void Upgrade(const ArchetypeVersion& to, const ArchetypeVersion*& version, Member& member,
             std::vector<StrandedAction>& stranded);
void Upgrade(const ArchetypeVersion& to, VersionedBrain& brain);

// The state that the game last got a reply from: this brain without its rules, or its predecessor
// if it has not answered yet.
std::shared_ptr<const VersionedBrain> AsPredecessor(const ArchetypeVersion& version,
                                                    const Brain& brain, const Carryover& carryover);

// Sets the carryover of `replacement`. `predecessor` is from AsPredecessor.
void Inherit(std::shared_ptr<const VersionedBrain> predecessor, bool may_replay,
             VersionedBrain& replacement);

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ARCHETYPES_VERSION_H_
