#include "mhics/tools/arena/showcase_json.h"

#include <cmath>
#include <map>

#include "mhics/tools/arena/summary.h"

namespace mhics::arena {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kLeadingRules = 8;
constexpr size_t kMostBrains = 8;

// Enough digits for a plot.
double Rounded(double value) { return std::round(value * 1e5) / 1e5; }

Json Intensities(const std::vector<IntensitySample>& samples) {
  Json json = Json::array();
  for (const IntensitySample& sample : samples) {
    for (size_t i = 0; i < sample.motivations.size(); ++i) {
      const Intensity& intensity = sample.motivations[i];
      json[i]["motivation"] = intensity.motivation;
      if (intensity.tie) json[i]["tie"] = *intensity.tie;
      json[i]["points"].push_back(
          {Rounded(sample.time / kSecondsPerHour), Rounded(intensity.value)});
    }
  }
  return json;
}

Json ToJson(const KnownRule& rule) {
  Json json = {{"rule", rule.text}, {"strength", rule.strength}, {"authored", rule.authored}};
  if (!rule.name.empty()) json["name"] = rule.name;
  if (rule.eval > 0) json["eval"] = Rounded(rule.eval);
  return json;
}

Json ToJson(const KnownMotivation& known) {
  std::map<std::string, int> by_action;
  Json evaluated = Json::array();
  for (const KnownRule& rule : known.rules) {
    ++by_action[rule.action];
    if (rule.authored && rule.eval > 0) evaluated.push_back(ToJson(rule));
  }
  Json leading = Json::array();
  for (const KnownRule& rule : LeadingRules(known.rules, kLeadingRules)) {
    leading.push_back(ToJson(rule));
  }
  return {{"name", known.name},
          {"rules_by_action", by_action},
          {"leading_rules", leading},
          {"evaluated_rules", evaluated}};
}

Json ToJson(const Shot& shot) {
  Json actors = Json::array();
  for (size_t npc = 0; npc < shot.scene.actors.size(); ++npc) {
    const Scene::Actor& actor = shot.scene.actors[npc];
    actors.push_back(
        {actor.x, actor.y, actor.health, actor.aims_at, actor.shooting ? 1 : 0, shot.actions[npc]});
  }
  Json flags = Json::array();
  for (const Scene::Flag& flag : shot.scene.flags) flags.push_back({flag.x, flag.y, flag.carrier});
  return {{"time", Rounded(shot.time)},
          {"scores", shot.scene.scores},
          {"actors", actors},
          {"flags", flags},
          {"medkits", shot.scene.medkits}};
}

}  // namespace

Json ShowcaseJson(const Outcome& outcome, const Showcase& showcase) {
  Json json = {{"seed", outcome.seed},
               {"actions", showcase.actions},
               {"intensities", Intensities(showcase.intensities)},
               {"roles", showcase.roles}};
  for (size_t i = 0; i < std::min(outcome.brains.size(), kMostBrains); ++i) {
    Json brain = {{"id", outcome.brains[i].id}, {"motivations", Json::array()}};
    for (const KnownMotivation& known : outcome.brains[i].motivations) {
      brain["motivations"].push_back(ToJson(known));
    }
    json["brains"].push_back(std::move(brain));
  }
  if (!showcase.map.empty()) json["map"] = showcase.map;
  for (const Replay& replay : showcase.replays) {
    Json shots = Json::array();
    for (const Shot& shot : replay.shots) shots.push_back(ToJson(shot));
    json["replays"].push_back({{"name", replay.name}, {"shots", std::move(shots)}});
  }
  return json;
}

}  // namespace mhics::arena
