// What a world's age does to its server: spawns, deletions, patches and snapshots.

#ifndef MHICS_TOOLS_BENCH_YEAR_H_
#define MHICS_TOOLS_BENCH_YEAR_H_

#include <memory>
#include <vector>

#include "mhics/engine/archetype.h"
#include "mhics/storage/store.h"
#include "mhics/tools/bench/machine.h"

namespace mhics::bench {

// The archetype with its first motivation's first rule made a little stronger for each patch. Every
// fiftieth also adds a perception.
ArchetypeSpec Patched(ArchetypeSpec spec, int patches);

struct BurstFigures {
  int spawns = 0;
  double budget_ratio = 0;   // The most memory that the burst added, over --memory-budget.
  double disk_bytes = 0;     // For each of them, after a stop.
  double deleted_share = 0;  // Of that space: what came back once all were deleted.
};

// NPCs that each live for three frames, as fast as the server takes them. The folder's "data" must
// be empty, as for the next.
absl::StatusOr<BurstFigures> PlayBurst(const std::shared_ptr<const Archetype>& archetype,
                                       int spawns, const ScratchFolder& folder,
                                       const Proceed& proceed);

// The server is restarted at the end of each.
struct Season {
  int last_day = 0;
  double disk_bytes = 0;
  double resident_bytes = 0;  // Before the restart.
  double start_seconds = 0;
  double spawns = 0;  // So far, as is the next.
  int patches = 0;
};

// Each day has its share of the spawns, a minute of play for 100 NPCs that live on, and a snapshot,
// of which a week's are kept. 300 days in 365 have a patch. Brains expire after a few seconds.
absl::StatusOr<std::vector<Season>> PlayYear(const Archetype& archetype, int days, int spawns_a_day,
                                             const ScratchFolder& folder, const Proceed& proceed);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_YEAR_H_
