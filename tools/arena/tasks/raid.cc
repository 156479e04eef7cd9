// Raid: a fight with targets, cooldowns and two resources, in the manner of an online role-playing
// game. The best ability depends on the priest's own state and on its target's.

#include <algorithm>
#include <array>

#include "mhics/tools/arena/action_timer.h"
#include "mhics/tools/arena/rng.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

enum Perception { kHealth, kEmpowered, kRaining };
enum TargetPerception { kKind, kCasting, kShielded, kTargetHealth };
enum Action { kStrike, kFireball, kInterrupt, kHeal, kActions };
enum Kind { kBrute, kCaster, kImp, kKinds };
enum RngStream { kMonsterStream, kWeatherStream };

// Durations are in seconds.
constexpr std::array<int, kActions> kActionSeconds = {2, 2, 1, 3};
constexpr int kFullHealth = 100;
constexpr int kStrikeDamage = 10;
constexpr int kFireballDamage = 20;
constexpr int kHealing = 50;
constexpr int kDeathSeconds = 10;
constexpr int kDeathCost = 3;  // A kill is worth 1.
constexpr int kWeatherSeconds = 15;
constexpr double kEmpoweredChance = 0.3;

constexpr int kMonsters = 3;
constexpr std::array<int, kKinds> kMonsterHealth = {40, 30, 20};
constexpr std::array<int, kKinds> kDamagePerSecond = {1, 0, 1};
constexpr int kSpawnSeconds = 6;
constexpr int kCastSeconds = 3;
constexpr int kSpellDamage = 20;
constexpr int kShieldSeconds = 6;
constexpr double kShieldChance = 0.3;

struct Monster {
  uint64_t id = 0;
  int kind = kBrute;
  int health = 0;
  int spawn_in = 0;  // While health is 0.
  int age = 0;
  int spell_in = 0;  // A caster is casting for the last kCastSeconds of this.
  bool shielded = false;
  Rng rng{0, 0, 0};

  bool casting() const { return kind == kCaster && spell_in <= kCastSeconds; }
  void Rest() { spell_in = kCastSeconds + rng.Between(4, 10); }
};

class RaidWorld final : public World {
 public:
  explicit RaidWorld(uint64_t seed) : seed_(seed) {
    for (Monster& monster : monsters_) Spawn(monster);
  }

  void Observe(int /*npc*/, ObservationBuilder& seen) override {
    seen.Perceive(kHealth, health_).Perceive(kEmpowered, empowered_ ? 1 : 0);
    seen.Perceive(kRaining, raining_);
    seen.Signal(0, SignalField::kOwn, kills_).Signal(0, SignalField::kRival, kDeathCost * deaths_);
    hands_.Report(seen);
    interrupt_.Report(seen);
    if (health_ == 0) {
      seen.Unavailable({kHeal});
      return;
    }
    for (const Monster& monster : monsters_) {
      if (monster.health == 0) continue;
      seen.AddTarget(monster.id).PerceiveTarget(kKind, monster.kind);
      seen.PerceiveTarget(kCasting, monster.casting() ? 1 : 0);
      seen.PerceiveTarget(kShielded, monster.shielded ? 1 : 0);
      seen.PerceiveTarget(kTargetHealth, monster.health);
    }
  }

  void Act(int /*npc*/, const Decision& decision) override {
    hands_.Follow(decision, [](int action) { return action != kInterrupt; });
    interrupt_.Follow(decision, [](int action) { return action == kInterrupt; });
  }

  void Tick() override {
    Work(interrupt_);
    Work(hands_);
    if (++tick_ % kTicksPerSecond == 0) PassSecond();
  }

  Totals totals() const override {
    return {{"points", kills_ - kDeathCost * deaths_}, {"kills", kills_}, {"deaths", deaths_}};
  }

 private:
  void Spawn(Monster& monster) {
    ++spawned_;
    monster = {.id = spawned_, .rng = Rng(seed_, kMonsterStream, spawned_)};
    monster.kind = monster.rng.Between(0, kKinds - 1);
    monster.health = kMonsterHealth[monster.kind];
    monster.shielded = monster.rng.Chance(kShieldChance);
    monster.Rest();
  }

  void Work(ActionTimer& timer) {
    const std::optional<ActionRef> action = timer.running();
    if (!action || timer.Tick() < kActionSeconds[action->action] * kTicksPerSecond) return;
    timer.Finish();
    if (action->action == kHeal) health_ = std::min(kFullHealth, health_ + kHealing);
    for (Monster& monster : monsters_) {
      if (monster.health > 0 && action->target == monster.id) Affect(action->action, monster);
    }
  }

