// Turns a bot's action into a place. The stock bot finds the route, and picks up what lies near it.

#ifndef MHICS_EXAMPLES_OPENARENA_GOALS_H_
#define MHICS_EXAMPLES_OPENARENA_GOALS_H_

#include "bot.h"
#include "game.h"

namespace openarena {

// `travel` is the kinds of movement that the stock bot allows itself at the moment.
Goal GoalFor(Bot& bot, const Game& game, const Scene& scene, const Side& side, int travel);

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_GOALS_H_
