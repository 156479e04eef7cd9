#ifndef MHICS_TOOLS_ARENA_WORLD_H_
#define MHICS_TOOLS_ARENA_WORLD_H_

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "mhics/engine/observation.h"

namespace mhics::arena {

// A world moves in ticks of its own, whatever the frame rate. A frame between two ticks sees the
// world as the earlier one left it, and a decision takes effect at the later one.
inline constexpr int kTicksPerSecond = 4;
inline constexpr int kSecondsPerHour = 3600;

// Running totals by name, such as "captures".
using Totals = std::map<std::string, double, std::less<>>;

// A seeded, deterministic game. It names perceptions, actions and motivations by their positions in
// its task's archetype, and trusts decisions to obey that archetype. For one thread.
class World {
 public:
  virtual ~World() = default;

  // Adds to `seen`, which has been begun, all that one NPC perceives now. Each finished action is
  // reported once.
  virtual void Observe(int npc, ObservationBuilder& seen) = 0;

  virtual void Act(int npc, const Decision& decision) = 0;

  // Moves on by 1 / kTicksPerSecond game seconds.
  virtual void Tick() = 0;

  // Since the start, for the side that is being measured.
  virtual Totals totals() const = 0;

  // A world that can be replayed overrides both; docs/arena.md has the formats. DrawShot adds the
  // fields of a replay's shot, but for its time and the actors' actions.
  virtual std::vector<std::string> DrawMap() const { return {}; }
  virtual void DrawShot(nlohmann::ordered_json& /*shot*/) const {}
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_WORLD_H_
