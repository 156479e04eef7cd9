#include "mhics/engine/internal/state/knowledge.h"

#include <algorithm>

#include "mhics/engine/internal/base/containers.h"
#include "mhics/engine/internal/base/random.h"

namespace mhics::internal {

size_t Knowledge::HeapBytes() const {
  size_t bytes = HeapBytesOf(motivations, noise_seeds);
  for (const MotivationKnowledge& motivation : motivations) {
    const Critic& critic = motivation.critic;
    bytes += motivation.rules.HeapBytes() +
             HeapBytesOf(critic.values, critic.channels, critic.reward_cap.claims);
  }
  return bytes;
}

Knowledge EmptyKnowledge(const ArchetypeSpec& spec, const Layout& layout) {
  Knowledge knowledge;
  knowledge.motivations.assign(spec.motivations.size(), {ClassifierSystem(layout)});
  for (const ActionSpec& action : spec.actions)
    knowledge.noise_seeds.push_back(HashText(0, action.name));
  SeedIdling(layout, knowledge);
  return knowledge;
}

Knowledge InitialKnowledge(const ArchetypeSpec& spec, const Layout& layout) {
  Knowledge knowledge = EmptyKnowledge(spec, layout);
  for (int motivation = 0; motivation < layout.motivation_count; ++motivation) {
    for (int listed = 0; listed < std::ssize(spec.motivations[motivation].rules); ++listed) {
      AddListedRule(spec, layout, motivation, listed, knowledge.motivations[motivation].rules);
    }
  }
  return knowledge;
}

int AddListedRule(const ArchetypeSpec& spec, const Layout& layout, int motivation, int listed,
                  ClassifierSystem& rules) {
  const RuleSpec& source = spec.motivations[motivation].rules[listed];
  const int rule = rules.Add(layout, source);
  rules.strength(rule) = layout.listed[motivation][listed].strength;
  rules.record(rule).listed = static_cast<int16_t>(listed);
  return rule;
}

void SeedIdling(const Layout& layout, Knowledge& knowledge) {
  knowledge.noise_seeds.resize(layout.action_count);
  for (const std::vector<int>& users : layout.channel_users) {
    uint64_t sum = 0;
    for (const int action : users) sum += knowledge.noise_seeds[action];
    knowledge.noise_seeds.push_back(Mix(sum));
  }
}

int RuleLimit(const LearningSpec& learning, const ClassifierSystem& rules) {
  int permanent = 0;
  for (int rule = 0; rule < rules.size(); ++rule) permanent += rules.IsPermanent(rule) ? 1 : 0;
  return std::max(learning.max_rules, permanent + learning.max_rules / 5);
}

}  // namespace mhics::internal
