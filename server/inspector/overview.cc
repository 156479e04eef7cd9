#include "mhics/server/inspector/overview.h"

#include <chrono>
#include <nlohmann/json.hpp>

namespace mhics::inspector {
namespace {

using nlohmann::json;

// An arena match plays a game hour in a second.
constexpr std::chrono::milliseconds kSampleInterval(200);

double Played(const ArchetypeTotals& totals) {
  return totals.groups[kLearningGroup].npc_seconds + totals.groups[kControlGroup].npc_seconds;
}

json GroupJson(const GroupCounts& group, size_t motivation, const LearningCurve& curve) {
  json totals = json::array();
  for (const LearningCurve::Point& point : curve.points()) {
    totals.push_back({point.played / 3600, point.seconds / 60, point.reward});
  }
  const MotivationMeans& means = group.motivations[motivation].means;
  return {{"level", means.level},           {"rules", means.rules},
          {"learned", means.learned},       {"baseline", means.baseline},
          {"confidence", means.confidence}, {"totals", std::move(totals)}};
}

// Since the server started.
json PlayJson(const GroupCounts& group) {
  const auto mean = [&](double sum) {
    return group.sampled_seconds > 0 ? sum / group.sampled_seconds : 0;
  };
  return {{"baselineShare", mean(group.baseline_seconds)},
          {"fallbacks", group.fallbacks},
          {"trialShare", mean(group.trial_seconds)},
          {"wins", group.wins},
          {"losses", group.losses},
          {"skill", mean(group.skill_seconds)}};
}

}  // namespace

Overview::Overview(const Metrics& metrics, const HostStats& stats)
    : metrics_(metrics), stats_(stats), sampler_(kSampleInterval, [this] {
        const MutexLock lock(mutex_);
        Sample();
      }) {
  const MutexLock lock(mutex_);
  Sample();  // Every curve starts at zero, before the first frame.
}

std::string Overview::Json() {
  json archetypes = json::array();
  const MutexLock lock(mutex_);
  for (const ArchetypeTotals& totals : Sample()) {
    const ArchetypeSpec& spec = totals.archetype->spec();
    json motivations = json::array();
    for (size_t m = 0; m < spec.motivations.size(); ++m) {
      const Curves& curves = curves_[{spec.name, spec.motivations[m].name}];
      motivations.push_back(
          {{"name", spec.motivations[m].name},
           {"need", spec.motivations[m].signal == Signal::kNeed},
           {"learning", GroupJson(totals.groups[kLearningGroup], m, curves[kLearningGroup])},
           {"control", GroupJson(totals.groups[kControlGroup], m, curves[kControlGroup])}});
    }
    archetypes.push_back(
        {{"name", spec.name},
         {"hours", Played(totals) / 3600},
         {"play", PlayJson(totals.groups[kLearningGroup])},
         {"difficulty", spec.difficulty_target ? json(*spec.difficulty_target) : json()},
         {"motivations", std::move(motivations)}});
  }
  const json brains = {{"attached", stats_.attached_brains.load()},
                       {"resident", stats_.resident_brains.load()},
                       {"created", stats_.created.load()}};
  return json{{"brains", brains}, {"archetypes", std::move(archetypes)}}.dump(
      -1, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace);
}

std::vector<ArchetypeTotals> Overview::Sample() {
  std::vector<ArchetypeTotals> archetypes = metrics_.Learning();
  for (const ArchetypeTotals& totals : archetypes) {
    const ArchetypeSpec& spec = totals.archetype->spec();
    for (size_t m = 0; m < spec.motivations.size(); ++m) {
      Curves& curves = curves_[{spec.name, spec.motivations[m].name}];
      for (size_t g = 0; g < curves.size(); ++g) {
        const GroupCounts& group = totals.groups[g];
        const MotivationCounts& counts = group.motivations[m];
        // A need's rises and falls cancel out, so its curve is of its level.
        const bool need = spec.motivations[m].signal == Signal::kNeed;
        curves[g].Add({.played = Played(totals),
                       .seconds = need ? group.sampled_seconds : group.npc_seconds,
                       .reward = need ? counts.level_seconds / 60 : counts.gain - counts.loss});
      }
    }
  }
  return archetypes;
}

}  // namespace mhics::inspector
