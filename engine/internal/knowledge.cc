#include "mhics/engine/internal/knowledge.h"

#include <algorithm>

#include "mhics/engine/internal/actor_critic/tally.h"
#include "mhics/engine/internal/containers.h"
#include "mhics/engine/internal/paper/discovery.h"
#include "mhics/engine/internal/random.h"

namespace mhics::internal {

size_t Knowledge::HeapBytes() const {
  size_t bytes = HeapBytesOf(motivations, salts);
  for (const MotivationKnowledge& motivation : motivations) {
    const Critic& critic = motivation.critic;
    bytes += motivation.rules.HeapBytes() +
             HeapBytesOf(critic.values, critic.channels, critic.allowance.claims);
  }
  return bytes;
}

Knowledge EmptyKnowledge(const ArchetypeSpec& spec, const Layout& layout) {
  const int tally_size = spec.learning.learner == Learner::kPaper
                             ? paper::TallySize(layout.vocabulary)
                             : actor_critic::TallySize(layout.vocabulary);
  Knowledge knowledge;
  knowledge.motivations.assign(spec.motivations.size(), {ClassifierSystem(layout, tally_size)});
  for (const ActionSpec& action : spec.actions) knowledge.salts.push_back(HashText(0, action.name));
  SaltIdling(layout, knowledge);
  return knowledge;
}

Knowledge InnateKnowledge(const ArchetypeSpec& spec, const Layout& layout) {
  Knowledge knowledge = EmptyKnowledge(spec, layout);
  for (int motivation = 0; motivation < layout.motivation_count; ++motivation) {
    for (int listed = 0; listed < std::ssize(spec.motivations[motivation].rules); ++listed) {
      AddListedRule(spec, layout, motivation, listed, knowledge.motivations[motivation].rules);
    }
  }
  return knowledge;
}

double StartingStrength(const ArchetypeSpec& spec, const RuleSpec& rule) {
  const bool paper = spec.learning.learner == Learner::kPaper;
  return rule.strength.value_or(paper ? spec.learning.paper.initial_strength : 0);
}

int AddListedRule(const ArchetypeSpec& spec, const Layout& layout, int motivation, int listed,
                  ClassifierSystem& rules) {
  const RuleSpec& source = spec.motivations[motivation].rules[listed];
  const int rule = rules.Add(layout, source);
  rules.strength(rule) = static_cast<float>(StartingStrength(spec, source));
  rules.record(rule).listed = static_cast<int16_t>(listed);
  if (spec.learning.learner == Learner::kPaper) {
    rules.paper(rule).eval = static_cast<float>(spec.learning.paper.initial_eval);
  }
  return rule;
}

void SaltIdling(const Layout& layout, Knowledge& knowledge) {
  knowledge.salts.resize(layout.action_count);
  for (const std::vector<int>& users : layout.channel_users) {
    uint64_t sum = 0;
    for (const int action : users) sum += knowledge.salts[action];
    knowledge.salts.push_back(Mix(sum));
  }
}

int RuleLimit(const LearningSpec& learning, const ClassifierSystem& rules) {
  int permanent = 0;
  for (int rule = 0; rule < rules.size(); ++rule) permanent += rules.IsPermanent(rule) ? 1 : 0;
  return std::max(learning.max_rules, permanent + learning.max_rules / 5);
}

}  // namespace mhics::internal
