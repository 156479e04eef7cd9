// Which actions can ever be chosen, and which memories and timers can ever change.

#ifndef MHICS_CODEC_YAML_REACHABILITY_H_
#define MHICS_CODEC_YAML_REACHABILITY_H_

#include <vector>

#include "mhics/codec/yaml/archetype_warnings.h"
#include "mhics/codec/yaml/cover_search.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// By action: the situations in which a brain may choose it, other than as a step. They point into
// `spec`. An action that is free for discovery has one, without conditions.
std::vector<CoverSearch::Clauses> WhereProposed(const ArchetypeSpec& spec);

// Finds the values that a memory never has and the timers that never start, and says why.
void WarnOfStuckState(const ArchetypeSpec& spec, std::vector<ArchetypeWarning>& warnings);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_REACHABILITY_H_
