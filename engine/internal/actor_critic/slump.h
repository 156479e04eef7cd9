// A brain that is sure of its rules seldom tries anything else, and so would not notice that the
// game has changed. A CUSUM test on the outcomes of its stints does, and reheats it.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_SLUMP_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_SLUMP_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

// Takes in one stint's outcome in a tick, which is 0 if it had no reward. `fullness` is the share
// of its length that it lasted, so that a wipe of a whole zone is not taken for a slump.
void WatchForSlump(double outcome, double fullness, bool baseline, Slump& slump);

// Whether the learned play has gone unusually long without a reward. Either the players have gone
// home, or it has stopped paying; stints of the baseline tell which.
bool IsSilent(const Slump& slump);

// Reheats each motivation whose outcomes have fallen for good.
void ReheatAfterSlump(const Context& context, Knowledge& knowledge);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_SLUMP_H_
