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
  return {{"level", group.motivations[motivation].means.level},
          {"rules", group.motivations[motivation].means.rules},
          {"totals", std::move(totals)}};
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
           {"learning", GroupJson(totals.groups[kLearningGroup], m, curves[kLearningGroup])},
           {"control", GroupJson(totals.groups[kControlGroup], m, curves[kControlGroup])}});
    }
    archetypes.push_back({{"name", spec.name},
                          {"hours", Played(totals) / 3600},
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
        curves[g].Add({.played = Played(totals),
                       .seconds = group.npc_seconds,
                       .reward = group.motivations[m].gain - group.motivations[m].loss});
      }
    }
  }
  return archetypes;
}

}  // namespace mhics::inspector
