#ifndef MHICS_TOOLS_ARENA_FLAGS_OPPONENTS_H_
#define MHICS_TOOLS_ARENA_FLAGS_OPPONENTS_H_

#include <cstdint>

#include "mhics/tools/arena/script.h"

namespace mhics::arena::flags {

// Knows the rules but has no plan: it roams, is slow to react, and drops everything for a fight.
Script MakeNovice(uint64_t seed, int slot, int seconds);

// Plays to win, with a role that depends on its slot in the team.
Script MakeExpert(uint64_t seed, int slot, int seconds);

}  // namespace mhics::arena::flags

#endif  // MHICS_TOOLS_ARENA_FLAGS_OPPONENTS_H_
