#include "mhics/engine/internal/state/knowledge.h"

#include <algorithm>

#include "mhics/engine/internal/base/containers.h"
#include "mhics/engine/internal/base/random.h"

namespace mhics::internal {

size_t Knowledge::HeapBytes() const {
  size_t bytes = HeapBytesOf(motivations, logs, floor.comparisons, noise_seeds);
  for (const ChoiceLog& log : logs) bytes += log.HeapBytes();
  bytes += HeapBytesOf(trials.all, trials.means, trials.variances, trials.staleness);
  for (const MotivationKnowledge& motivation : motivations) {
    const Critic& critic = motivation.critic;
    bytes += motivation.rules.HeapBytes() +
             HeapBytesOf(motivation.fits, critic.values, critic.reward_cap.claims);
  }
  return bytes;
}

Knowledge EmptyKnowledge(const ArchetypeSpec& spec, const Layout& layout) {
  Knowledge knowledge;
  knowledge.logs.resize(layout.traits.fits ? layout.group_count : 0);
  knowledge.motivations.assign(
      spec.motivations.size(),
      {.rules = ClassifierSystem(layout), .fits = std::vector<Fit>(knowledge.logs.size())});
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

void DropEvidence(const Layout& layout, int motivation, int group, Knowledge& knowledge) {
  MotivationKnowledge& known = knowledge.motivations[motivation];
  const float persistence = known.fits[group].persistence;
  known.fits[group] = {.used_up = knowledge.logs[group].size(),
                       .going_on = {.carried = persistence},
                       .persistence = persistence};
  for (int rule = 0; rule < known.rules.size(); ++rule) {
    if (known.rules.GroupOf(layout, rule) != group) continue;
    const float authored = AuthoredStrength(layout, motivation, known.rules.record(rule));
    known.rules.estimate(rule) = {.carried = known.rules.vote(rule).strength - authored};
    known.rules.set_folded(rule, {});
  }
}

void DropEvidence(const Layout& layout, Knowledge& knowledge) {
  for (int group = 0; group < std::ssize(knowledge.logs); ++group) {
    knowledge.logs[group] = {};
    for (int m = 0; m < layout.motivation_count; ++m) DropEvidence(layout, m, group, knowledge);
  }
}

float Persistence(const ArchetypeSpec& spec, const Layout& layout, const Knowledge& knowledge,
                  int action) {
  if (layout.IsIdle(action)) return 0;
  double learned = 0;
  double weights = 0;
  for (int m = 0; layout.traits.fits && m < layout.motivation_count; ++m) {
    const double weight = spec.motivations[m].personality;
    learned += weight * knowledge.motivations[m].fits[layout.actions[action].group].persistence;
    weights += weight;
  }
  return static_cast<float>(std::min(
      kMaxSetting, spec.actions[action].persistence + (weights > 0 ? learned / weights : 0)));
}

double HourlyScale(const Layout& layout, const Floor& floor) {
  return 3600 / (layout.traits.tick_length * (floor.fullness.mean > 0 ? floor.fullness.mean : 1));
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
