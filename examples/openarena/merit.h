// A bot's own part in the score. Captures are rare, and a team's are mostly the work of others, so
// they alone teach slowly.

#ifndef MHICS_EXAMPLES_OPENARENA_MERIT_H_
#define MHICS_EXAMPLES_OPENARENA_MERIT_H_

#include "game.h"

namespace openarena {

// What `client` did for its team between two frames, in captures. It is negative for a setback.
double MeritBetween(const Scene& before, const Scene& after, int client);

// What the flag in a carrier's hands is worth, `advance` of the way from its stand to the enemy's.
// The carrier loses it again on capturing or dying, so it only makes credit come sooner.
double WorthOfCarrying(double advance);

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_MERIT_H_
