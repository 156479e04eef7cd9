// The parts of `mhics bench` that open a host in its own process.

#ifndef MHICS_TOOLS_BENCH_IN_PROCESS_H_
#define MHICS_TOOLS_BENCH_IN_PROCESS_H_

#include <functional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/tools/bench/mature_brains.h"
#include "mhics/tools/bench/zone.h"

namespace mhics::bench {

// NPC frames in a second.
struct Throughputs {
  double one_thread = 0;
  double two_threads = 0;
};

// Two hosts read the brains that StoreMatureBrains put in `data_folder`, and take turns at the same
// frames for `seconds`, the first fifth of which do not count. It is an error if their replies
// differ. `proceed` is called now and then, and returns false to cancel.
absl::StatusOr<Throughputs> CompareThreads(std::span<const MatureBrain> mature_brains,
                                           const LoadOptions& load, const std::string& data_folder,
                                           double seconds,
                                           const std::function<bool(double share_done)>& proceed);

// The CPU time that attaching StoreMatureBrains' brains takes after 300 patches, over that before.
absl::StatusOr<double> CompareAttaches(const std::shared_ptr<const Archetype>& archetype, int npcs,
                                       const std::string& data_folder);

// Makes a store in which new NPCs are frozen: on the mature brain if `promoted`, and
// otherwise on their archetype's.
absl::Status StoreFrozenSpawns(const MatureBrain& mature_brain, bool promoted,
                               const std::string& data_folder);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_IN_PROCESS_H_
