#include "mhics/engine/population/trials.h"

#include <utility>

#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/trials/race.h"
#include "mhics/engine/internal/trials/variations.h"

namespace mhics {

TrialStanding TrialsOf(const Brain& brain) {
  const Archetype& archetype = *brain.archetype();
  const internal::Knowledge& knowledge = brain.state().knowledge();
  TrialStanding standing = {.tried = knowledge.trials.tried};
  if (brain.mode() == Mode::kDiscover && brain.exploration() > 0 && !brain.last_time()) {
    standing.share = internal::TrialShare(archetype.spec(), knowledge.trials);
  }
  for (const internal::Trial& trial : knowledge.trials.all) {
    if (!trial.adopted()) {
      ++standing.racing;
      continue;
    }
    standing.adoptions.push_back(
        {.text = internal::Describe(archetype, trial.variation),
         .gains = internal::GainsOf(archetype, knowledge.floor, trial),
         .evidence = trial.evidence,
         .retests = trial.retests,
         .line = internal::DescribeAdoption(archetype, knowledge.floor, trial)});
  }
  return standing;
}

uint32_t RacingCount(const Brain& brain) {
  return brain.state().knowledge().trials.all.size() - AdoptedCount(brain);
}

uint32_t AdoptedCount(const Brain& brain) {
  return std::ranges::count_if(brain.state().knowledge().trials.all, &internal::Trial::adopted);
}

bool PlaysInTrials(const Member& member) { return member.state().credit.stint.unit != 0; }

std::vector<std::string> TakeTrialNews(Brain& brain) {
  return std::exchange(brain.state().crowd.news, {});
}

}  // namespace mhics
