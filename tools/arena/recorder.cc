#include "mhics/tools/arena/recorder.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/summary.h"

namespace mhics::arena {
namespace {

constexpr int kMaxRecordedNpcs = 8;
constexpr int kLeadingRules = 8;
constexpr int kIntensitySamples = 144;
constexpr double kReplaySeconds = 180;
constexpr double kShotsPerSecond = 2;

// Enough digits for a plot.
double Rounded(double value) { return std::round(value * 1e5) / 1e5; }

bool IsAuthored(const v1::RuleReport& rule) {
  return rule.origin() != v1::RuleSpec::ORIGIN_DISCOVERED;
}

nlohmann::ordered_json RuleJson(const v1::RuleReport& rule) {
  nlohmann::ordered_json json = {
      {"rule", rule.text()}, {"strength", rule.strength()}, {"authored", IsAuthored(rule)}};
  if (!rule.name().empty()) json["name"] = rule.name();
  if (rule.eval() > 0) json["eval"] = Rounded(rule.eval());
  return json;
}

nlohmann::ordered_json MotivationJson(const v1::MotivationReport& known) {
  std::map<std::string, int> by_action;
  auto evaluated = nlohmann::ordered_json::array();
  for (const v1::RuleReport& rule : known.rules()) {
    ++by_action[rule.action()];
    if (IsAuthored(rule) && rule.eval() > 0) evaluated.push_back(RuleJson(rule));
  }
  auto leading = nlohmann::ordered_json::array();
  for (const v1::RuleReport& rule : LeadingRules(known, kLeadingRules)) {
    leading.push_back(RuleJson(rule));
  }
  return {{"name", known.name()},
          {"rules_by_action", by_action},
          {"leading_rules", leading},
          {"evaluated_rules", evaluated}};
}

}  // namespace

MatchRecorder::MatchRecorder(const Task& task, const World& world, Driver& measured, int seconds)
    : world_(world),
      measured_(measured),
      seconds_(seconds),
      map_(world.DrawMap()),
      positions_(std::min(task.npcs, kMaxRecordedNpcs)) {
  for (size_t npc = 0; npc < positions_.size(); ++npc) {
    for (const ActionSpec& action : measured.ArchetypeOf(npc).spec().actions) {
      positions_[npc].push_back(std::ranges::find(actions_, action.name) - actions_.begin());
      if (positions_[npc].back() == actions_.size()) actions_.push_back(action.name);
    }
  }
  roles_.assign(positions_.size(), std::vector<double>(actions_.size()));
}

void MatchRecorder::Record(std::span<const Observation> observations,
                           std::span<const Decision> decisions) {
  const double time = observations.front().time;
  if (time >= next_sample_ && status_.ok()) SampleIntensities(time);
  if (time >= next_shot_ && !map_.empty()) RecordShot(time, decisions);
  if (time < 0.75 * seconds_) return;
  ++role_frames_;
  for (size_t npc = 0; npc < roles_.size(); ++npc) {
    for (const ChosenAction& chosen : decisions[npc].actions) {
      ++roles_[npc][positions_[npc][chosen.ref.action]];
    }
  }
}

absl::StatusOr<MatchRecorder::Json> MatchRecorder::Finish(uint64_t seed,
                                                          std::span<const BrainReport> brains) && {
  if (status_.ok()) SampleIntensities(seconds_);
  RETURN_IF_ERROR(status_);
  for (std::vector<double>& role : roles_) {
    for (double& share : role) share /= static_cast<double>(std::max<int64_t>(role_frames_, 1));
  }
  Json json = {{"seed", seed}, {"actions", actions_}};
  json["intensities"] = std::move(intensities_);
  json["roles"] = roles_;
  for (size_t i = 0; i < std::min(brains.size(), roles_.size()); ++i) {
    json["brains"][i]["id"] = brains[i].summary().id();
    for (const v1::MotivationReport& known : brains[i].motivations()) {
      json["brains"][i]["motivations"].push_back(MotivationJson(known));
    }
  }
  if (map_.empty()) return json;
  json["map"] = map_;
  json["replays"] = {{{"name", "early"}, {"shots", std::move(shots_[0])}},
                     {{"name", "late"}, {"shots", std::move(shots_[1])}}};
  return json;
}

void MatchRecorder::SampleIntensities(double time) {
  next_sample_ += seconds_ / kIntensitySamples;
  const absl::StatusOr<BrainReport> brain = measured_.Sample();
  status_ = brain.status();
  const Archetype& archetype = *measured_.archetype();
  for (int m = 0; brain.ok() && m < brain->motivations_size(); ++m) {
    const v1::MotivationReport& report = brain->motivations(m);
    const double intensity = report.personality() * report.value();
    intensities_[m]["motivation"] = report.name();
    const std::optional<int> own = archetype.FindMotivation(report.name());
    if (own && archetype.spec().motivations[*own].signal == Signal::kScore) {
      intensities_[m]["tie"] = report.personality() / 2;  // When own and rival score alike.
    }
    intensities_[m]["points"].push_back({Rounded(time / kSecondsPerHour), Rounded(intensity)});
  }
}

void MatchRecorder::RecordShot(double time, std::span<const Decision> decisions) {
  next_shot_ = (std::floor(time * kShotsPerSecond) + 1) / kShotsPerSecond;
  const double length = std::min(kReplaySeconds, seconds_ / 2);
  if (time >= length && time < seconds_ - length) return;
  Json shot = {{"time", Rounded(time)}};
  world_.DrawShot(shot);
  for (size_t npc = 0; npc < decisions.size(); ++npc) {
    Json& actions = shot["actors"][npc].emplace_back(Json::array());
    for (const ChosenAction& chosen : decisions[npc].actions) actions.push_back(chosen.ref.action);
  }
  shots_[time < length ? 0 : 1].push_back(std::move(shot));
}

}  // namespace mhics::arena
