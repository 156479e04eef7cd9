#ifndef MHICS_CODEC_YAML_OUTRANKED_RULES_H_
#define MHICS_CODEC_YAML_OUTRANKED_RULES_H_

#include <vector>

#include "mhics/codec/yaml/archetype_warnings.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics::internal {

// Finds the authored rules that lose their resources to a higher priority wherever they match.
void WarnOfOutrankedRules(const ArchetypeSpec& spec, std::vector<ArchetypeWarning>& warnings);

}  // namespace mhics::internal

#endif  // MHICS_CODEC_YAML_OUTRANKED_RULES_H_
