#include "goals.h"

namespace openarena {
namespace {

Goal Reachable(const Goal& goal, const Goal& otherwise, const Game& game, const Side& side) {
  return game.TravelTime(goal, side.own_stand) > 0 ? goal : otherwise;
}

Goal NextItem(const Bot& bot, const Game& game, const Side& side, int travel) {
  Goal item;
  const bool found = game.stock().item_goal(game.stock().bots[bot.client], travel, &item) != 0;
  return found ? item : side.own_stand;
}

// A flag that is out of sight is looked for where stock bots look: at the enemy's stand, and from
// item to item. Waiting at the stand alone never ends a game whose carrier is stuck elsewhere.
Goal OwnFlag(const Bot& bot, const Game& game, const Scene& scene, const Side& side, int travel) {
  if (scene.flags[side.colour] == FlagStatus::kHome) return side.own_stand;
  const int carrier = game.stock().enemy_carrier_in_sight(game.stock().bots[bot.client]);
  const bool in_sight = carrier >= 0 && carrier < kPlayers;
  if (bot.searching && !in_sight && bot.own_flag.area == 0)
    return NextItem(bot, game, side, travel);
  return Reachable(in_sight ? game.PlayerGoal(carrier) : bot.own_flag, side.enemy_stand, game,
                   side);
}

Goal OwnCarrier(Bot& bot, const Game& game, const Scene& scene, const Side& side) {
  for (int client = 0; client < kPlayers; ++client) {
    const Player& player = scene.players[client];
    if (player.colour == side.colour && player.carrying) {
      bot.teammate = Reachable(game.PlayerGoal(client), bot.teammate, game, side);
    }
  }
  return bot.teammate.area != 0 ? bot.teammate : side.own_stand;
}

}  // namespace

Goal GoalFor(Bot& bot, const Game& game, const Scene& scene, const Side& side, int travel) {
  switch (bot.legs) {
    case kRaid:
      return Reachable(bot.enemy_flag, side.enemy_stand, game, side);
    case kGoHome:
      return side.own_stand;
    case kRecover:
      return OwnFlag(bot, game, scene, side, travel);
    case kEscort:
      return OwnCarrier(bot, game, scene, side);
    case kGather:
      return NextItem(bot, game, side, travel);
    default:
      return game.PlayerGoal(bot.client);
  }
}

}  // namespace openarena
