// The numbers by which Crossfire 1.75's plug-in API names things. Debian ships no header for it.

#ifndef CROSSFIRE_INTERFACE_H_
#define CROSSFIRE_INTERFACE_H_

namespace crossfire {

inline constexpr double kSecondsInATick = 0.12;

enum Event { kAttacked = 2, kTurn = 8, kClock = 15, kKill = 18 };

// Properties of an object, by the type of their value.
enum IntProperty {
  kTag = 10,
  kX = 20,
  kY = 21,
  kType = 27,
  kSubtype = 28,
  kRunAwayPercent = 56,
  kHidden = 58,
  kAttackMovement = 60,
  kHealth = 88,
  kMana = 89,
  kMaxHealth = 92,
  kMaxMana = 93,
  kInvisible = 98,
};
enum LinkProperty { kAbove = 1, kBelow = 2, kInventory = 5, kHead = 7, kEnemy = 54, kOwner = 73 };
enum TextProperty { kTitle = 14, kSlaying = 16, kSpecies = 97 };

enum MapProperty { kPlayers = 7, kWidth = 10, kHeight = 11 };

enum ObjectType { kPlayer = 1, kEventConnector = 116 };

enum Flag {
  kDungeonMaster = 1,
  kRemoved = 2,
  kFreed = 3,
  kNoSave = 13,
  kMonster = 14,
  kFriendly = 15,
  kScared = 37,
  kUnaggressive = 38,
  kRunAway = 45,
  kCastSpell = 52,
  kReadyWand = 59,
  kReadyBow = 60,
  kFloor = 63,
  kAsleep = 66,
  kStandStill = 67,
  kConfused = 70,
  kReadyScroll = 81,
  kReadySkill = 89,
  kBerserk = 99,
  kNeutral = 100,
  kNoAttack = 101,
};

// The bits of kAttackMovement that say how a monster moves in a fight. None means straight on.
inline constexpr int kFightingStyle = 0xf;

}  // namespace crossfire

#endif  // CROSSFIRE_INTERFACE_H_
