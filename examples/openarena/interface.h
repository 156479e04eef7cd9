// The numbers by which ioquake3 and OpenArena 0.8.8 talk to each other on x86-64.

#ifndef MHICS_EXAMPLES_OPENARENA_INTERFACE_H_
#define MHICS_EXAMPLES_OPENARENA_INTERFACE_H_

#include <array>
#include <cstdint>

namespace openarena {

// From the engine to the game.
enum Command { kInit = 0, kRunFrame = 8 };

// From the game to the engine.
enum Syscall : intptr_t {
  kPrint = 0,
  kError = 1,
  kMilliseconds = 2,
  kConsoleCommand = 14,
  kLocateGameData = 15,
  kGetConfigString = 19,
  kGetServerInfo = 22,
  kTrace = 24,
  kTravelTime = 316,
  kAttack = 406,
  kNextItemGoal = 539,
  kMoveToGoal = 549,
};

enum ConfigString { kRedCaptures = 6, kBlueCaptures = 7, kFlagStatus = 23 };
enum Colour { kRed = 1, kBlue = 2 };

constexpr int kSyscallArguments = 15;
constexpr int kAfterQueuedCommands = 2;
constexpr int kMoveResultSize = 52;
constexpr int kUsualTravel = 0x011C0FBE;  // Walking, jumping, swimming, lifts, pads and so on.
constexpr int kNobody = -1;

using Point = std::array<float, 3>;

// A place for a bot to go.
struct Goal {
  Point origin{};
  int32_t area = 0;
  Point mins = {-8, -8, -8};
  Point maxs = {8, 8, 8};
  int32_t entity = 0;
  int32_t item_number = 0;
  int32_t flags = 0;
  int32_t item_kind = 0;
};
static_assert(sizeof(Goal) == 56);
constexpr int kGoalIsDropped = 4;

struct Trace {
  std::array<int32_t, 2> solid{};
  float fraction = 0;  // Of the way that is free.
  std::array<int32_t, 11> what_was_hit{};
};
static_assert(sizeof(Trace) == 56);
constexpr int kSolid = 1;

// Byte offsets in a player's state.
constexpr int kOriginAt = 20;
constexpr int kEyeHeightAt = 164;
constexpr int kHealthAt = 184;
constexpr int kArmourAt = 200;
constexpr int kScoreAt = 248;
constexpr int kColourAt = 260;
constexpr int kLastAttackerAt = 272;
constexpr int kDeathsAt = 280;
constexpr int kCapturesAt = 304;
constexpr int kHasRedFlagAt = 340;
constexpr int kHasBlueFlagAt = 344;
constexpr int kWeaponsAt = 196;       // A bit for each.
constexpr int kAmmoAt = 376;          // An int for each weapon.
constexpr int kFirstFoundWeapon = 3;  // A player spawns with the two before it.
constexpr int kLastWeapon = 13;

// Byte offsets in a bot's state.
constexpr int kBotClientAt = 8;
constexpr int kBotEnemyAt = 6548;

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_INTERFACE_H_
