#include "mhics/tools/train/probe.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "mhics/codec/util/status_macros.h"

namespace mhics::train {
namespace {

constexpr int kMostTimers = 32;
constexpr size_t kFewestRuns = 3;
constexpr double kMostDropped = 0.02;  // Of the runs of an action that has a commitment.
constexpr double kLongestCommit = 30;

// The game seconds for which an action ran, whenever it did not simply become impossible.
struct Runs {
  std::vector<double> finished;
  std::vector<double> dropped;
};

// For how long the AI sticks to an action: to its end if it all but never drops it, or else for the
// one time after which it nearly always does, as in a game that reports no finishes.
double Commitment(Runs runs, double frame_time) {
  std::ranges::sort(runs.finished);
  std::ranges::sort(runs.dropped);
  const auto at = [](const std::vector<double>& times, double share) {
    return times[static_cast<size_t>(share * static_cast<double>(times.size() - 1))];
  };
  const size_t count = runs.finished.size() + runs.dropped.size();
  if (count < kFewestRuns) return 0;
  double commit = 0;
  if (static_cast<double>(runs.dropped.size()) <= kMostDropped * static_cast<double>(count)) {
    commit = at(runs.finished, 1 - kMostDropped);
    commit = commit > 1.5 * frame_time ? std::ceil(commit * 10 - 0.01) / 10 : 0;
  } else if (runs.finished.empty() &&
             at(runs.dropped, 0.9) - at(runs.dropped, kMostDropped) < frame_time / 2) {
    commit = at(runs.dropped, kMostDropped);
    commit = commit > 1.5 * frame_time ? std::floor(commit * 10 + 0.01) / 10 : 0;
  }
  return commit <= kLongestCommit ? commit : 0;
}

// Rules with a priority above 0 say what must hold, so they stay.
ArchetypeSpec WithoutRules(ArchetypeSpec spec) {
  for (MotivationSpec& motivation : spec.motivations) {
    std::erase_if(motivation.rules, [](const RuleSpec& rule) { return rule.priority <= 0; });
  }
  spec.learning.learner = Learner::kActorCritic;
  if (!std::exchange(spec.export_id, "").empty()) {
    spec.learning.mode = Mode::kDiscover;
    for (ActionSpec& action : spec.actions) action.persistence = 0;
  }
  spec.extends = spec.overrides = "";
  return spec;
}

void AddTimer(const Archetype& designed, std::optional<int> since, ArchetypeSpec& spec,
              Probe& probe) {
  const std::string name = "since_" + (since ? spec.actions[*since].name : "reset");
  const auto does_the_same = [&](const PerceptionSpec& perception) {
    return perception.kind == PerceptionKind::kTimer && perception.action == since;
  };
  // An action called `reset` could not be told from the word.
  if (probe.timers == kMostTimers || name.size() > kMaxNameBytes || designed.FindPerception(name) ||
      (since && name == "since_reset") || std::ranges::any_of(spec.perceptions, does_the_same) ||
      spec.perceptions.size() + spec.target_perceptions.size() >= kMaxPerceptions / 2) {
    return;
  }
  InsertPerception({.name = name, .kind = PerceptionKind::kTimer, .action = since},
                   probe.first_timer + probe.timers++, spec);
}

}  // namespace

absl::StatusOr<Probe> MakeProbe(const Demonstrations& demonstrations) {
  const Archetype& designed = *demonstrations.archetype();
  Probe probe = {.base = WithoutRules(designed.spec())};
  std::vector<Runs> runs(probe.base.actions.size());
  std::map<uint32_t, std::vector<TimedAction>> running;  // By NPC.
  double frame_times = 0;
  RETURN_IF_ERROR(demonstrations.Replay(demonstrations.archetype(), [&](const Watched& frame) {
    const Observation& seen = frame.observation;
    std::vector<TimedAction>& own = running[frame.npc];
    std::erase_if(own, [&](const TimedAction& run) {
      const auto& [ref, since] = run;
      const bool finished = Lists(seen.finished, ref);
      const bool cut_off = frame.activity.elapsed == 0 || Lists(seen.unavailable, ref) ||
                           Lists(seen.refused, ref) ||
                           (ref.target && std::ranges::count(seen.targets, *ref.target) == 0);
      if (!finished && !seen.reset && std::ranges::count(seen.did, ref) > 0) return false;
      if (!frame.held_out && (finished || !cut_off)) {
        Runs& of_action = runs[ref.action];
        (finished ? of_action.finished : of_action.dropped).push_back(seen.time - since);
      }
      return true;
    });
    for (const ActionRef& ref : seen.did) {
      if (std::ranges::count(own, ref, &TimedAction::ref) == 0) own.push_back({ref, seen.time});
    }
    if (frame.held_out) return;
    ++(frame.activity.did_changed ? probe.changes : probe.steady);
    probe.targets += seen.targets.size();
    frame_times += frame.activity.elapsed;
  }));

  const double frame_time = frame_times / std::max<double>(1, probe.changes + probe.steady);
  for (size_t action = 0; action < runs.size(); ++action) {
    double& commit = probe.base.actions[action].commit;
    if (commit == 0) commit = Commitment(runs[action], frame_time);
  }
  ArchetypeSpec spec = probe.base;
  probe.first_timer =
      static_cast<int>(std::ranges::count(spec.perceptions, false, &PerceptionSpec::is_derived));
  AddTimer(designed, std::nullopt, spec, probe);
  for (int action = 0; action < std::ssize(runs); ++action) {
    if (!runs[action].finished.empty()) AddTimer(designed, action, spec, probe);
  }
  ASSIGN_OR_RETURN(probe.archetype, Archetype::Create(std::move(spec)));
  return probe;
}

}  // namespace mhics::train
