// The names of archetypes/soldier.yaml, in its order.

#ifndef MHICS_TOOLS_ARENA_FLAGS_SOLDIER_H_
#define MHICS_TOOLS_ARENA_FLAGS_SOLDIER_H_

namespace mhics::arena::flags {

enum Perception {
  kCarryingFlag,
  kTeammateHasFlag,
  kEnemyHasFlag,
  kEnemyFlagAtHome,
  kTeammateNear,
  kZone,
  kHealth,
  kEnemiesSeen
};
enum Zone { kOwnFlagRoom, kOwnBase, kField, kEnemyBase, kEnemyFlagRoom };
enum HealthBand { kLow, kMedium, kHigh };

enum TargetPerception { kTeammate, kTargetCarryingFlag, kNear, kWeak, kAttackingMe };

enum Action {
  kGoToEnemyFlag,
  kGoToEnemyFlagRoom,
  kGoToEnemyBase,
  kGoToOwnFlagRoom,
  kGoToOwnBase,
  kGoToMedkit,
  kGoToTarget,
  kLookAt,
  kShoot
};

enum Motivation { kCollective, kIndividual, kSurvival };

inline constexpr int kTeamSize = 4;

}  // namespace mhics::arena::flags

#endif  // MHICS_TOOLS_ARENA_FLAGS_SOLDIER_H_
