// Trials. Credit for single choices cannot see what only a whole policy shows, so a shared brain
// also races variations on the outcomes of its members' stints. The design is factorial: a stint in
// the trials has a random few of all variations, and so is evidence on every one of them. Each is
// judged by sequential probability ratio tests: screened, then confirmed on fresh stints, and once
// adopted, retested for good.

#ifndef MHICS_ENGINE_INTERNAL_TRIALS_RACE_H_
#define MHICS_ENGINE_INTERNAL_TRIALS_RACE_H_

#include <string>
#include <vector>

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

inline constexpr size_t kMaxTrials = 64;  // Adopted ones included.

// The share of stints that are now in the trials.
double TrialShare(const ArchetypeSpec& spec, const Trials& trials);

// For a member's stint that has just begun. Those of a cohort end together, by the game's clock.
void EnrolStint(const Context& context, const Trials& trials, NpcState& npc);

// Call it at each decision.
void EndWashout(Stint& stint);

// Takes in a member's stint.
void Race(const Context& context, const Stint& stint, Knowledge& knowledge);

// Forgets the evidence of every test that is under way, and what is not adopted.
void RestartTrials(Trials& trials);

// An adoption's gains by motivation: in reward in a game hour, or as a fall in the need.
std::vector<double> GainsOf(const Archetype& archetype, const Floor& floor, const Trial& adopted);

// An adoption in words, with those.
std::string DescribeAdoption(const Archetype& archetype, const Floor& floor, const Trial& adopted);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_TRIALS_RACE_H_
