// The mobs' AI as a game would have it without brains: C++ with its own state, timers and choice of
// targets. The archetypes are ports of these.

#ifndef MHICS_TOOLS_ARENA_DUNGEON_SCRIPTS_H_
#define MHICS_TOOLS_ARENA_DUNGEON_SCRIPTS_H_

#include <cstdint>

#include "mhics/tools/arena/script.h"

namespace mhics::arena::dungeon {

Script MakePackScript(uint64_t seed, int slot, int seconds);
Script MakeBossScript(uint64_t seed, int slot, int seconds);

// The pack again, with a new script from a rulebase for each pull. See dynamic_scripting.h.
Script MakeDynamicScript(uint64_t seed, int slot, int seconds);

}  // namespace mhics::arena::dungeon

#endif  // MHICS_TOOLS_ARENA_DUNGEON_SCRIPTS_H_
