// What is valid in an archetype, but is unlikely to be what its designer meant.

#ifndef MHICS_CODEC_YAML_ARCHETYPE_WARNINGS_H_
#define MHICS_CODEC_YAML_ARCHETYPE_WARNINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mhics/engine/archetype.h"

namespace mhics {

struct ArchetypeWarning {
  enum class Subject : uint8_t { kPerception, kTargetPerception, kAction, kRule };

  Subject subject = Subject::kRule;
  int index = 0;  // The subject's position in its list; for a rule, that of its motivation.
  int rule = 0;   // A rule's position in its motivation.
  std::string message;
};

// Finds rules that can never take effect, actions that can never start, memories and timers that
// can never change, and what nothing can use. The work is bounded: what would take too long to
// prove is left unreported. A subject is never a derived perception.
std::vector<ArchetypeWarning> FindArchetypeWarnings(const Archetype& archetype);

// In mode: discover, a perception that no condition reads may be meant for the brain to find a use
// for, so it is no fault. This names all of them, with the first as its subject.
std::optional<ArchetypeWarning> FindPerceptionsLeftToDiscovery(const Archetype& archetype);
// The same for the actions that no rule proposes.
std::optional<ArchetypeWarning> FindActionsLeftToDiscovery(const Archetype& archetype);

}  // namespace mhics

#endif  // MHICS_CODEC_YAML_ARCHETYPE_WARNINGS_H_
