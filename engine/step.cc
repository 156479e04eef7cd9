#include "mhics/engine/step.h"

#include <algorithm>
#include <vector>

#include "mhics/engine/internal/frame/stillness.h"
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

uint32_t QuietMilliseconds(const Brain& brain, const Member* member) {
  const internal::NpcState& npc = member != nullptr ? member->state() : brain.state().npc;
  if (!npc.last_time) return 0;
  // The rest of `max_gap` is for a game that takes the NPC over from one that has left it out.
  const double seconds =
      std::min(internal::QuietUntil(brain.state(), npc) - *npc.last_time - 2 * kTimeSlack,
               brain.archetype()->spec().learning.max_gap / 2);
  return static_cast<uint32_t>(std::max(0.0, seconds * 1000));
}

void KeepStill(Brain& brain, Member* member, double time) {
  internal::NpcState& npc = member != nullptr ? member->state() : brain.state().npc;
  const double passed = time - npc.last_time.value_or(time);
  if (passed > 0 && passed < QuietMilliseconds(brain, member) / 1000.0) npc.KeepStill(time);
}

bool Leave(Brain& brain, Member& member, Workspace& workspace) {
  const std::optional<double> time = member.last_time();
  Decision ignored;
  return time && Step(brain, &member, {.time = *time, .watch = member.state().watching},
                      /*died=*/true, workspace, ignored)
                     .ok();
}

}  // namespace mhics
