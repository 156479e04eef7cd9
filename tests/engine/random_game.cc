#include "mhics/tests/engine/random_game.h"

#include <algorithm>
#include <string>

namespace mhics::engine_test {
namespace {

std::string Named(char letter, int number) { return letter + std::to_string(number); }

}  // namespace

RandomGame::RandomGame(uint64_t seed, Learner learner, Sizes sizes)
    : random_(seed),
      sizes_(sizes),
      archetype_(Archetype::Create(RandomSpec(learner)).value()),
      own_(sizes.perceptions) {}

Conditions RandomGame::RandomConditions(const ArchetypeSpec& spec, bool takes_target, int most) {
  Conditions conditions;
  for (int left = 1 + Below(most); left > 0; --left) {
    Condition condition = {.on_target = takes_target && OneIn(2)};
    const auto& perceptions = condition.on_target ? spec.target_perceptions : spec.perceptions;
    condition.perception = Below(static_cast<int>(perceptions.size()));
    const int values = static_cast<int>(perceptions[condition.perception].values.size());
    condition.values = {Below(values), Below(values)};
    std::erase_if(conditions, [&](const Condition& other) {
      return other.on_target == condition.on_target && other.perception == condition.perception;
    });
    conditions.push_back(condition);
  }
  return conditions;
}

ArchetypeSpec RandomGame::RandomSpec(Learner learner) {
  ArchetypeSpec spec = {.name = "random", .learning = {.learner = learner, .max_rules = 40}};
  for (int i = 0; i < sizes_.resources; ++i) spec.resources.push_back(Named('r', i));
  for (int i = 0; i < sizes_.perceptions + sizes_.target_perceptions; ++i) {
    PerceptionSpec perception = {.name = Named('p', i), .kind = PerceptionKind::kValues};
    for (int value = 1 + Below(3); value >= 0; --value) {
      perception.values.push_back({Named('v', value)});
    }
    (i < sizes_.perceptions ? spec.perceptions : spec.target_perceptions).push_back(perception);
  }
  for (int i = 0; i < sizes_.actions; ++i) {
    ActionSpec action = {.name = Named('a', i), .takes_target = OneIn(2)};
    if (!OneIn(8)) action.uses = {Below(sizes_.resources), Below(sizes_.resources)};
    if (OneIn(2)) action.never.push_back(RandomConditions(spec, action.takes_target, 2));
    action.commit = OneIn(3) ? Below(6) : 0;
    action.cooldown = OneIn(3) ? Below(6) : 0;
    spec.actions.push_back(action);
  }
  for (int i = 0; i < sizes_.motivations; ++i) {
    MotivationSpec motivation = {.name = Named('m', i),
                                 .signal = i % 2 == 0 ? Signal::kScore : Signal::kNeed};
    for (int left = sizes_.rules; left > 0; --left) {
      RuleSpec rule = {.action = Below(sizes_.actions), .strength = (Below(200) - 100) / 128.0};
      if (!OneIn(5)) rule.when = RandomConditions(spec, spec.actions[rule.action].takes_target, 3);
      rule.origin = OneIn(2) ? Origin::kDiscovered : Origin::kAuthored;
      rule.fallback = rule.origin == Origin::kDiscovered && OneIn(2);
      motivation.rules.push_back(rule);
    }
    spec.motivations.push_back(motivation);
  }
  return spec;
}

void RandomGame::AddSignals(const Decision& last) {
  for (const ChosenAction& chosen : last.actions) {
    score_ += chosen.ref.action % 2 == own_[0].value_or(0) % 2 ? 1 : -1;
  }
  for (int motivation = 0; motivation < sizes_.motivations; motivation += 2) {
    frame_.Signal(motivation, SignalField::kOwn, score_);
    if (OneIn(4)) frame_.Signal(motivation, SignalField::kRival, Below(10));
  }
  for (int motivation = 1; motivation < sizes_.motivations; motivation += 2) {
    if (OneIn(2)) frame_.Signal(motivation, SignalField::kNeed, Below(101) / 100.0);
  }
}

Observation RandomGame::Next(const Decision& last) {
  const ArchetypeSpec& spec = archetype_->spec();
  // Steps of 0 included, and exact in binary.
  time_ += Below(9) / 4.0;
  frame_.Begin(time_);
  AddSignals(last);
  // The last perception is never sent.
  for (int i = 0; i + 1 < sizes_.perceptions; ++i) {
    if (!OneIn(8)) continue;
    const int value = Below(static_cast<int>(spec.perceptions[i].values.size()));
    own_[i] = value;
    frame_.Perceive(i, value);
  }

  std::erase_if(targets_, [&](const Target&) { return OneIn(12); });
  while (std::ssize(targets_) < sizes_.targets && !OneIn(sizes_.targets / 2 + 1)) {
    Target target = {random_(), Values(sizes_.target_perceptions)};
    for (int i = 0; i < sizes_.target_perceptions; ++i) {
      const int values = static_cast<int>(spec.target_perceptions[i].values.size());
      if (!OneIn(6)) target.values[i] = Below(values);
    }
    targets_.push_back(target);
  }
  for (const Target& target : targets_) {
    frame_.AddTarget(target.id);
    for (int i = 0; i < sizes_.target_perceptions; ++i) {
      if (const std::optional<int> value = target.values[i]) frame_.PerceiveTarget(i, *value);
    }
  }

  for (const ChosenAction& chosen : last.actions) {
    if (OneIn(8)) frame_.Finished(chosen.ref);
    if (OneIn(30)) frame_.Refused(chosen.ref);
    if (OneIn(30)) frame_.Unavailable(chosen.ref);
  }
  if (OneIn(5)) frame_.Unavailable({Below(sizes_.actions)});
  if (OneIn(400)) frame_.Reset();
  return frame_.View();
}

}  // namespace mhics::engine_test
