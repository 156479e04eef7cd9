// What the mobs of `dungeon` and `boss` perceive and can do.

#ifndef MHICS_TOOLS_ARENA_DUNGEON_ABILITIES_H_
#define MHICS_TOOLS_ARENA_DUNGEON_ABILITIES_H_

#include <array>
#include <vector>

namespace mhics::arena::dungeon {

// Health is a percentage, and distances are in yards.
enum Perception { kHealth, kMana, kFromHome };
enum TargetPerception { kEnemy, kRole, kTargetHealth, kDistance, kThreat, kCasting, kAttacking };

// Of a mob or a player.
enum Role { kTank, kHealer, kCaster, kRogue, kNobody };

enum Ability {
  kChase,
  kGoHome,
  kStrike,
  kShout,
  kTaunt,
  kShieldWall,
  kHeal,
  kFlashHeal,
  kSmite,
  kWand,
  kBolt,
  kCounterspell,
  kVolley,
  kWarn,
  kSlam,
  kRoar,
  kFireball,
  kTransform,
  kDevour,
  kEnrage,
  kAbilities
};

inline constexpr int kMeleeRange = 5;
inline constexpr int kSlamRadius = 8;
inline constexpr int kSpellRange = 30;
inline constexpr int kAnyRange = 100;

struct AbilityRules {
  int seconds = 1;
  int range = 0;  // 0 if it takes no target.
  int power = 0;  // Damage or healing.
  int mana = 0;   // What costs mana is a spell, which a kick breaks.
};

// Cooldowns and resources are in the archetypes.
inline constexpr std::array<AbilityRules, kAbilities> kRules = {{
    {.range = kAnyRange},  // kChase: a step a second, until it arrives.
    {},                    // kGoHome: likewise.
    {.seconds = 2, .range = kMeleeRange, .power = 30},              // kStrike
    {.range = kSpellRange},                                         // kShout
    {.range = kSpellRange},                                         // kTaunt
    {},                                                             // kShieldWall
    {.seconds = 3, .range = kAnyRange, .power = 90, .mana = 20},    // kHeal
    {.range = kAnyRange, .power = 45, .mana = 18},                  // kFlashHeal
    {.seconds = 2, .range = kSpellRange, .power = 16, .mana = 10},  // kSmite
    {.range = kSpellRange, .power = 4},                             // kWand
    {.seconds = 2, .range = kSpellRange, .power = 40, .mana = 15},  // kBolt
    {.range = kSpellRange, .mana = 5},                              // kCounterspell
    {.seconds = 3, .power = 25, .mana = 20},                        // kVolley
    {.seconds = 2},                                                 // kWarn
    {.power = 70},                                                  // kSlam
    {.seconds = 2},                                                 // kRoar
    {.seconds = 2, .range = kAnyRange, .power = 40},                // kFireball
    {.seconds = 3},                                                 // kTransform
    {.seconds = 2, .range = kAnyRange, .power = 45},                // kDevour
    {},                                                             // kEnrage
}};

// One kind of mob. Its abilities are in the order of its archetype's actions.
struct MobKind {
  Role role;
  int health;
  std::vector<Ability> abilities;
};

inline std::vector<MobKind> Pack() {
  return {{kTank, 240, {kChase, kGoHome, kStrike, kShout, kTaunt, kShieldWall}},
          {kHealer, 120, {kChase, kGoHome, kHeal, kFlashHeal, kSmite, kWand}},
          {kCaster, 120, {kChase, kGoHome, kBolt, kWand, kCounterspell, kVolley}}};
}

inline MobKind Boss() {
  return {
      kTank, 3000, {kChase, kStrike, kWarn, kSlam, kRoar, kFireball, kTransform, kDevour, kEnrage}};
}

}  // namespace mhics::arena::dungeon

#endif  // MHICS_TOOLS_ARENA_DUNGEON_ABILITIES_H_
