// What an NPC remembers of its frames.

#ifndef MHICS_ENGINE_LAST_INPUT_H_
#define MHICS_ENGINE_LAST_INPUT_H_

#include <optional>
#include <string>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// The last signals of one motivation.
struct LastSignals {
  std::optional<double> own;  // A score's `own`, or a need.
  std::optional<double> rival;
  std::optional<double> personality;
};

// Each of these is about `member`, or the brain's own NPC if that is null.

// The position of the value or band that one of its own perceptions has. Unset if never sent.
std::optional<int> LastValueOf(const Brain& brain, const Member* member, int perception);
// The number itself, if the archetype has a use for numbers and so keeps them.
std::optional<double> LastNumberOf(const Brain& brain, const Member* member, int perception);
// As the game last sent them.
const std::string& CohortOf(const Brain& brain, const Member* member);
std::optional<double> SentSkillOf(const Brain& brain, const Member* member);
// Whether NPCs of the archetype have anything on their Blackboard.
bool HasBlackboard(const Archetype& archetype);
Blackboard BlackboardOf(const Brain& brain, const Member* member);
const LastSignals& LastSignalsOf(const Brain& brain, const Member* member, int motivation);

}  // namespace mhics

#endif  // MHICS_ENGINE_LAST_INPUT_H_
