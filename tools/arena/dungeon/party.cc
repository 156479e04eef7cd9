// The players: a tank who holds threat, a healer, and a rogue and a caster who follow a kill order.

#include <cmath>

#include "mhics/tools/arena/dungeon/fight.h"

namespace mhics::arena::dungeon {
namespace {

// By role.
constexpr std::array<int, kPlayers> kPlayerHealth = {320, 120, 110, 140};
constexpr std::array<int, kPlayers> kPlayerDamage = {8, 0, 14, 16};  // A second.

constexpr int kPullDistance = 25;
constexpr int kPlayerSpeed = 6;
constexpr int kTankThreatFactor = 3;
constexpr int kAuraThreat = 10;  // A second, from the tank on every mob within kAuraRadius.
constexpr int kAuraRadius = 10;
constexpr int kPlayerCooldown = 10;
constexpr double kReactionChance = 0.5;  // A second, to a spell or a warning.

constexpr int kMendBelow = 65;  // Percent, as are the next two.
constexpr int kKiteBelow = 25;
constexpr int kKiteUntil = 50;
constexpr int kMendSeconds = 3;
constexpr int kMendMana = 15;
constexpr int kMending = 60;

Mob& FirstAlive(Fight& fight, size_t from) {
  while (!fight.mobs[from % fight.mobs.size()].alive()) ++from;
  return fight.mobs[from % fight.mobs.size()];
}

void Attack(Fight& fight, Player& player, Mob& mob) {
  player.attacking = mob.role;
  const int range = player.role == kCaster ? kSpellRange : kMeleeRange;
  if (player.DistanceTo(mob) > range) return player.MoveTowards(mob.x, kPlayerSpeed);
  double damage = kPlayerDamage[player.role] * fight.gear * (0.5 + fight.rng.Uniform());
  if (fight.second < mob.shielded_until) damage /= 2;
  const int dealt = mob.Hurt(static_cast<int>(std::lround(damage)));
  mob.threat[player.role] += player.role == kTank ? dealt * kTankThreatFactor : dealt;
  if (player.role == kRogue && mob.casting() && fight.second >= player.ready_at &&
      fight.rng.Chance(kReactionChance)) {
    mob.locked_until = fight.second + 1 + kLockSeconds;
    player.ready_at = fight.second + kPlayerCooldown;
  }
}

void HoldThreat(Fight& fight, Player& tank) {
  for (Mob& mob : fight.mobs) {
    if (tank.DistanceTo(mob) <= kAuraRadius) mob.threat[kTank] += kAuraThreat;
    const int top = std::ranges::max(mob.threat);
    if (mob.alive() && top > mob.threat[kTank] && fight.second >= tank.ready_at) {
      mob.threat[kTank] = top + top / 10 + 1;
      tank.ready_at = fight.second + kPlayerCooldown;
    }
  }
}

void Mend(Fight& fight, Player& healer) {
  Player& weakest = *std::ranges::min_element(fight.players, {}, [](const Player& player) {
    return player.present() ? player.percent() : 101;
  });
  if (healer.cast_left == 0) {
    if (weakest.percent() < kMendBelow && healer.mana >= kMendMana &&
        fight.second >= healer.locked_until) {
      healer.cast_left = kMendSeconds;
    }
  } else if (--healer.cast_left == 0) {
    healer.mana -= kMendMana;
    const int healed = weakest.Heal(kMending);
    for (Mob& mob : fight.mobs) mob.threat[kHealer] += healed / 2;
  }
}

// Steps out of a slam, if it noticed the warning. Returns whether that takes its second.
bool Dodge(Fight& fight, Player& player) {
  const Mob& mob = fight.mobs.front();
  const bool warned = mob.doing() == kWarn || mob.warned_at == fight.second;
  player.dodging = warned && (player.dodging || fight.rng.Chance(kReactionChance));
  if (player.dodging && player.DistanceTo(mob) <= kSlamRadius) player.x = mob.x + kSlamRadius + 1;
  return player.dodging;
}

void Play(Fight& fight, Player& player) {
  if (player.role == kHealer) return Mend(fight, player);
  if (player.role == kTank) {
    HoldThreat(fight, player);
    player.kiting = player.percent() < (player.kiting ? kKiteUntil : kKiteBelow);
    if (player.kiting) return player.MoveTowards(kGuardsAt - kMeleeRange, kPlayerSpeed);
  }
  if (Dodge(fight, player)) return;
  const bool on_tank = player.role == kTank || fight.second < player.taunted_until;
  Attack(fight, player, FirstAlive(fight, on_tank ? 0 : fight.first_kill));
}

}  // namespace

void GatherParty(Fight& fight, Rng rng) {
  fight.gear = 0.8 + 0.4 * rng.Uniform();
  fight.first_kill = rng.Between(0, static_cast<int>(fight.mobs.size()) - 1);
  fight.rng = rng;
  for (int role = 0; role < kPlayers; ++role) {
    fight.players[role] = {
        {.role = static_cast<Role>(role), .full_health = kPlayerHealth[role], .x = kPullDistance}};
  }
  for (Mob& mob : fight.mobs) mob.threat[kTank] = kAuraThreat;
}

void PlayParty(Fight& fight) {
  const bool fleeing = fight.second >= fight.patience ||
                       (fight.timid && std::ranges::count(fight.players, false, &Unit::alive) >= 2);
  for (Player& player : fight.players) {
    player.attacking = kNobody;
    if (!player.present() || std::ranges::none_of(fight.mobs, &Unit::alive)) continue;
    if (fleeing) {
      player.cast_left = 0;
      player.x += kPlayerSpeed;
    } else {
      Play(fight, player);
    }
  }
}

int Interrupt(const Fight& fight, Player& player) {
  if (player.cast_left == 0) return 0;
  player.cast_left = 0;
  player.locked_until = fight.second + kLockSeconds;
  return kMending;
}

}  // namespace mhics::arena::dungeon
