// Brains like those of a game that has run for long: full of learned rules, with logs and open
// credit. Any thread may call these.

#ifndef MHICS_TOOLS_BENCH_MATURE_BRAINS_H_
#define MHICS_TOOLS_BENCH_MATURE_BRAINS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/brain.h"
#include "mhics/tools/bench/skirmish.h"

namespace mhics::bench {

// Of the discovered rules that have conditions, the share that holds in a mean situation of a
// Skirmish.
double MeanMatchShare(const Brain& brain);

// A brain and its game, both just after a frame at time 0.
struct MatureBrain {
  Brain brain;
  Skirmish game;
};

// Trains `count` brains. With `filled`, each motivation then gets 95% of the archetype's max_rules.
absl::StatusOr<std::vector<MatureBrain>> TrainMatureBrains(
    const std::shared_ptr<const Archetype>& archetype, int count, uint64_t seed,
    bool filled = true);

// `count` copies of the mature brains that have each gone their own way for a minute of frames at
// `frame_rate`, of which the share `changing` brought a change. They hold as much open credit as
// that load ever gives, and each plays `stagger` frames more than the last, so that their learners
// tick in different frames.
absl::StatusOr<std::vector<MatureBrain>> SeasonMatureBrains(
    std::span<const MatureBrain> mature_brains, int count, int frame_rate, double changing,
    int stagger = 1);

// The id of the NPC with this number.
std::string NpcId(int npc);

// Makes a store in `data_folder` in which NPCs 0 to `npcs` - 1 have the mature brains' brains in
// turn. `proceed` is called now and then, and returns false to cancel.
absl::Status StoreMatureBrains(std::span<const MatureBrain> mature_brains, int npcs,
                               const std::string& data_folder,
                               const std::function<bool(double share_done)>& proceed = nullptr);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_MATURE_BRAINS_H_
