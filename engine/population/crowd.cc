#include "mhics/engine/population/crowd.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/internal/frame/lanes.h"

namespace mhics {

static_assert(kLanes == internal::kLaneCount);

int LaneOf(const Member& member) { return internal::LaneNumber(member.state()); }

bool DecidesInLanes(const Brain& brain, double time) {
  return internal::InLanes(brain.state(), time);
}

void KeepExperience(Brain& brain, bool keep) {
  std::optional<internal::Experience>& outbox = brain.state().crowd.outbox;
  if (!keep) outbox.reset();
  if (keep && !outbox) outbox.emplace();
}

std::optional<uint64_t> KeptTicks(const Brain& brain) {
  const internal::Crowd& crowd = brain.state().crowd;
  if (!crowd.outbox) return std::nullopt;
  const auto has_some = [](const internal::Lane& lane) { return !lane.experience.empty(); };
  if (crowd.outbox->empty() && std::ranges::none_of(crowd.lanes, has_some)) return std::nullopt;
  uint64_t ticks = crowd.outbox->ticks;
  for (const internal::Lane& lane : crowd.lanes) ticks += lane.experience.ticks;
  return ticks;
}

void RenewCopy(Brain original, Brain& copy) {
  internal::BrainState& state = original.state();
  const internal::Knowledge& own = copy.state().knowledge();
  if (state.inherited == nullptr && state.learned.floor.round == own.floor.round) {
    for (size_t m = 0; m < own.motivations.size(); ++m) {
      if (own.motivations[m].critic.peak == 0) continue;
      internal::AdoptCritic(own.motivations[m].critic, state.learned.motivations[m].critic);
    }
  }
  state.crowd = std::move(copy.state().crowd);
  copy = std::move(original);
}

}  // namespace mhics
