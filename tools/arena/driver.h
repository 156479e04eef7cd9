#ifndef MHICS_TOOLS_ARENA_DRIVER_H_
#define MHICS_TOOLS_ARENA_DRIVER_H_

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"
#include "mhics/v1/admin.pb.h"

namespace mhics::arena {

// The arena reads brains in the form in which a server reports them, wherever they live.
using BrainReport = v1::GetBrainResponse;

// Of one side: one for all its NPCs, or else one for each.
using Archetypes = std::vector<std::shared_ptr<const Archetype>>;

// Decides for one side's NPCs: brains in this process, brains on a server, or scripts. For one
// thread.
class Driver {
 public:
  explicit Driver(std::shared_ptr<const Archetype> archetype) : archetype_(std::move(archetype)) {}
  virtual ~Driver() = default;

  // The archetype whose positions observations and decisions use.
  const std::shared_ptr<const Archetype>& archetype() const { return archetype_; }
  // The same for one NPC, of a side whose NPCs may differ.
  virtual const Archetype& ArchetypeOf(size_t /*npc*/) const { return *archetype_; }

  // One observation and one decision for each NPC, always in the same order.
  virtual absl::Status Decide(std::span<const Observation> observations,
                              std::span<Decision> decisions) = 0;

  // The first NPC's brain after a frame, maybe without its rules. Empty for scripts.
  virtual absl::StatusOr<BrainReport> Sample() { return BrainReport(); }

  // After Finish: the first brain of each archetype, as `mhics brain export` writes it.
  virtual std::vector<ArchetypeSpec> Export() const { return {}; }

  // Ends the match. Returns every brain with all its rules; none for scripts.
  virtual absl::StatusOr<std::vector<BrainReport>> Finish() { return std::vector<BrainReport>(); }

 private:
  std::shared_ptr<const Archetype> archetype_;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_DRIVER_H_
