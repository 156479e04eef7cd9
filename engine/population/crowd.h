// One shared brain on many cores and many machines.

#ifndef MHICS_ENGINE_POPULATION_CROWD_H_
#define MHICS_ENGINE_POPULATION_CROWD_H_

#include <cstdint>
#include <optional>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

inline constexpr int kLanes = 16;

// Below kLanes, by the member's id.
int LaneOf(const Member& member);

// If true, members of different lanes may be given frames at `time` on several threads at once, by
// Step, while nothing else uses the brain. Each lane must keep its order; the results are then as
// if all had taken turns. It holds in a crowd, once one member has had its frame at `time`.
bool DecidesInLanes(const Brain& brain, double time);

// Makes the brain a copy that keeps all that it learns from, for the original; or ends that. See
// TakeExperience in codec/brain_codec.h.
void KeepExperience(Brain& brain, bool keep);
// Unset if there is none; otherwise the ticks that its members have played for it together.
std::optional<uint64_t> KeptTicks(const Brain& brain);

// Gives a copy the original's present state, of the same archetype version. It keeps its critics,
// which know its own members best, its lanes, and the experience that has yet to be taken.
void RenewCopy(Brain original, Brain& copy);

}  // namespace mhics

#endif  // MHICS_ENGINE_POPULATION_CROWD_H_