  void Affect(int action, Monster& monster) {
    if (action == kInterrupt && monster.casting()) monster.Rest();
    if (action == kStrike && !monster.shielded) monster.health -= kStrikeDamage;
    if (action == kFireball && monster.kind != kImp) {
      monster.health -= empowered_ ? 2 * kFireballDamage : kFireballDamage;
    }
    if (monster.health > 0) return;
    ++kills_;
    monster = {.spawn_in = kSpawnSeconds};
  }

  void PassSecond() {
    const int second = tick_ / kTicksPerSecond;
    if (second % kWeatherSeconds == 0) {
      Rng rng(seed_, kWeatherStream, second);
      empowered_ = rng.Chance(kEmpoweredChance);
      raining_ = rng.Between(0, 1);
    }
    if (health_ == 0) {
      if (--revive_in_ > 0) return;
      health_ = kFullHealth;
      for (Monster& monster : monsters_) Spawn(monster);
      return;
    }
    for (Monster& monster : monsters_) health_ -= PassSecond(monster);
    if (health_ > 0) return;
    health_ = 0;
    revive_in_ = kDeathSeconds;
    ++deaths_;
    hands_.Finish();
    interrupt_.Finish();
  }

  // Returns the damage that the monster does.
  int PassSecond(Monster& monster) {
    if (monster.health == 0) {
      if (--monster.spawn_in == 0) Spawn(monster);
      return 0;
    }
    if (++monster.age % kShieldSeconds == 0) monster.shielded = monster.rng.Chance(kShieldChance);
    if (monster.kind != kCaster || --monster.spell_in > 0) return kDamagePerSecond[monster.kind];
    monster.Rest();
    return kSpellDamage;
  }

  uint64_t seed_;
  int tick_ = 0;
  int health_ = kFullHealth;
  int revive_in_ = 0;
  bool empowered_ = false;
  int raining_ = 0;
  ActionTimer hands_;  // A strike, or a spell that also takes the voice.
  ActionTimer interrupt_;
  std::array<Monster, kMonsters> monsters_;
  uint64_t spawned_ = 0;
  int kills_ = 0;
  int deaths_ = 0;
};

struct Seen {
  int kind;
  bool casting;
  bool shielded;
  bool weak;
  bool being_struck;
};

// Finishes what it began, heals when low, interrupts spells, burns what fire hurts most, and
// strikes whatever is unshielded and nearest to death.
void PlayPriest(const ScriptInput& input, std::vector<ActionRef>& choices) {
  for (const ActionRef& running : input.running) {
    if (running.action != kStrike) choices.push_back(running);
  }
  const auto each = [&](Action action, auto suits) {
    for (size_t i = 0; i < input.targets.size(); ++i) {
      const Seen seen = {.kind = input.OfTarget(i, kKind),
                         .casting = input.OfTarget(i, kCasting) == 1,
                         .shielded = input.OfTarget(i, kShielded) == 1,
                         .weak = input.OfTarget(i, kTargetHealth) == 0,
                         .being_struck = input.Runs({kStrike, input.targets[i]})};
      if (suits(seen)) choices.push_back({action, input.targets[i]});
    }
  };
  each(kInterrupt, [](const Seen& seen) { return seen.casting; });
  each(kStrike, [](const Seen& seen) { return seen.being_struck && !seen.shielded; });
  if (input.perceptions[kHealth] == 0) choices.push_back({kHeal});
  each(kFireball, [](const Seen& seen) { return seen.kind != kImp && !seen.weak; });
  each(kFireball, [](const Seen& seen) { return seen.kind != kImp; });
  each(kStrike, [](const Seen& seen) { return !seen.shielded && seen.weak; });
  each(kStrike, [](const Seen& seen) { return !seen.shielded; });
  if (input.perceptions[kHealth] == 1) choices.push_back({kHeal});
}

}  // namespace

Task RaidTask() {
  return {
      .name = "raid",
      .score_meaning = "kills a minute, less 3 for each death",
      .archetype_files = {"tasks/raid.yaml"},
      .make_world = [](uint64_t seed, int) { return std::make_unique<RaidWorld>(seed); },
      .metrics = {{.name = "score", .total = "points", .scale = 1.0 / 60},
                  {.name = "kills", .total = "kills", .decimals = 1},
                  {.name = "deaths", .total = "deaths", .decimals = 1}},
      .reference = [](uint64_t, int, int) { return PlayPriest; },
  };
}

}  // namespace mhics::arena
