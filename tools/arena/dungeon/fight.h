// One pull: four players against some mobs, in a corridor. The mobs' home is at 0, and the players
// come from higher positions.

#ifndef MHICS_TOOLS_ARENA_DUNGEON_FIGHT_H_
#define MHICS_TOOLS_ARENA_DUNGEON_FIGHT_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "mhics/tools/arena/action_timer.h"
#include "mhics/tools/arena/dungeon/abilities.h"
#include "mhics/tools/arena/rng.h"

namespace mhics::arena::dungeon {

inline constexpr int kPlayers = 4;  // One of each role, in the order of Role.
inline constexpr int kFullMana = 100;
inline constexpr int kRunSpeed = 7;   // Yards a second.
inline constexpr int kGuardsAt = 50;  // They kill any mob that comes so far.
inline constexpr int kExitAt = 70;
inline constexpr int kLockSeconds = 4;  // No spells for so long after an interrupt.

// Times are the fight's seconds.
struct Unit {
  bool alive() const { return health > 0; }
  int percent() const { return (100 * health + full_health - 1) / full_health; }
  int DistanceTo(const Unit& other) const { return std::abs(x - other.x); }
  void MoveTowards(int goal, int speed) { x += std::clamp(goal - x, -speed, speed); }

  // Each returns by how much health changed.
  int Hurt(int damage) { return -Heal(-std::min(damage, health)); }
  int Heal(int amount) {
    amount = std::min(amount, full_health - health);
    health += amount;
    return amount;
  }

  Role role = kTank;
  int full_health = 1;
  int health = full_health;
  int x = 0;
  int mana = kFullMana;
  int locked_until = 0;
};

struct Player : Unit {
  bool present() const { return alive() && x < kExitAt; }

  Role attacking = kNobody;
  int cast_left = 0;
  int ready_at = 0;  // The tank's taunt, or the rogue's kick.
  int taunted_until = 0;
  bool kiting = false;
  bool dodging = false;
};

struct Mob : Unit {
  // What its body is doing; kAbilities for nothing.
  Ability doing() const { return body.running() ? abilities[body.running()->action] : kAbilities; }
  bool casting() const { return doing() != kAbilities && kRules[doing()].mana > 0; }

  std::vector<Ability> abilities;
  ActionTimer body;
  ActionTimer voice;  // A shout or a taunt.
  std::array<int, kPlayers> threat = {};
  int shielded_until = 0;
  int warned_at = -1;  // When its last warning ended.
  bool transformed = false;
  bool enraged = false;
  int output = 0;  // Damage and healing that it has done, and healing that it has interrupted.
};

struct Fight {
  std::array<Player, kPlayers> players;
  std::vector<Mob> mobs;  // In the order of Role.
  int second = 0;

  // The party's.
  Rng rng{0, 0, 0};
  double gear = 1;
  int first_kill = 0;   // They go on from this mob to the next.
  int patience = 0;     // They run after so many seconds.
  bool timid = false;   // They also run when two are dead.
  bool warded = false;  // Their tank takes a quarter of the damage of spells and wands.
};

// A target's id is its position among the players, and then the mobs.
inline uint64_t IdOfMob(size_t mob) { return kPlayers + mob; }

// Whether a mob has the mana for an ability, and is not locked out of it.
bool CanUse(const Fight& fight, const Mob& mob, Ability ability);
// Whether a target is there, on the right side and within range.
bool CanTarget(const Fight& fight, const Mob& mob, Ability ability, uint64_t target);
// One tick of the mob's running actions.
void TickMob(Fight& fight, Mob& mob);

// Draws a party, and places it at the pull.
void GatherParty(Fight& fight, Rng rng);
// One second of the players' script.
void PlayParty(Fight& fight);
// Breaks a player's cast. Returns the healing that it prevents.
int Interrupt(const Fight& fight, Player& player);

}  // namespace mhics::arena::dungeon

#endif  // MHICS_TOOLS_ARENA_DUNGEON_FIGHT_H_
