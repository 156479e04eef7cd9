// Pages and pictures, made from nothing but the JSON that docs/arena.md describes, so that any
// game's results can be shown. Any thread may call these.

#ifndef MHICS_TOOLS_ARENA_REPORT_REPORT_H_
#define MHICS_TOOLS_ARENA_REPORT_REPORT_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace mhics::arena {

// The JSON of one experiment, or of a list of them.
struct Results {
  std::string source;  // Names it in a message.
  std::string json;
};

// Each covers all the experiments of all `results`, and fails with kInvalidArgument if some JSON is
// not such results.

// One HTML file that needs no other.
absl::StatusOr<std::string> ReportPage(std::span<const Results> results);

// The learning curves, as an SVG that is legible on a light or a dark page.
absl::StatusOr<std::string> CurveSvg(std::span<const Results> results);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_REPORT_REPORT_H_
