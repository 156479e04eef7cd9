// The floor. A fit rests on a critic and on single choices, and either can mislead it. So an NPC
// plays in stints, some by its learned strengths and some by the archetype's rules alone, which are
// its baseline, and the game's own signals decide how often it plays each.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_FLOOR_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_FLOOR_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal::actor_critic {

bool HasBaseline(const ArchetypeSpec& spec);

// At a decision: ends the NPC's stint if its time is up, and begins one if it has none.
void ChangeStint(const Context& context, Knowledge& knowledge, NpcState& npc);

// Judges the NPC's stint, however short it was.
void EndStint(const Context& context, Knowledge& knowledge, NpcState& npc);

// Learns from a stint that has ended, and adds it to the context's experience.
void JudgeStint(const Context& context, const Stint& stint, Knowledge& knowledge);

// Falls back, or recovers, if the stints so far say so.
void ReviewLead(const Context& context, Floor& floor);

// Starts the comparison again, when the learned play has become another.
void RestartComparison(Floor& floor);

// The standard error of a motivation's lead. Infinite until there are enough stints.
double LeadError(const Floor& floor, int motivation);

// By how many standard errors the learned play leads, over all motivations.
double Lead(const ArchetypeSpec& spec, const Floor& floor);

// The share of stints that are now given to the baseline.
double BaselineShare(const ArchetypeSpec& spec, const Knowledge& knowledge);

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_FLOOR_H_
