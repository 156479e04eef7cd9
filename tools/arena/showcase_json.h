#ifndef MHICS_TOOLS_ARENA_SHOWCASE_JSON_H_
#define MHICS_TOOLS_ARENA_SHOWCASE_JSON_H_

#include <nlohmann/json.hpp>

#include "mhics/tools/arena/experiment.h"

namespace mhics::arena {

// The `showcase` of docs/reports.md. For the arena's own use; any thread may call it.
nlohmann::ordered_json ShowcaseJson(const Outcome& outcome, const Showcase& showcase);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_SHOWCASE_JSON_H_
