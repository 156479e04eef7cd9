// One of our four bots, as the bridge remembers it between frames.

#ifndef MHICS_EXAMPLES_OPENARENA_BOT_H_
#define MHICS_EXAMPLES_OPENARENA_BOT_H_

#include <array>
#include <string>

#include "game.h"

namespace openarena {

// In the order of kActionNames. All before kFire use the legs.
enum Action { kRaid, kGoHome, kRecover, kEscort, kGather, kDuel, kFire, kStand };
constexpr std::array kActionNames = {"raid",   "go_home", "recover", "escort",
                                     "gather", "duel",    "fire"};

// What is too urgent to wait for the next second's frame.
struct News {
  bool alive = false;
  bool carrying = false;
  bool has_enemy = false;
  bool own_flag_home = true;
  FlagStatus enemy_flag = FlagStatus::kHome;

  bool operator==(const News&) const = default;
};

struct Bot {
  int client = 0;
  std::string id;
  Action legs = kStand;
  bool firing = false;
  News told;
  double advance = 0;  // From 0 at its own stand to 1 at the enemy's, by travel time.
  double merit = 0;    // The running total of what it has done for the team.
  Goal own_flag;       // Where it saw our flag lie; area 0 if it has not.
  Goal enemy_flag;
  int own_flag_last_home = 0;  // In game milliseconds.
  bool searching = false;      // For our flag, all over the map.
  Goal teammate;               // Where the carrier whom it escorts last had ground below.
  std::array<int, kActionNames.size()> frames_by_action{};
};

// Our team's side of the map.
struct Side {
  Colour colour = kRed;
  Goal own_stand;
  Goal enemy_stand;
};

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_BOT_H_
