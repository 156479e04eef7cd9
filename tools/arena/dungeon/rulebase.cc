// The pack's rulebases for Dynamic Scripting: the rules of pack_script.cc, and beside each the
// other targets and thresholds that a designer would think of.

#include <functional>

#include "mhics/tools/arena/dungeon/creature.h"
#include "mhics/tools/arena/dungeon/dynamic_scripting.h"
#include "mhics/tools/arena/dungeon/scripts.h"

namespace mhics::arena::dungeon {
namespace {

struct Tactic {
  int priority = 0;     // A script has the higher first, and among equals the heavier.
  bool spoken = false;  // It takes only the voice.
  std::function<bool(Creature&)> fire;
};
using Rulebase = std::vector<Tactic>;

enum class Victim { kTopThreat, kWeakest, kHealer, kCaster, kRogue };
constexpr std::array kVictims = {Victim::kTopThreat, Victim::kWeakest, Victim::kHealer,
                                 Victim::kCaster, Victim::kRogue};

bool Assail(Creature& me, Ability ability, Victim victim) {
  const Other* other = &me.TopThreat();
  if (victim == Victim::kWeakest) {
    other = &*std::ranges::min_element(me.enemies(), {}, &Other::health);
  } else if (victim != Victim::kTopThreat) {
    const Role role = victim == Victim::kHealer   ? kHealer
                      : victim == Victim::kCaster ? kCaster
                                                  : kRogue;
    const auto found = std::ranges::find(me.enemies(), role, &Other::role);
    if (found == me.enemies().end()) return false;
    other = &*found;
  }
  return me.Use(other->distance > kRules[ability].range ? kChase : ability, other->id);
}

void AddAttacks(int priority, Ability ability, double least_mana, Rulebase& rules) {
  for (const Victim victim : kVictims) {
    rules.push_back({priority, false, [=](Creature& me) {
                       return me.mana() >= least_mana && Assail(me, ability, victim);
                     }});
  }
}

Tactic Interruption(Ability ability) {
  return {9, ability == kShout, [=](Creature& me) {
            return me.UseOnAny(ability, [](const Other& enemy) { return enemy.casting; });
          }};
}

Rulebase TankRules() {
  Rulebase rules = {Interruption(kShout)};
  for (const Role ally : {kHealer, kCaster}) {
    rules.push_back({8, true, [=](Creature& me) {
                       return me.UseOnAny(
                           kTaunt, [=](const Other& enemy) { return enemy.attacking == ally; });
                     }});
  }
  for (const double below : {40, 70, 90}) {
    rules.push_back(
        {7, false, [=](Creature& me) { return me.health() < below && me.Use(kShieldWall); }});
  }
  AddAttacks(1, kStrike, 0, rules);
  return rules;
}

Rulebase HealerRules() {
  Rulebase rules;
  for (const Ability ability : {kFlashHeal, kHeal}) {
    for (const int below : {30, 50, 70, 90}) {
      rules.push_back({ability == kFlashHeal ? 8 : 7, false, [=](Creature& me) {
                         const Other& patient =
                             *std::ranges::min_element(me.allies(), {}, &Other::health);
                         return patient.health < below && me.Use(ability, patient.id);
                       }});
    }
  }
  AddAttacks(2, kSmite, 80, rules);
  AddAttacks(1, kWand, 0, rules);
  return rules;
}

Rulebase CasterRules() {
  Rulebase rules = {Interruption(kCounterspell)};
  for (const double mana : {20, 45, 80}) {
    rules.push_back({8, false, [=](Creature& me) { return me.mana() >= mana && me.Use(kVolley); }});
  }
  for (const double below : {25, 50}) {
    rules.push_back({7, false, [=](Creature& me) {
                       return me.UseOnAny(kBolt,
                                          [=](const Other& enemy) { return enemy.health < below; });
                     }});
  }
  AddAttacks(2, kBolt, 0, rules);
  AddAttacks(1, kWand, 0, rules);
  return rules;
}

// The best of a search on seeds 1 to 20; docs/arena.md has the ranges.
constexpr int kScriptSize = 10;
constexpr double kFirstWeight = 100;
constexpr double kSurvivalShare = 0.6;
constexpr RuleWeights::Settings kSettings = {
    .max_weight = 2000, .min_weight = 1, .max_reward = 100, .max_penalty = 70};
constexpr double kBreakEvenMemory = 30;

class DynamicAi {
 public:
  DynamicAi(MobKind kind, Rng rng)
      : kind_(std::move(kind)),
        rules_(kind_.role == kTank     ? TankRules()
               : kind_.role == kHealer ? HealerRules()
                                       : CasterRules()),
        weights_(std::vector(rules_.size(), kFirstWeight), kSettings),
        rng_(rng) {}

  void operator()(const ScriptInput& input, std::vector<ActionRef>& choices) {
    if (input.reset) BeginPull();
    Creature me(kind_.abilities, input, choices);
    output_ = input.scores.front();
    alive_ = me.health() > 0;
    if (me.enemies().empty() || leash_.Evade(me)) return;
    if (!me.Continue({kShout, kTaunt})) Fire(me, /*spoken=*/true);
    if (me.Continue({kStrike, kShieldWall, kHeal, kFlashHeal, kSmite, kWand, kBolt, kCounterspell,
                     kVolley})) {
      return;
    }
    if (!Fire(me, /*spoken=*/false))
      Assail(me, kind_.role == kTank ? kStrike : kWand, Victim::kTopThreat);
  }

 private:
  bool Fire(Creature& me, bool spoken) {
    return std::ranges::any_of(script_, [&](int rule) {
      const bool fires = rules_[rule].spoken == spoken && rules_[rule].fire(me);
      if (fires) fired_[rule] = true;
      return fires;
    });
  }

  // Fitness comes from the score that a brain is told, and from surviving. It breaks even at its
  // recent mean.
  void BeginPull() {
    if (!fired_.empty()) {
      most_output_ = std::max(most_output_, output_);
      const double fitness =
          (alive_ ? kSurvivalShare : 0) + (1 - kSurvivalShare) * output_ / most_output_;
      pulls_ = std::min(pulls_ + 1, kBreakEvenMemory);
      break_even_ += (fitness - break_even_) / pulls_;
      weights_.Update(fired_, fitness, break_even_);
    }
    fired_.assign(rules_.size(), false);
    leash_ = {};
    script_ = weights_.Draw(kScriptSize, rng_);
    std::ranges::stable_sort(script_, std::greater(), [&](int rule) {
      return std::pair(rules_[rule].priority, weights_.weights()[rule]);
    });
  }

  MobKind kind_;
  Rulebase rules_;
  RuleWeights weights_;
  Rng rng_;
  double most_output_ = 1;
  double break_even_ = 0;
  double pulls_ = 0;
  // Of the present pull.
  std::vector<int> script_;
  std::vector<bool> fired_;
  Leash leash_;
  double output_ = 0;
  bool alive_ = true;
};

}  // namespace

Script MakeDynamicScript(uint64_t seed, int slot, int /*seconds*/) {
  constexpr uint64_t kStream = 1001;  // Distinct from every world's.
  return DynamicAi(Pack()[slot], Rng(seed, kStream, slot));
}

}  // namespace mhics::arena::dungeon
