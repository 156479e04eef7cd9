// What `mhics bench` measures. docs/performance.md gives the method.

#ifndef MHICS_TOOLS_BENCH_SERVICE_BENCH_H_
#define MHICS_TOOLS_BENCH_SERVICE_BENCH_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/bench/in_process.h"
#include "mhics/tools/bench/world.h"
#include "mhics/tools/bench/year.h"

namespace mhics::bench {

inline constexpr int kNpcFrameRate = 10;  // Each NPC's frames in a game second.
inline constexpr int kScaleFactor = 10;   // How many times the brains Part::kScale has.

// In the order in which they run.
enum class Part : uint8_t {
  kTypical,
  kWorst,
  kUnsaved,
  kGrown,
  kScale,
  kFrozen,
  kThreads,
  kPatches,
  kResting,
  kBurst,
  kWorld,
  kYear
};

struct Plan {
  int brains = 10'000;
  int npcs_per_frame = 1'000;
  double seconds = 50;    // Of the longest measurements; the others and the warm-ups are shares.
  int frame_threads = 1;  // Of the servers.
  std::set<Part> parts;
};

// A server and the baseline under one load.
struct LoadFigures {
  int brains = 0;
  int frames = 0;
  double pace = 0;           // Frames played, over frames due.
  double server_cpu_us = 0;  // For an NPC frame.
  double baseline_cpu_us = 0;
  Latency server;
  Latency baseline;
  double idle_bytes = 0;     // Resident in the server before its first NPC.
  double peak_bytes = 0;     // The most that was resident while it was measured.
  double stored_bytes = 0;   // Of one brain, whole; 0 if none was saved.
  double written_bytes = 0;  // To the disk, for an NPC in a game hour.
  // From the server's metrics, to show that the load is what it claims to be.
  double decided_share = 0;    // Of NPC frames.
  double saves_per_brain = 0;  // In ten game seconds, which should make 1.
  double rules_made = 0;       // By a brain in a game hour.
  double rules_at_start = 0;   // The mean, in the motivation that has the fewest.
  double rules_at_end = 0;
};

struct RoundTripFigures {
  Latency server;
  Latency baseline;
};

// Resident bytes for an NPC.
struct FrozenFigures {
  int npcs = 0;
  double on_archetype = 0;
  double on_promoted = 0;
};

// What was not run is unset.
struct Figures {
  double match_share = 0;  // Of a soldier's discovered rules with conditions.
  std::optional<LoadFigures> typical;
  std::optional<LoadFigures> worst;
  std::optional<LoadFigures> unsaved;
  std::optional<LoadFigures> grown;
  std::optional<LoadFigures> scale;
  std::optional<RoundTripFigures> one_npc;
  std::optional<FrozenFigures> frozen;
  std::optional<Throughputs> typical_threads;
  std::optional<Throughputs> worst_threads;
  std::optional<Throughputs> crowd_threads;
  std::optional<double> patched_attach_ratio;
  std::optional<WorldFigures> resting;
  std::optional<BurstFigures> burst;
  std::optional<WorldFigures> world;
  std::vector<Season> year;
  std::vector<std::string> notes;  // Why a part was left out, or cannot be trusted.
};

// Told often what is being done, and the share of the whole run that is. Returns false to cancel.
using ProgressCallback = std::function<bool(std::string_view step, double share_done)>;

// Starts this program again as `serve` and as `bench --serve-baseline`, one pair at a time, and
// leaves neither a process nor a file behind. A part for which the machine has too little memory or
// disk is left out, with a note; if all are, that is an error.
absl::StatusOr<Figures> MeasureService(const Plan& plan, std::string_view archetype_yaml,
                                       const ProgressCallback& on_progress);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_SERVICE_BENCH_H_
