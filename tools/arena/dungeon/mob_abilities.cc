// What the mobs' abilities do.

#include "mhics/tools/arena/dungeon/fight.h"
#include "mhics/tools/arena/world.h"

namespace mhics::arena::dungeon {
namespace {

constexpr int kTauntedSeconds = 4;
constexpr int kShieldWallSeconds = 8;
constexpr int kEnrageFactor = 3;

bool Heals(Ability ability) { return ability == kHeal || ability == kFlashHeal; }

void Damage(const Fight& fight, Mob& mob, Ability ability, Player& player) {
  int damage = kRules[ability].power;
  if (mob.transformed && ability == kStrike) damage += damage / 3;
  if (fight.warded && player.role == kTank && ability != kStrike) damage /= 4;
  mob.output += player.Hurt(mob.enraged ? damage * kEnrageFactor : damage);
}

void DamageAround(Fight& fight, Mob& mob, Ability ability, int radius) {
  for (Player& player : fight.players) {
    if (player.present() && mob.DistanceTo(player) <= radius) Damage(fight, mob, ability, player);
  }
}

// Returns whether the action is over, which a move is only on arrival.
bool Apply(Fight& fight, Mob& mob, Ability ability, uint64_t target) {
  mob.mana -= kRules[ability].mana;
  switch (ability) {
    case kChase:
      mob.MoveTowards(fight.players[target].x, kRunSpeed);
      return mob.DistanceTo(fight.players[target]) <= kMeleeRange;
    case kGoHome:
      mob.MoveTowards(0, kRunSpeed);
      if (mob.x == 0) mob.threat = {};
      return mob.x == 0;
    case kHeal:
    case kFlashHeal:
      mob.output += fight.mobs[target - kPlayers].Heal(kRules[ability].power);
      break;
    case kShout:
    case kCounterspell:
      mob.output += Interrupt(fight, fight.players[target]);
      break;
    case kTaunt:
      fight.players[target].taunted_until = fight.second + kTauntedSeconds;
      break;
    case kShieldWall:
      mob.shielded_until = fight.second + kShieldWallSeconds;
      break;
    case kVolley:
      DamageAround(fight, mob, ability, kSpellRange);
      break;
    case kSlam:
      DamageAround(fight, mob, ability, kSlamRadius);
      break;
    case kRoar:
      mob.threat = {};
      break;
    case kTransform:
      mob.transformed = true;
      break;
    case kEnrage:
      mob.enraged = true;
      break;
    case kWarn:
      mob.warned_at = fight.second;
      break;
    default:
      Damage(fight, mob, ability, fight.players[target]);
  }
  return true;
}

void Work(Fight& fight, Mob& mob, ActionTimer& timer) {
  if (!timer.running()) return;
  const auto [action, target] = *timer.running();
  const Ability ability = mob.abilities[action];
  if (timer.Tick() % (kRules[ability].seconds * kTicksPerSecond) != 0) return;
  // The world may have changed since the last frame.
  const bool works =
      CanUse(fight, mob, ability) && (!target || CanTarget(fight, mob, ability, *target));
  if (!works || Apply(fight, mob, ability, target.value_or(0))) timer.Finish();
}

}  // namespace

bool CanUse(const Fight& fight, const Mob& mob, Ability ability) {
  const int cost = kRules[ability].mana;
  return mob.alive() && (cost == 0 || (mob.mana >= cost && fight.second >= mob.locked_until));
}

bool CanTarget(const Fight& fight, const Mob& mob, Ability ability, uint64_t target) {
  if (target >= kPlayers) return Heals(ability) && fight.mobs[target - kPlayers].alive();
  const Player& player = fight.players[target];
  return !Heals(ability) && player.present() && mob.DistanceTo(player) <= kRules[ability].range;
}

void TickMob(Fight& fight, Mob& mob) {
  Work(fight, mob, mob.voice);
  Work(fight, mob, mob.body);
  if (mob.x >= kGuardsAt) mob.health = 0;
}

}  // namespace mhics::arena::dungeon
