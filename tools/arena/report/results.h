#ifndef MHICS_TOOLS_ARENA_REPORT_RESULTS_H_
#define MHICS_TOOLS_ARENA_REPORT_RESULTS_H_

#include <nlohmann/json.hpp>

#include "mhics/tools/arena/report/report.h"
#include "mhics/tools/arena/statistics.h"

namespace mhics::arena {

// All experiments, as an array that is not empty. Each has the required fields, with their types,
// and the tests that it lacked.
// For the report's own use; any thread may call it.
absl::StatusOr<nlohmann::ordered_json> ReadExperiments(std::span<const Results> results);

// A test, as the results hold it.
nlohmann::ordered_json TestJson(const SignedRankTest& test);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_REPORT_RESULTS_H_
