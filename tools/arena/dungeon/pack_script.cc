#include "mhics/tools/arena/dungeon/creature.h"
#include "mhics/tools/arena/dungeon/scripts.h"

namespace mhics::arena::dungeon {
namespace {

class TankAi {
 public:
  explicit TankAi(double /*spawned*/) {}

  void Update(Creature& me) {
    if (me.Finished(kShieldWall)) wall_used_ = true;
    if (leash_.Evade(me)) return;
    Protect(me);
    if (me.Continue({kStrike, kShieldWall})) return;
    if (!wall_used_ && me.health() < 40 && me.Use(kShieldWall)) return;
    const Other& victim = me.TopThreat();
    me.Use(victim.distance > kMeleeRange ? kChase : kStrike, victim.id);
  }

 private:
  // These take only its voice, so it fights on meanwhile.
  static void Protect(Creature& me) {
    if (me.Continue({kShout, kTaunt})) return;
    if (me.UseOnAny(kShout, [](const Other& enemy) { return enemy.casting; })) return;
    std::vector<Other> attackers = me.enemies();
    std::erase_if(attackers, [](const Other& enemy) { return enemy.attacking != kHealer; });
    if (attackers.empty()) return;
    me.Use(kTaunt, std::ranges::min_element(attackers, {}, &Other::distance)->id);
  }

  Leash leash_;
  bool wall_used_ = false;
};

class HealerAi {
 public:
  explicit HealerAi(double /*spawned*/) {}

  void Update(Creature& me) {
    if (leash_.Evade(me) || me.Continue({kHeal, kFlashHeal, kSmite, kWand})) return;
    const Other& patient = *std::ranges::min_element(me.allies(), {}, &Other::health);
    if (patient.health < 30 && me.Use(kFlashHeal, patient.id)) return;
    if (patient.health < 70 && me.Use(kHeal, patient.id)) return;
    const Other& victim = me.TopThreat();
    if (victim.distance > kSpellRange) {
      me.Use(kChase, victim.id);
    } else if (me.mana() < 80 || !me.Use(kSmite, victim.id)) {  // The rest is kept for healing.
      me.Use(kWand, victim.id);
    }
  }

 private:
  Leash leash_;
};

class CasterAi {
 public:
  explicit CasterAi(double spawned) : next_volley_(spawned + 8) {}

  void Update(Creature& me) {
    if (me.Finished(kVolley)) next_volley_ = me.now() + 15;
    // Once dry it saves up for a burst, which a healer finds harder to keep up with.
    if (me.mana() <= 15) saving_ = true;
    if (me.mana() >= 45) saving_ = false;
    if (leash_.Evade(me) || me.Continue({kBolt, kWand, kCounterspell, kVolley})) return;
    if (me.UseOnAny(kCounterspell, [](const Other& enemy) { return enemy.casting; })) return;
    if (!saving_ && me.now() >= next_volley_ && me.Use(kVolley)) return;
    // It finishes off a player who is nearly dead, whatever the threat.
    const Other& weakest = *std::ranges::min_element(me.enemies(), {}, &Other::health);
    if (weakest.health < 25 && me.Use(kBolt, weakest.id)) return;
    const Other& victim = me.TopThreat();
    if (victim.distance > kSpellRange) {
      me.Use(kChase, victim.id);
    } else if (saving_ || !me.Use(kBolt, victim.id)) {
      me.Use(kWand, victim.id);
    }
  }

 private:
  Leash leash_;
  double next_volley_;
  bool saving_ = false;
};

}  // namespace

Script MakePackScript(uint64_t /*seed*/, int slot, int /*seconds*/) {
  const MobKind kind = Pack()[slot];
  if (kind.role == kTank) return ScriptOf<TankAi>(kind);
  return kind.role == kHealer ? ScriptOf<HealerAi>(kind) : ScriptOf<CasterAi>(kind);
}

}  // namespace mhics::arena::dungeon
