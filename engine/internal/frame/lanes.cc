#include "mhics/engine/internal/frame/lanes.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "mhics/engine/internal/frame/skill.h"

namespace mhics::internal {
namespace {

// So many members at one game time are a crowd.
constexpr uint32_t kThrong = 256;
// Of a tick's choices. Evidence fades over some 40,000, so more would only cost time.
constexpr uint32_t kChoicesGathered = 500;

void OpenLanes(BrainState& brain) {
  Crowd& crowd = brain.crowd;
  const Knowledge& knowledge = brain.knowledge();
  if (!crowd.lanes.empty() && crowd.round == knowledge.floor.round) return;
  Lane lane;
  for (const MotivationKnowledge& known : knowledge.motivations) {
    lane.critics.push_back(known.critic);
    lane.critics.back().values.resize(brain.archetype->layout().vocabulary.literals());
  }
  crowd.lanes.assign(kLaneCount, lane);
  crowd.round = knowledge.floor.round;
}

void MoveOn(BrainState& brain, double time, Scratch& scratch) {
  Crowd& crowd = brain.crowd;
  uint32_t frames = std::exchange(crowd.frames, 0);
  for (Lane& lane : crowd.lanes) frames += std::exchange(lane.frames, 0);
  crowd.thronged |= frames >= kThrong;
  crowd.time = time;
  if (crowd.thronged && crowd.lanes.empty()) OpenLanes(brain);
  if (std::abs(time - crowd.gathered_at) + kTimeSlack <
      brain.archetype->layout().traits.tick_length) {
    return;
  }
  crowd.gathered_at = time;
  GatherLanes(brain, scratch);
  std::exchange(crowd.thronged, false) ? OpenLanes(brain) : crowd.lanes.clear();
}

}  // namespace

bool InLanes(const BrainState& brain, double time) {
  return !brain.crowd.lanes.empty() && brain.crowd.time == time &&
         (brain.inherited == nullptr || brain.mode() == Mode::kFrozen);
}

Lane* LaneFor(BrainState& brain, const NpcState& member, double time) {
  return member.member && InLanes(brain, time) ? &brain.crowd.lanes[LaneNumber(member)] : nullptr;
}

void CountMemberFrame(BrainState& brain, const NpcState& member, double time, Scratch& scratch) {
  if (!brain.archetype->layout().traits.fits) return;
  if (time != brain.crowd.time) MoveOn(brain, time, scratch);
  Lane* const lane = LaneFor(brain, member, time);
  uint32_t& frames = lane != nullptr ? lane->frames : brain.crowd.frames;
  frames = std::min(frames + 1, kThrong);
}

void GatherLanes(BrainState& brain, Scratch& scratch) {
  std::vector<Lane>& lanes = brain.crowd.lanes;
  if (lanes.empty()) return;
  std::vector<const Experience*> all;
  for (Lane& lane : lanes) {
    for (const Critic& critic : lane.critics) lane.experience.peaks.push_back(critic.peak);
    all.push_back(&lane.experience);
  }
  // The brain keeps a critic that is up to date, for when its lanes have gone.
  const Lane& busiest =
      *std::ranges::max_element(lanes, {}, [](const Lane& lane) { return lane.experience.ticks; });
  if (busiest.experience.ticks > 0 && brain.crowd.round == brain.knowledge().floor.round) {
    for (size_t m = 0; m < busiest.critics.size(); ++m) {
      AdoptCritic(busiest.critics[m], brain.MutableKnowledge().motivations[m].critic);
    }
  }
  Absorb(all, kChoicesGathered, brain, scratch);
  for (Lane& lane : lanes) lane.experience = {};
}

void Absorb(std::span<const Experience* const> all, uint32_t most_choices, BrainState& brain,
            Scratch& scratch) {
  const Archetype& archetype = *brain.archetype;
  const Context context = {.archetype = archetype,
                           .spec = archetype.spec(),
                           .layout = archetype.layout(),
                           .mode = brain.mode(),
                           .exploration = brain.exploration(),
                           .now = brain.crowd.time,
                           .scratch = scratch,
                           .shared = true,
                           .crowd = &brain.crowd};
  Experience* const outbox = context.experience();
  for (const Experience* experience : all) {
    if (outbox != nullptr) outbox->ticks += experience->ticks;
    for (const Encounter& encounter : experience->encounters) {
      if (outbox != nullptr) outbox->Add(encounter);
      if (const auto& target = context.spec.difficulty_target) {
        Steer(*target, encounter, brain.difficulty);
      }
    }
  }
  if (!context.learning()) return;
  scratch.activity.motivations.resize(context.layout.motivation_count);
  context.layout.learner->Absorb(context, all, most_choices, brain.MutableKnowledge());
}

}  // namespace mhics::internal
