#ifndef MHICS_ARENA_REPORT_RESULTS_H_
#define MHICS_ARENA_REPORT_RESULTS_H_

#include <nlohmann/json.hpp>

#include "mhics/arena/report/report.h"

namespace mhics::arena {

// All experiments, as an array that is not empty. Each has the required fields, with their types.
// For the report's own use; any thread may call it.
absl::StatusOr<nlohmann::ordered_json> ReadExperiments(std::span<const Results> results);

}  // namespace mhics::arena

#endif  // MHICS_ARENA_REPORT_RESULTS_H_
