// The tasks, which docs/arena.md describes. Each world lists its perceptions, actions and
// motivations in the order of its archetype's file.

#ifndef MHICS_TOOLS_ARENA_TASKS_TASKS_H_
#define MHICS_TOOLS_ARENA_TASKS_TASKS_H_

#include "mhics/tools/arena/task.h"

namespace mhics::arena {

Task FlagsTask();
Task ListTask();
Task Mux6Task();
Task Mux11Task();
Task InvertedListTask();
Task NeedsTask();
Task RaidTask();
Task HarmTask();
Task DungeonTask();
Task WardTask();
Task BossTask();

inline constexpr const char* kMobs = "mobs";

// Who lives in the world of `mobs`. A newborn takes a dead wolf's slot, and its first observation
// is a reset.
struct Population {
  int members = 200;
  int saboteurs = 0;  // The last so many; fewer than all.
  bool mortal = true;
};

Task MobsTask(const Population& population = {});

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_TASKS_TASKS_H_
