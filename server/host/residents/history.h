#ifndef MHICS_SERVER_HOST_RESIDENTS_HISTORY_H_
#define MHICS_SERVER_HOST_RESIDENTS_HISTORY_H_

#include <cstddef>
#include <deque>
#include <memory>

#include "mhics/engine/explanation.h"
#include "mhics/engine/observation.h"
#include "mhics/server/host/archetypes/version.h"

namespace mhics {

inline constexpr size_t kMaxHistoryLength = 1000;
inline constexpr size_t kMaxHistoryBytes = size_t{16} << 20;
inline constexpr size_t kMaxHistories = 64;

struct PastDecision {
  const ArchetypeVersion* version = nullptr;  // Whose positions the other two use.
  Explanation explanation;
  Decision decision;
};

// One NPC's last decisions, oldest first. A copy shares the entries, which are immutable.
struct History {
  void Add(PastDecision decision);
  // Drops the oldest past `length` or kMaxHistoryBytes. No size costs it the newest.
  void Trim();

  size_t length = 0;  // The most that it keeps.
  size_t bytes = 0;   // Roughly, of `decisions`.
  std::deque<std::shared_ptr<const PastDecision>> decisions;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_RESIDENTS_HISTORY_H_
