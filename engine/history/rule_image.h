#ifndef MHICS_ENGINE_HISTORY_RULE_IMAGE_H_
#define MHICS_ENGINE_HISTORY_RULE_IMAGE_H_

#include <string_view>

#include "mhics/engine/archetype.h"
#include "mhics/engine/internal/state/knowledge.h"

namespace mhics::internal {

// From WriteRules: knowledge that decides as the original did, and has none of its evidence.
Knowledge ReadRules(const Archetype& archetype, std::string_view image);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_HISTORY_RULE_IMAGE_H_
