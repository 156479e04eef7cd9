#ifndef MHICS_SERVER_HOST_RESIDENTS_ADMITTER_H_
#define MHICS_SERVER_HOST_RESIDENTS_ADMITTER_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/catalog.h"
#include "mhics/server/host/archetypes/spawner.h"
#include "mhics/server/host/residents/resident.h"

namespace mhics {

// Checks what a game says of an NPC against its Resident, and gives a new NPC its brain or its
// membership. Any thread may call it, holding the NpcLock whose shared brain it passes.
class Admitter {
 public:
  struct Admission {
    Resident* made = nullptr;  // Was given a new brain.
    bool joined = false;
  };

  Admitter(const Catalog& catalog, Spawner& spawner, HostStats& stats)
      : catalog_(catalog), spawner_(spawner), stats_(stats) {}

  // The latest version of the brain that a loaded `npc` has, shares or would be given, if a game
  // names this shared brain and archetype, either of which may be empty.
  absl::StatusOr<const ArchetypeVersion*> VersionFor(const Resident& npc, const Resident* shared,
                                                     std::string_view shared_brain,
                                                     std::string_view archetype) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(npc.mutex());
  // Makes the brain, and the member, if they are new. `version` is from VersionFor.
  Admission Admit(Resident& npc, const std::shared_ptr<Resident>& shared,
                  const ArchetypeVersion& version, uint64_t seed)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(npc.mutex());
  void Undo(const Admission& admission, Resident& npc) ABSL_EXCLUSIVE_LOCKS_REQUIRED(npc.mutex());

 private:
  const Catalog& catalog_;
  Spawner& spawner_;
  HostStats& stats_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_ADMITTER_H_
