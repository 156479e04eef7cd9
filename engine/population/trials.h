// What a shared brain's trials have found.

#ifndef MHICS_ENGINE_POPULATION_TRIALS_H_
#define MHICS_ENGINE_POPULATION_TRIALS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// A variation that fresh games have confirmed. The brain plays by it, and so does its baseline.
struct Adoption {
  std::string text;           // "if health is low then avoid heal"
  std::vector<double> gains;  // By motivation: in reward in a game hour, or as a fall in the need.
  double evidence = 0;        // The gain over all motivations, in standard errors.
  uint32_t retests = 0;       // That it has passed.
  std::string line;           // All of that in words.
};

struct TrialStanding {
  double share = 0;  // Of the stints that begin now.
  uint32_t tried = 0;
  uint32_t racing = 0;
  std::vector<Adoption> adoptions;  // Oldest first.
};

TrialStanding TrialsOf(const Brain& brain);

// These allocate nothing.
uint32_t RacingCount(const Brain& brain);
uint32_t AdoptedCount(const Brain& brain);
bool PlaysInTrials(const Member& member);

// A line for each adoption and each withdrawal since the last call; at most the first 64.
std::vector<std::string> TakeTrialNews(Brain& brain);

}  // namespace mhics

#endif  // MHICS_ENGINE_POPULATION_TRIALS_H_
