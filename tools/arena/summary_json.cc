#include <nlohmann/json.hpp>

#include "mhics/tools/arena/report/results.h"
#include "mhics/tools/arena/summary.h"

namespace mhics::arena {
namespace {

using Json = nlohmann::ordered_json;

// An infinite time is written as null.
Json ToJson(const Spread& spread) {
  return {{"median", spread.median}, {"min", spread.min}, {"max", spread.max}};
}

Json ToJson(const Task& task, const Metrics& metrics) {
  Json json;
  for (size_t i = 0; i < metrics.size(); ++i) json[task.metrics[i].name] = metrics[i];
  return json;
}

Json ToJson(const BrainReport& brain, int show_rules) {
  Json json = {{"id", brain.summary().id()}};
  for (const v1::MotivationReport& known : brain.motivations()) {
    Json motivation = {{"name", known.name()}, {"rules", known.rules().size()}};
    for (const v1::RuleReport& rule : LeadingRules(known, show_rules)) {
      motivation["leading_rules"].push_back(
          {{"rule", rule.text()}, {"strength", rule.strength()}, {"use", rule.use()}});
    }
    json["motivations"].push_back(motivation);
  }
  return json;
}

Json ToJson(const Task& task, const Outcome& outcome, int show_rules) {
  Json json = {{"seed", outcome.seed},
               {"last_quarter", ToJson(task, outcome.match.last_quarter)},
               {"whole", ToJson(task, outcome.match.whole)}};
  if (outcome.match.recovery_hours) json["recovery_hours"] = *outcome.match.recovery_hours;
  if (outcome.match.goal_seconds) json["goal_seconds"] = *outcome.match.goal_seconds;
  if (const std::optional<double> rules = RulesKept(outcome)) json["rules"] = *rules;
  for (const Metrics& hour : outcome.match.hours) json["hours"].push_back(ToJson(task, hour));
  for (const auto& [second, score] : outcome.match.curve) {
    json["curve"].push_back({static_cast<double>(second) / kSecondsPerHour, score});
  }
  for (const BrainReport& brain : outcome.brains)
    json["brains"].push_back(ToJson(brain, show_rules));
  return json;
}

Json ToJson(const Task& task, const Contender& contender, const ContenderSummary& standing) {
  Json json = {{"learner", contender.learner}};
  if (!contender.mode.empty()) json["mode"] = contender.mode;
  for (size_t i = 0; i < task.metrics.size(); ++i) {
    json["last_quarter"][task.metrics[i].name] = ToJson(standing.last_quarter[i]);
  }
  if (standing.recovery_hours) json["recovery_hours"] = ToJson(*standing.recovery_hours);
  if (standing.goal_seconds) json["goal_seconds"] = ToJson(*standing.goal_seconds);
  if (standing.rules) json["rules"] = ToJson(*standing.rules);
  if (standing.against_opponent) json["against_opponent"] = TestJson(*standing.against_opponent);
  return json;
}

Json ToJson(const Experiment& experiment, const Outcomes& outcomes, const JsonOptions& options) {
  const Task& task = *experiment.task;
  const Summary summary = Summarize(experiment, outcomes);
  Json json = {{"version", kResultsVersion},
               {"task", task.name},
               {"score_meaning", task.score_meaning},
               {"lower_is_better", task.lower_is_better},
               {"hours", static_cast<double>(experiment.seconds) / kSecondsPerHour},
               {"fps", experiment.frames_per_second},
               {"reward_scale", experiment.reward_scale}};
  if (experiment.opponent != nullptr) json["opponent"] = experiment.opponent->name;
  if (!experiment.setting.empty()) json["setting"] = experiment.setting;
  if (task.goal) {
    json["goal"] = {{"score", task.goal->score}, {"window_seconds", task.goal->window_seconds}};
  }
  for (size_t i = 0; i < outcomes.size(); ++i) {
    Json contender = ToJson(task, experiment.contenders[i], summary.contenders[i]);
    for (const Outcome& outcome : outcomes[i]) {
      contender["seeds"].push_back(ToJson(task, outcome, options.show_rules));
      if (options.whole && outcome.recording) contender["showcase"] = *outcome.recording;
    }
    json["contenders"].push_back(std::move(contender));
  }
  json["comparisons"] = Json::array();
  for (const Comparison& comparison : summary.comparisons) {
    Json entry = {{"first", comparison.first},
                  {"second", comparison.second},
                  {"median_difference", comparison.median_difference}};
    entry.update(TestJson(comparison.test));
    json["comparisons"].push_back(entry);
  }
  return json;
}

}  // namespace

std::string FormatJson(std::span<const Played> played, const JsonOptions& options) {
  Json all = {{"version", kResultsVersion}, {"experiments", Json::array()}};
  for (const auto& [experiment, outcomes] : played) {
    all["experiments"].push_back(ToJson(experiment, outcomes, options));
  }
  const Json& json = options.list || played.size() != 1 ? all : all["experiments"][0];
  return json.dump(options.whole ? -1 : 2, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace) +
         "\n";
}

}  // namespace mhics::arena
