#include "mhics/engine/step.h"

#include <vector>

#include "mhics/engine/internal/state/scratch.h"

namespace mhics {
namespace {

// Begins with the frame's own entries, so that they are checked as in any other frame.
std::vector<ActionRef> EveryAction(const Archetype& archetype, const Observation& last) {
  std::vector<ActionRef> actions(last.unavailable.begin(), last.unavailable.end());
  for (int action = 0; action < std::ssize(archetype.spec().actions); ++action) {
    actions.push_back({.action = action});
  }
  return actions;
}

void AddActivity(const Activity& before, Workspace& workspace) {
  Activity& activity = workspace.scratch().activity;
  activity.decided = true;
  activity.watched = Activity::Watched::kNo;
  activity.progressed = true;
  activity.elapsed = before.elapsed;
  activity.ran = before.ran;
  activity.fell_back |= before.fell_back;
  for (size_t m = 0; m < before.motivations.size(); ++m) {
    activity.motivations[m].reward = before.motivations[m].reward;
    activity.motivations[m].rules_made += before.motivations[m].rules_made;
    activity.motivations[m].rules_deleted += before.motivations[m].rules_deleted;
    activity.motivations[m].reheats += before.motivations[m].reheats;
  }
}

}  // namespace

absl::Status Step(Brain& brain, Member* member, const Observation& observation, bool died,
                  Workspace& workspace, Decision& decision) {
  const auto decide = [&](const Observation& seen) {
    return member != nullptr ? member->Decide(brain, seen, workspace, decision)
                             : brain.Decide(seen, workspace, decision);
  };
  if (!died) return decide(observation);

  const std::vector<ActionRef> unavailable = EveryAction(*brain.archetype(), observation);
  Observation dying = observation;
  dying.unavailable = unavailable;
  dying.did = {};
  // A member that goes without playing on has left, which says nothing of how well it played.
  const bool leaves = member != nullptr && member->last_time() == dying.time;
  if (absl::Status status = decide(dying); !status.ok()) return status;
  if (leaves) member->state().credit.stint.atypical = true;

  const Activity before = workspace.activity();
  Decision nothing;
  absl::Status status = member != nullptr ? member->Settle(brain, workspace)
                                          : brain.Decide({.time = dying.time,
                                                          .unavailable = unavailable,
                                                          .reset = true,
                                                          .watch = dying.watch},
                                                         workspace, nothing);
  AddActivity(before, workspace);
  return status;
}

bool Leave(Brain& brain, Member& member, Workspace& workspace) {
  const std::optional<double> time = member.last_time();
  Decision ignored;
  return time && Step(brain, &member, {.time = *time, .watch = member.state().watching},
                      /*died=*/true, workspace, ignored)
                     .ok();
}

}  // namespace mhics
