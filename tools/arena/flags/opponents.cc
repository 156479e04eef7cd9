#include "mhics/tools/arena/flags/opponents.h"

#include <optional>
#include <tuple>

#include "mhics/tools/arena/flags/soldier.h"
#include "mhics/tools/arena/luck.h"

namespace mhics::arena::flags {
namespace {

bool Holds(const Sight& sight, Perception perception) { return sight.perceptions[perception] == 1; }

struct Enemy {
  uint64_t id = 0;
  bool carrying_flag = false;
  bool near = false;
  bool weak = false;
  bool attacking_me = false;
  bool in_my_sights = false;
};

// The enemy in sight for which `urgency` is greatest.
template <typename Urgency>
std::optional<Enemy> PickEnemy(const Sight& sight, Urgency urgency) {
  std::optional<Enemy> picked;
  for (size_t i = 0; i < sight.targets.size(); ++i) {
    if (sight.OfTarget(i, kTeammate) == 1) continue;
    const uint64_t id = sight.targets[i];
    const Enemy enemy = {.id = id,
                         .carrying_flag = sight.OfTarget(i, kTargetCarryingFlag) == 1,
                         .near = sight.OfTarget(i, kNear) == 1,
                         .weak = sight.OfTarget(i, kWeak) == 1,
                         .attacking_me = sight.OfTarget(i, kAttackingMe) == 1,
                         .in_my_sights = sight.Runs({kShoot, id}) || sight.Runs({kLookAt, id})};
    if (!picked || urgency(enemy) > urgency(*picked)) picked = enemy;
  }
  return picked;
}

class Novice final : public Script {
 public:
  Novice(uint64_t seed, int slot) : seed_(seed), slot_(slot) {}

  void Choose(const Sight& sight, std::vector<ActionRef>& wishes) override {
    const std::optional<Enemy> enemy =
        PickEnemy(sight, [](const Enemy& seen) { return seen.in_my_sights; });
    if (!enemy) last_calm_ = sight.time;
    if (enemy && sight.time - last_calm_ > kReactionSeconds) {
      wishes.push_back({kShoot, enemy->id});
      wishes.push_back({kGoToTarget, enemy->id});
    }
    if (sight.perceptions[kHealth] == kLow) wishes.push_back({kGoToMedkit});
    const auto whim = static_cast<uint64_t>(sight.time / kWhimSeconds);
    Luck luck(seed_, kLuckKind, whim * kTeamSize + slot_);
    if (luck.Chance(kPurposeChance)) {
      wishes.push_back({Holds(sight, kCarryingFlag) ? kGoToOwnBase : kGoToEnemyFlag});
    }
    wishes.push_back({luck.Between(kGoToEnemyFlagRoom, kGoToOwnBase)});
  }

 private:
  static constexpr uint64_t kLuckKind = 1002;  // Apart from the game's.
  static constexpr double kReactionSeconds = 1.5;
  static constexpr double kWhimSeconds = 20;
  static constexpr double kPurposeChance = 0.2;  // That a whim is for the flag, not to roam.

  uint64_t seed_;
  int slot_;
  double last_calm_ = 0;
};

class Expert final : public Script {
 public:
  explicit Expert(int slot) : defends_(slot < kDefenders) {}

  void Choose(const Sight& sight, std::vector<ActionRef>& wishes) override {
    const std::optional<Enemy> enemy = PickEnemy(sight, [](const Enemy& seen) {
      return std::tuple(seen.carrying_flag, seen.weak, seen.near, seen.in_my_sights,
                        seen.attacking_me);
    });
    if (Holds(sight, kCarryingFlag)) {
      wishes.push_back({kGoToOwnBase});  // Shooting would only slow the run home.
      return;
    }
    if (enemy) Engage(sight, *enemy, wishes);
    Move(sight, wishes);
  }

 private:
  // Against teams of every other number of defenders, this one has the best worst result.
  static constexpr int kDefenders = 1;

  void Engage(const Sight& sight, const Enemy& enemy, std::vector<ActionRef>& wishes) const {
    // In the enemy's base an attacker keeps its pace, and its aim ready, until a fight is forced.
    const bool raiding = !defends_ && sight.perceptions[kZone] >= kEnemyBase;
    const bool fire =
        !raiding || enemy.carrying_flag || enemy.near || enemy.weak || enemy.attacking_me;
    wishes.push_back({fire ? kShoot : kLookAt, enemy.id});
    if (enemy.carrying_flag || defends_) wishes.push_back({kGoToTarget, enemy.id});
  }

  void Move(const Sight& sight, std::vector<ActionRef>& wishes) const {
    const bool teammate_has_flag = Holds(sight, kTeammateHasFlag);
    const bool flag_dropped = !teammate_has_flag && !Holds(sight, kEnemyFlagAtHome);
    if (flag_dropped && !defends_) wishes.push_back({kGoToEnemyFlag});
    if (sight.perceptions[kHealth] != kHigh) wishes.push_back({kGoToMedkit});
    if (defends_) wishes.push_back({kGoToOwnFlagRoom});
    // Running ahead of the slower carrier clears its way, and meets the enemy's own carrier.
    wishes.push_back({teammate_has_flag ? kGoToOwnBase : kGoToEnemyFlag});
  }

  bool defends_;
};

}  // namespace

std::unique_ptr<Script> MakeNovice(uint64_t seed, int slot) {
  return std::make_unique<Novice>(seed, slot);
}

std::unique_ptr<Script> MakeExpert(int slot) { return std::make_unique<Expert>(slot); }

}  // namespace mhics::arena::flags
