#ifndef MHICS_SERVER_HOST_RESIDENTS_LIMITS_H_
#define MHICS_SERVER_HOST_RESIDENTS_LIMITS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics {

// What a server refuses. Each has a flag of the same name, and
// docs/guarantees.md says what happens at each.
struct Limits {
  size_t max_request_size = size_t{4} << 20;
  size_t max_request_npcs = 100'000;
  size_t max_targets = kMaxTargets;  // Of one NPC. The engine takes no more than this default.
  size_t max_streams = 4096;
  size_t max_decide_calls = 4096;  // Under way at once.
  size_t max_stream_npcs = 250'000;
  size_t max_resident_npcs = 1'000'000;       // Brains, members, and ids that are being read.
  size_t max_restore_size = size_t{4} << 30;  // Of the brains as stored.
  size_t max_import_record_size = size_t{64} << 20;
};

inline absl::Status CheckTargets(size_t count, const Limits& limits) {
  if (count <= limits.max_targets) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(count, " targets are more than the limit of ", limits.max_targets));
}

// The size of a listing's page for a caller who asks for `asked`; 0 asks for the most.
inline int PageSize(uint32_t asked) {
  constexpr uint32_t kMost = 1000;
  return static_cast<int>(asked == 0 ? kMost : std::min(asked, kMost));
}

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_LIMITS_H_
