// The running game: its players, its flags, and the parts of the stock bots that ours keep.
// All of the bridge runs on the game's one thread.

#ifndef MHICS_EXAMPLES_OPENARENA_GAME_H_
#define MHICS_EXAMPLES_OPENARENA_GAME_H_

#include <cstring>
#include <string>

#include "interface.h"

namespace openarena {

constexpr int kPlayers = 8;

// Ends the process. The engine would outlive an error of its own kind, and wait for another map.
[[noreturn]] void Fail(const std::string& cause);

template <typename T>
T ReadAt(const void* base, int offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof value);
  return value;
}

struct Player {
  Point origin{};
  int colour = 0;
  int health = 0;
  int armour = 0;
  int score = 0;
  int deaths = 0;
  int captures = 0;
  int last_attacker = kNobody;
  bool carrying = false;
  bool armed = false;  // Has a loaded weapon that it did not spawn with.
};

enum class FlagStatus { kHome, kTaken, kDropped };

// One moment, with more in it than any bot may know.
struct Scene {
  std::array<Player, kPlayers> players;
  std::array<FlagStatus, kBlue + 1> flags{};  // By colour.
};

using SyscallFunction = intptr_t (*)(intptr_t, ...);

// What the game's own module exports.
struct StockModule {
  void (*enter)(SyscallFunction) = nullptr;
  intptr_t (*main)(int, ...) = nullptr;
  int (*long_term_goal)(void* bot, int travel, int retreat, Goal* goal) = nullptr;
  int (*item_goal)(void* bot, int travel, Goal* goal) = nullptr;
  int (*wants_to_retreat)(void* bot) = nullptr;
  int (*wants_to_chase)(void* bot) = nullptr;
  int (*enemy_carrier_in_sight)(void* bot) = nullptr;
  int (*area_at)(const Point* point) = nullptr;
  void** bots = nullptr;  // By client number.
};

class Game {
 public:
  Game(SyscallFunction engine, const std::string& stock_module);

  // The engine reads every argument as a whole register.
  template <typename... Arguments>
  intptr_t Call(Syscall number, Arguments... arguments) const {
    return engine_(number, Widen(arguments)...);
  }

  const StockModule& stock() const { return stock_; }
  void LocatePlayers(const void* first, int stride);

  // Players who have not joined yet have colour 0.
  Scene Look() const;
  int Captures(Colour colour) const;
  // The enemy that the stock bot has noticed and aims at, or kNobody.
  int EnemyOf(int client) const;
  // From the item list out of which stock bots pick their goals. Area 0 means that there is none.
  Goal FlagGoal(Colour colour, bool dropped) const;
  Goal PlayerGoal(int client) const;
  bool InSight(int client, const Point& point) const;
  // In hundredths of a second; 0 if there is no route, as in mid-air.
  int TravelTime(const Goal& from, const Goal& to) const;

 private:
  static intptr_t Widen(int number) { return number; }
  static intptr_t Widen(const void* pointer) { return reinterpret_cast<intptr_t>(pointer); }

  std::string Config(ConfigString which) const;

  SyscallFunction engine_;
  StockModule stock_;
  const char* players_ = nullptr;
  int stride_ = 0;
};

inline Colour Other(Colour colour) { return colour == kRed ? kBlue : kRed; }

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_GAME_H_
