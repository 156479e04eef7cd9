#include "mhics/tools/arena/flags/opponents.h"

#include <optional>
#include <tuple>

#include "mhics/tools/arena/flags/soldier.h"
#include "mhics/tools/arena/rng.h"

namespace mhics::arena::flags {
namespace {

bool Holds(const ScriptInput& input, Perception perception) {
  return input.perceptions[perception] == 1;
}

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
std::optional<Enemy> PickEnemy(const ScriptInput& input, Urgency urgency) {
  std::optional<Enemy> picked;
  for (size_t i = 0; i < input.targets.size(); ++i) {
    if (input.OfTarget(i, kTeammate) == 1) continue;
    const uint64_t id = input.targets[i];
    const Enemy enemy = {.id = id,
                         .carrying_flag = input.OfTarget(i, kTargetCarryingFlag) == 1,
                         .near = input.OfTarget(i, kNear) == 1,
                         .weak = input.OfTarget(i, kWeak) == 1,
                         .attacking_me = input.OfTarget(i, kAttackingMe) == 1,
                         .in_my_sights = input.Runs({kShoot, id}) || input.Runs({kLookAt, id})};
    if (!picked || urgency(enemy) > urgency(*picked)) picked = enemy;
  }
  return picked;
}

class Novice {
 public:
  Novice(uint64_t seed, int slot) : seed_(seed), slot_(slot) {}

  void operator()(const ScriptInput& input, std::vector<ActionRef>& choices) {
    const std::optional<Enemy> enemy =
        PickEnemy(input, [](const Enemy& seen) { return seen.in_my_sights; });
    if (!enemy) last_calm_ = input.time;
    if (enemy && input.time - last_calm_ > kReactionSeconds) {
      choices.push_back({kShoot, enemy->id});
      choices.push_back({kGoToTarget, enemy->id});
    }
    if (input.perceptions[kHealth] == kLow) choices.push_back({kGoToMedkit});
    const auto period = static_cast<uint64_t>(input.time / kPeriodSeconds);
    Rng rng(seed_, kStream, period * kTeamSize + slot_);
    if (rng.Chance(kFlagChance)) {
      choices.push_back({Holds(input, kCarryingFlag) ? kGoToOwnBase : kGoToEnemyFlag});
    }
    choices.push_back({rng.Between(kGoToEnemyFlagRoom, kGoToOwnBase)});
  }

 private:
  static constexpr uint64_t kStream = 1002;  // Apart from the game's.
  static constexpr double kReactionSeconds = 1.5;
  static constexpr double kPeriodSeconds = 20;
  static constexpr double kFlagChance = 0.2;  // Of going for the flag in a period.

  uint64_t seed_;
  int slot_;
  double last_calm_ = 0;
};

class Expert {
 public:
  explicit Expert(int slot) : defends_(slot < kDefenders) {}

  void operator()(const ScriptInput& input, std::vector<ActionRef>& choices) {
    const std::optional<Enemy> enemy = PickEnemy(input, [](const Enemy& seen) {
      return std::tuple(seen.carrying_flag, seen.weak, seen.near, seen.in_my_sights,
                        seen.attacking_me);
    });
    if (Holds(input, kCarryingFlag)) {
      choices.push_back({kGoToOwnBase});  // Shooting would only slow the run home.
      return;
    }
    if (enemy) Engage(input, *enemy, choices);
    Move(input, choices);
  }

 private:
  // Against teams of every other number of defenders, this one has the best worst result.
  static constexpr int kDefenders = 1;

  void Engage(const ScriptInput& input, const Enemy& enemy, std::vector<ActionRef>& choices) const {
    // In the enemy's base an attacker keeps its pace, and its aim ready, until a fight is forced.
    const bool raiding = !defends_ && input.perceptions[kZone] >= kEnemyBase;
    const bool fire =
        !raiding || enemy.carrying_flag || enemy.near || enemy.weak || enemy.attacking_me;
    choices.push_back({fire ? kShoot : kLookAt, enemy.id});
    if (enemy.carrying_flag || defends_) choices.push_back({kGoToTarget, enemy.id});
  }

  void Move(const ScriptInput& input, std::vector<ActionRef>& choices) const {
    const bool teammate_has_flag = Holds(input, kTeammateHasFlag);
    const bool flag_dropped = !teammate_has_flag && !Holds(input, kEnemyFlagAtHome);
    if (flag_dropped && !defends_) choices.push_back({kGoToEnemyFlag});
    if (input.perceptions[kHealth] != kHigh) choices.push_back({kGoToMedkit});
    if (defends_) choices.push_back({kGoToOwnFlagRoom});
    // Running ahead of the slower carrier clears its way, and meets the enemy's own carrier.
    choices.push_back({teammate_has_flag ? kGoToOwnBase : kGoToEnemyFlag});
  }

  bool defends_;
};

}  // namespace

Script MakeNovice(uint64_t seed, int slot, int /*seconds*/) { return Novice(seed, slot); }
Script MakeExpert(uint64_t /*seed*/, int slot, int /*seconds*/) { return Expert(slot); }

}  // namespace mhics::arena::flags
