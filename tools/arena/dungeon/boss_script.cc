#include "mhics/tools/arena/dungeon/creature.h"
#include "mhics/tools/arena/dungeon/scripts.h"

namespace mhics::arena::dungeon {
namespace {

class BossAi {
 public:
  explicit BossAi(double spawned) : next_slam_(spawned + 8), enrage_at_(spawned + 90) {}

  void Update(Creature& me) {
    NoteFinishes(me);
    if (me.Continue({kStrike, kWarn, kSlam, kRoar, kFireball, kTransform, kDevour, kEnrage}))
      return;
    // Nothing comes between a warning and its slam.
    if (me.Finished(kWarn) && me.Use(kSlam)) return;
    if (!enraged_ && me.now() >= enrage_at_ && me.Use(kEnrage)) return;
    if (phase_ == 1 && me.health() < 66 && me.Use(kRoar)) return;
    if (phase_ == 2 && me.health() < 33 && me.Use(kTransform)) return;
    if (me.now() >= next_slam_ && me.Use(kWarn)) return;
    if (phase_ > 1 && me.now() >= next_special_ && UseSpecial(me)) return;
    const Other& victim = me.TopThreat();
    me.Use(victim.distance > kMeleeRange ? kChase : kStrike, victim.id);
  }

 private:
  void NoteFinishes(const Creature& me) {
    if (me.Finished(kEnrage)) enraged_ = true;
    if (me.Finished(kRoar) || me.Finished(kTransform)) {
      ++phase_;
      next_special_ = me.now() + 4;
    }
    if (me.Finished(kSlam)) next_slam_ = me.now() + (phase_ == 3 ? 8 : 14);
    if (me.Finished(kFireball)) next_special_ = me.now() + 8;
    if (me.Finished(kDevour)) next_special_ = me.now() + 10;
  }

  bool UseSpecial(Creature& me) const {
    if (phase_ == 2) {
      return me.Use(kFireball, std::ranges::max_element(me.enemies(), {}, &Other::distance)->id);
    }
    return me.Use(kDevour, std::ranges::min_element(me.enemies(), {}, &Other::health)->id);
  }

  int phase_ = 1;
  bool enraged_ = false;
  double next_slam_;
  double next_special_ = 0;
  double enrage_at_;
};

}  // namespace

Script MakeBossScript(uint64_t /*seed*/, int /*slot*/, int /*seconds*/) {
  return ScriptOf<BossAi>(Boss());
}

}  // namespace mhics::arena::dungeon
