#include "mhics/engine/internal/frame/watching.h"

#include <algorithm>
#include <tuple>

#include "mhics/engine/internal/frame/resumption.h"
#include "mhics/engine/internal/frame/running_actions.h"

namespace mhics::internal {
namespace {

bool AreTied(const Scratch& scratch, const NpcState& npc, const ActionRef& a, const ActionRef& b) {
  const auto find = [&](const ActionRef& ref) {
    return std::ranges::find_if(scratch.candidates, [&](const Candidate& candidate) {
      return candidate.action == ref.action && candidate.slot == npc.SlotOf(ref);
    });
  };
  const auto one = find(a);
  const auto other = find(b);
  return one != scratch.candidates.end() && other != scratch.candidates.end() &&
         AreEquals(*one, *other) && one->executable_intensity == other->executable_intensity;
}

Activity::Watched CompareWith(std::span<const ActionRef> did, const Decision& decision,
                              const Scratch& scratch, const NpcState& npc) {
  using enum Activity::Watched;
  Activity::Watched watched = did.size() == decision.actions.size() ? kAgreed : kDisagreed;
  for (const ChosenAction& chosen : decision.actions) {
    const auto theirs = std::ranges::find(did, chosen.ref.action, &ActionRef::action);
    if (theirs != did.end() && *theirs == chosen.ref) continue;
    const bool tied = theirs != did.end() && AreTied(scratch, npc, *theirs, chosen.ref);
    watched = std::max(watched, tied ? kTied : kDisagreed);
  }
  return watched;
}

}  // namespace

void Follow(const Context& context, std::span<const ActionRef> did, const Decision& decision,
            NpcState& npc) {
  Activity& activity = context.scratch.activity;
  activity.watched = CompareWith(did, decision, context.scratch, npc);
  activity.did_changed = false;
  std::vector<TimedAction> running;
  for (const ActionRef& ref : did) {
    const auto before = std::ranges::find(npc.incumbents, ref, &Running::ref);
    const bool goes_on = before != npc.incumbents.end() && !before->pending;
    activity.did_changed |= !goes_on;
    if (npc.SlotOf(ref) >= 0) running.push_back({ref, goes_on ? before->started_at : context.now});
  }
  for (const Running& before : npc.incumbents) {
    if (before.pending || context.layout.actions[before.ref.action].is_sequence ||
        std::ranges::count(did, before.ref) > 0) {
      continue;
    }
    activity.did_changed = true;
    StartCooldown(context.layout, before.ref.action, context.now, npc);
  }
  if (activity.watched == Activity::Watched::kAgreed) return;
  // These explain this decision.
  const auto kept = std::tuple(npc.draws, npc.cooldowns, npc.backoffs);
  Decision ignored;
  Adopt(context, {.running = running}, npc, ignored);
  std::tie(npc.draws, npc.cooldowns, npc.backoffs) = kept;
  npc.DecideAtOnce();
}

}  // namespace mhics::internal
