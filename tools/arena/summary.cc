#include "mhics/tools/arena/summary.h"

#include <algorithm>
#include <cmath>

namespace mhics::arena {
namespace {

std::vector<double> LastQuarters(const std::vector<Outcome>& outcomes, size_t metric) {
  std::vector<double> values;
  values.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) values.push_back(outcome.match.last_quarter[metric]);
  return values;
}

template <typename Measure>
std::optional<Spread> SpreadIfMeasured(const std::vector<Outcome>& outcomes, Measure measure) {
  std::vector<double> values;
  for (const Outcome& outcome : outcomes) {
    if (const std::optional<double> value = measure(outcome)) values.push_back(*value);
  }
  if (values.empty()) return std::nullopt;
  return SpreadOf(values);
}

}  // namespace

Summary Summarize(const Experiment& experiment, const Outcomes& outcomes) {
  Summary summary;
  for (size_t second = 0; second < outcomes.size(); ++second) {
    const std::vector<Outcome>& own = outcomes[second];
    ContenderSummary& standing = summary.contenders.emplace_back();
    for (size_t metric = 0; metric < experiment.task->metrics.size(); ++metric) {
      standing.last_quarter.push_back(SpreadOf(LastQuarters(own, metric)));
    }
    standing.rules = SpreadIfMeasured(own, RulesKept);
    standing.recovery_hours =
        SpreadIfMeasured(own, [](const Outcome& outcome) { return outcome.match.recovery_hours; });
    standing.goal_seconds =
        SpreadIfMeasured(own, [](const Outcome& outcome) { return outcome.match.goal_seconds; });
    if (experiment.opponent != nullptr) standing.against_opponent = Wilcoxon(LastQuarters(own, 0));

    for (size_t first = 0; first < second; ++first) {
      if (!experiment.compare_learners &&
          experiment.contenders[first].learner != experiment.contenders[second].learner) {
        continue;
      }
      std::vector<double> differences = LastQuarters(own, 0);
      for (size_t seed = 0; seed < own.size(); ++seed) {
        differences[seed] -= outcomes[first][seed].match.last_quarter.front();
      }
      summary.comparisons.push_back({.first = first,
                                     .second = second,
                                     .median_difference = SpreadOf(differences).median,
                                     .test = Wilcoxon(differences)});
    }
  }
  return summary;
}

std::optional<double> RulesKept(const Outcome& outcome) {
  if (outcome.brains.empty()) return std::nullopt;
  size_t count = 0;
  for (const BrainReport& brain : outcome.brains) {
    for (const v1::MotivationReport& motivation : brain.motivations())
      count += motivation.rules().size();
  }
  return static_cast<double>(count) / static_cast<double>(outcome.brains.size());
}

std::vector<v1::RuleReport> LeadingRules(const v1::MotivationReport& motivation, int count) {
  std::vector<v1::RuleReport> rules(motivation.rules().begin(), motivation.rules().end());
  const auto weight = [](const v1::RuleReport& rule) {
    return rule.use() * std::abs(rule.strength());
  };
  std::stable_sort(
      rules.begin(), rules.end(),
      [&](const v1::RuleReport& a, const v1::RuleReport& b) { return weight(a) > weight(b); });
  if (std::ssize(rules) > count) rules.resize(count);
  return rules;
}

}  // namespace mhics::arena
