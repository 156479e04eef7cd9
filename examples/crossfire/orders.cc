#include "orders.h"

#include <algorithm>
#include <string_view>

namespace crossfire {

Orders ReadOrders(const mhics_reply* reply, int npc, const std::vector<Object>& targets) {
  Orders orders;
  for (int i = 0; const mhics_action* action = mhics_reply_action(reply, npc, i); ++i) {
    const std::string_view name = action->name;
    if (name == "chase") orders.legs = Orders::kChase;
    if (name == "hold") orders.legs = Orders::kHold;
    if (name == "flee") orders.legs = Orders::kFlee;
    if (name == "regroup") orders.legs = Orders::kRegroup;
    if (name == "cast") orders.cast = true;
    if (name == "shoot") orders.shoot = true;
    if (name == "attack") {
      const auto target =
          std::ranges::find(targets, static_cast<int>(action->target), &Object::tag);
      if (target != targets.end()) orders.enemy = *target;
    } else {
      orders.untargeted.emplace_back(name);
    }
  }
  return orders;
}

void Finish(const Orders& orders, mhics_frame* frame) {
  for (const std::string& action : orders.untargeted) mhics_frame_finished(frame, action.c_str());
  if (orders.enemy.exists()) mhics_frame_finished_on(frame, "attack", orders.enemy.tag());
}

void Overrides::Apply(Object monster, const Orders& orders, std::optional<Square> rally_point) {
  // Players' spells of fear and confusion work as ever.
  if (monster.Is(kScared) || monster.Is(kConfused)) return;
  if (orders.enemy.exists()) monster.Set(kEnemy, orders.enemy);
  for (const Flag flag : {kCastSpell, kReadyScroll, kReadyWand}) {
    if (!orders.cast) Override(monster, flag, false);
  }
  for (const Flag flag : {kReadyBow, kReadySkill}) {
    if (!orders.shoot) Override(monster, flag, false);
  }
  if (orders.legs == Orders::kHabit) return;

  Override(monster, kAttackMovement, monster.Get(kAttackMovement) & ~kFightingStyle);
  Override(monster, kRunAway, orders.legs == Orders::kFlee);
  if (orders.legs == Orders::kFlee) {
    constexpr int kNeverEnough = 101;  // The health at which it would stop running.
    Override(monster, kRunAwayPercent, kNeverEnough);
  } else if (orders.legs != Orders::kChase) {
    const bool may_step = orders.legs == Orders::kRegroup && !monster.Is(kStandStill);
    Override(monster, kStandStill, true);
    // A step uses up the turn. It may also be onto a trap.
    if (may_step && rally_point && monster.StepTowards(*rally_point) && monster.exists()) {
      Override(monster, kNoAttack, true);
    }
  }
}

void Overrides::Undo() {
  for (const auto& [monster, flag, value] : flags_) {
    if (monster.exists()) monster.Set(flag, value);
  }
  for (const auto& [monster, property, value] : numbers_) {
    if (monster.exists()) monster.Set(property, value);
  }
  flags_.clear();
  numbers_.clear();
}

void Overrides::Override(Object monster, Flag flag, bool value) {
  if (monster.Is(flag) == value) return;
  flags_.push_back({monster, flag, !value});
  monster.Set(flag, value);
}

void Overrides::Override(Object monster, IntProperty property, int value) {
  numbers_.push_back({monster, property, monster.Get(property)});
  monster.Set(property, value);
}

}  // namespace crossfire
