// What the variations of a brain's trials do to a decision, and where new ones come from.

#ifndef MHICS_ENGINE_INTERNAL_TRIALS_VARIATIONS_H_
#define MHICS_ENGINE_INTERNAL_TRIALS_VARIATIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// A unit with this bit screens new variations, several at once. Most of them do harm, and what
// helps amid that harm need not help without it. So the other units confirm and retest.
inline constexpr uint64_t kScreeningUnit = uint64_t{1} << 32;

// Whether the stints of `unit` are evidence for the trial's present test.
bool IsTested(const Trial& trial, uint64_t unit);

// Whether they have the variation. Those that do not test it have it only if it is adopted.
bool Applies(const Trial& trial, uint64_t unit);

// A vote is the same as this discovered rule in every motivation. It outweighs any other strengths,
// but like them crosses no priority, `never` or `explore`.
RuleSpec RuleOf(const Variation& vote);

// Adds the votes that apply to the NPC to scratch.proposals.
void AddVotes(const Context& context, const NpcState& npc);

// What the archetype's Personality Factor is multiplied by. `trials` may be null.
double PersonalityScale(const Trials* trials, uint64_t unit, int motivation);

// "if health is low then avoid heal"
std::string Describe(const Archetype& archetype, const Variation& variation);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_TRIALS_VARIATIONS_H_
