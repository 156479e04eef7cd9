#include "mhics/engine/death.h"

#include <vector>

#include "mhics/engine/internal/scratch.h"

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
  activity.elapsed = before.elapsed;
  activity.ran = before.ran;
  for (size_t m = 0; m < before.motivations.size(); ++m) {
    activity.motivations[m].reward = before.motivations[m].reward;
    activity.motivations[m].rules_made += before.motivations[m].rules_made;
    activity.motivations[m].rules_deleted += before.motivations[m].rules_deleted;
    activity.motivations[m].reheats += before.motivations[m].reheats;
  }
}

}  // namespace

absl::Status Die(Brain& brain, const Observation& last, Workspace& workspace, Decision& decision) {
  const std::vector<ActionRef> unavailable = EveryAction(*brain.archetype(), last);
  Observation dying = last;
  dying.unavailable = unavailable;
  if (absl::Status status = brain.Decide(dying, workspace, decision); !status.ok()) return status;

  const Activity before = workspace.activity();
  Decision nothing;
  absl::Status status = brain.Decide({.time = last.time, .unavailable = unavailable, .reset = true},
                                     workspace, nothing);
  AddActivity(before, workspace);
  return status;
}

absl::Status Die(Brain& brain, Member& member, const Observation& last, Workspace& workspace,
                 Decision& decision) {
  const std::vector<ActionRef> unavailable = EveryAction(*member.archetype(), last);
  Observation dying = last;
  dying.unavailable = unavailable;
  absl::Status status = member.Decide(brain, dying, workspace, decision);
  if (!status.ok()) return status;

  const Activity before = workspace.activity();
  status = member.Settle(brain, workspace);
  AddActivity(before, workspace);
  return status;
}

bool Leave(Brain& brain, Member& member, Workspace& workspace) {
  const std::optional<double> time = member.last_time();
  Decision unheard;
  return time && Die(brain, member, {.time = *time}, workspace, unheard).ok();
}

}  // namespace mhics
