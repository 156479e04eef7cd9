#ifndef MHICS_TOOLS_ARENA_FLAGS_OPPONENTS_H_
#define MHICS_TOOLS_ARENA_FLAGS_OPPONENTS_H_

#include <cstdint>
#include <memory>

#include "mhics/tools/arena/script.h"

namespace mhics::arena::flags {

// Knows the rules but has no plan: it roams, is slow to react, and drops everything for a fight.
std::unique_ptr<Script> MakeNovice(uint64_t seed, int slot);

// Plays to win, with a role that depends on its slot in the team.
std::unique_ptr<Script> MakeExpert(int slot);

}  // namespace mhics::arena::flags

#endif  // MHICS_TOOLS_ARENA_FLAGS_OPPONENTS_H_
