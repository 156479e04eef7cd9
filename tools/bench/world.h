// A live world in real time, played through the client library as a game would.

#ifndef MHICS_TOOLS_BENCH_WORLD_H_
#define MHICS_TOOLS_BENCH_WORLD_H_

#include <span>

#include "mhics/storage/store.h"
#include "mhics/tools/bench/child.h"
#include "mhics/tools/bench/load_generator.h"
#include "mhics/tools/bench/mature_brains.h"

namespace mhics::bench {

struct WorldOptions {
  int npcs = 100'000;
  // One in so many fights its Skirmish under the typical load; 0 for none. The others stand alone,
  // and the game says the same of them in every frame.
  int one_active_in = 10;
  double warm_up = 20;  // In seconds.
  double seconds = 50;
};

struct WorldFigures {
  int npcs = 0;
  double pace = 0;        // Frames played, over frames due.
  Latency latency;        // From Submit until Poll has the reply.
  double game_cores = 0;  // CPU seconds in a second, with the client library's.
  double server_cores = 0;
  double sent_share = 0;   // Of NPC frames: those that reached the server.
  double local_share = 0;  // Those that the client decided, as the server was late.
  double shed_share = 0;   // Of the server's frames.
  double resident_bytes = 0;
  double written_bytes = 0;  // For an NPC in an hour.
};

// Follows each brain with copies to which nothing has happened for over ten minutes.
absl::Status AddQuietBrains(int one_active_in, std::vector<MatureBrain>& mature_brains);

// The NPCs are named as StoreMatureBrains names them, and carry on the brains' games.
absl::StatusOr<WorldFigures> PlayWorld(const ChildService& server,
                                       std::span<const MatureBrain> mature_brains,
                                       const WorldOptions& options, const Proceed& proceed);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_WORLD_H_
