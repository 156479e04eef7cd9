// Brains like those of a game that has run for long: full of learned rules, with tallies and open
// credit. Any thread may call these.

#ifndef MHICS_BENCH_MATURE_BRAINS_H_
#define MHICS_BENCH_MATURE_BRAINS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/bench/skirmish.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"

namespace mhics::bench {

// A brain and its game, both just after a frame at time 0.
struct Veteran {
  Brain brain;
  Skirmish game;
};

// Trains `count` brains, and fills each motivation to 95% of the archetype's max_rules.
absl::StatusOr<std::vector<Veteran>> TrainVeterans(
    const std::shared_ptr<const Archetype>& archetype, int count, uint64_t seed);

// The id of the NPC with this number.
std::string NpcId(int npc);

// Makes a store in `data_folder` in which NPCs 0 to `npcs` - 1 have the veterans' brains in turn.
absl::Status StoreVeterans(std::span<const Veteran> veterans, int npcs,
                           const std::string& data_folder);

}  // namespace mhics::bench

#endif  // MHICS_BENCH_MATURE_BRAINS_H_
