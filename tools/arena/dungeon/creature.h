#ifndef MHICS_TOOLS_ARENA_DUNGEON_CREATURE_H_
#define MHICS_TOOLS_ARENA_DUNGEON_CREATURE_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "mhics/tools/arena/dungeon/abilities.h"
#include "mhics/tools/arena/script.h"

namespace mhics::arena::dungeon {

// A player or an ally, as a script sees it.
struct Other {
  uint64_t id;
  Role role;
  double health;
  double distance;
  double threat;
  bool casting;
  Role attacking;
};

// One frame of a mob, in the terms that a game offers its scripts.
class Creature {
 public:
  Creature(const std::vector<Ability>& abilities, const ScriptInput& input,
           std::vector<ActionRef>& choices)
      : abilities_(abilities), input_(input), choices_(choices) {
    for (size_t i = 0; i < input.targets.size(); ++i) {
      (input.OfTarget(i, kEnemy) == 1 ? enemies_ : allies_)
          .push_back({.id = input.targets[i],
                      .role = static_cast<Role>(input.OfTarget(i, kRole)),
                      .health = input.NumberOfTarget(i, kTargetHealth),
                      .distance = input.NumberOfTarget(i, kDistance),
                      .threat = input.NumberOfTarget(i, kThreat),
                      .casting = input.OfTarget(i, kCasting) == 1,
                      .attacking = static_cast<Role>(input.OfTarget(i, kAttacking))});
    }
  }

  double now() const { return input_.time; }
  double health() const { return input_.numbers[kHealth]; }
  double mana() const { return input_.numbers[kMana]; }
  double from_home() const { return input_.numbers[kFromHome]; }
  const std::vector<Other>& enemies() const { return enemies_; }
  const std::vector<Other>& allies() const { return allies_; }  // With itself.
  const Other& TopThreat() const { return *std::ranges::max_element(enemies_, {}, &Other::threat); }

  bool Finished(Ability ability) const {
    return std::ranges::count(input_.finished, ActionOf(ability), &ActionRef::action) > 0;
  }

  // Goes on with whichever of these is under way. Returns whether one is.
  bool Continue(std::initializer_list<Ability> abilities) {
    const auto found = std::ranges::find_if(input_.running, [&](const ActionRef& running) {
      return std::ranges::count(abilities, abilities_[running.action]) > 0;
    });
    if (found != input_.running.end()) choices_.push_back(*found);
    return found != input_.running.end();
  }

  // Starts an ability, or goes on with it. Returns false if cooldown, mana or range forbid it.
  bool Use(Ability ability, std::optional<uint64_t> target = std::nullopt) {
    const ActionRef action = {ActionOf(ability), target};
    if (std::ranges::count(input_.candidates, action) == 0) return false;
    choices_.push_back(action);
    return true;
  }

  // Uses an ability on the first enemy that suits it and is in range.
  template <typename Suits>
  bool UseOnAny(Ability ability, Suits suits) {
    return std::ranges::any_of(
        enemies_, [&](const Other& enemy) { return suits(enemy) && Use(ability, enemy.id); });
  }

 private:
  int ActionOf(Ability ability) const {
    return static_cast<int>(std::ranges::find(abilities_, ability) - abilities_.begin());
  }

  const std::vector<Ability>& abilities_;
  const ScriptInput& input_;
  std::vector<ActionRef>& choices_;
  std::vector<Other> enemies_;
  std::vector<Other> allies_;
};

// A mob that is drawn too far drops everything, and ignores the players until it is home.
class Leash {
 public:
  bool Evade(Creature& me) {
    if (me.Finished(kGoHome)) evading_ = false;
    if (me.from_home() > 35) evading_ = true;
    return evading_ && me.Use(kGoHome);
  }

 private:
  bool evading_ = false;
};

// Makes an `Ai` from the time of each spawn, and calls its Update in every frame of the fight.
template <typename Ai>
Script ScriptOf(MobKind kind) {
  return [kind = std::move(kind), ai = Ai(0)](const ScriptInput& input,
                                              std::vector<ActionRef>& choices) mutable {
    if (input.reset) ai = Ai(input.time);
    Creature me(kind.abilities, input, choices);
    if (!me.enemies().empty()) ai.Update(me);
  };
}

}  // namespace mhics::arena::dungeon

#endif  // MHICS_TOOLS_ARENA_DUNGEON_CREATURE_H_
