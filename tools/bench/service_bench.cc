#include "mhics/tools/bench/service_bench.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <limits>
#include <memory>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/bench/child.h"
#include "mhics/tools/bench/load_generator.h"
#include "mhics/tools/bench/machine.h"
#include "mhics/tools/bench/scrape.h"

namespace mhics::bench {
namespace {

constexpr double kTypicalChanging = 0.1;
constexpr double kSaveGameSeconds = 10;  // The server's default interval.
constexpr double kNeverSeconds = 86'400;
// With more brains than that serves, game time and saves slow down alike.
constexpr double kMostNpcFramesASecond = 100'000;
constexpr double kUnpaced = std::numeric_limits<double>::infinity();
constexpr double kLeastPace = 0.95;

constexpr int kOneActiveIn = 10;
// Frames. Or the copies of a few brains would all refit at once.
constexpr int kStaggerInWorld = 37;
constexpr int kMostTrained = 4;
constexpr int kMostSeasoned = 100;
// More than the brains, so that the stream's own buffers weigh little beside such small NPCs.
constexpr int kFrozenFactor = 5;
// Times the brains.
constexpr int kSpawnsInBurst = 40;
constexpr int kSpawnsInYear = 100;
constexpr int kFrozenRounds = 20;
constexpr int kFramesBetweenMemoryReadings = 50;
// The log does not grow with the brains, so it counts as the memory of an idle server.
constexpr const char* kLogBytes = "mhics_decision_log_bytes";

// With room to spare.
constexpr double kMemoryForABrain = 50'000;
constexpr double kDiskForABrain = 60'000;

struct PartPlan {
  Part part;
  const char* step;
  double seconds;  // As a share of the plan's.
  int brains;      // Times the plan's.
  double length;   // About how long it takes beside the others.
};

constexpr std::array<PartPlan, 12> kPartPlans = {{
    {Part::kTypical, "typical load", 1, 1, 7},
    {Part::kWorst, "worst load", 0.5, 1, 4},
    {Part::kUnsaved, "typical load without saves", 0.5, 1, 3.5},
    {Part::kGrown, "brains as they grow", 1, 1, 7},
    {Part::kScale, "ten times the brains", 1, kScaleFactor, 8.5},
    {Part::kFrozen, "frozen NPCs", 0, 1, 0.5},
    {Part::kThreads, "one thread and two", 0.1, 2, 3},
    {Part::kPatches, "attaching after 300 patches", 0, 1, 1},
    {Part::kResting, "frozen NPCs at rest", 0.6, 1, 5},
    {Part::kBurst, "a burst of spawns", 0, 1, 4},
    {Part::kWorld, "a live world", 1.2, kScaleFactor, 20},
    {Part::kYear, "a year", 0, 1, 40},
}};

Latency LatencyOf(const std::vector<RoundTrips>& trips, Milliseconds RoundTrips::*service) {
  std::vector<Milliseconds> times;
  times.reserve(trips.size());
  for (const RoundTrips& trip : trips) times.push_back(trip.*service);
  return bench::LatencyOf(times);
}

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A server with its game. Destroying it kills the server first, which then saves nothing.
struct Rig {
  std::unique_ptr<LoadGenerator> game;
  std::unique_ptr<ChildService> server;
  std::unique_ptr<ChildService> baseline;
  double idle_bytes = 0;
};

class Bench {
 public:
  Bench(const Plan& plan, const ScratchFolder& folder, const ProgressCallback& on_progress)
      : plan_(plan), folder_(folder), on_progress_(on_progress) {}

  absl::StatusOr<Figures> Run(std::string_view archetype_yaml) {
    if (folder_.InMemory()) {
      figures_.notes.emplace_back(
          "The temporary folder is in memory, so saves cost too little; set TMPDIR to one on "
          "disk.");
    }
    for (const PartPlan& part : kPartPlans) {
      if (plan_.parts.contains(part.part)) length_ += part.length;
    }
    RETURN_IF_ERROR(Train(archetype_yaml));
    bool any_ran = false;
    for (const PartPlan& part : kPartPlans) {
      if (!plan_.parts.contains(part.part)) continue;
      part_ = part;
      ClearData();
      if (Fits()) {
        RETURN_IF_ERROR(RunPart());
        any_ran = true;
      }
      done_ += part.length;
    }
    if (!any_ran) return absl::ResourceExhaustedError(absl::StrJoin(figures_.notes, " "));
    return figures_;
  }

 private:
  using Proceed = std::function<bool(double)>;

  // For work that takes the present part from one share of its length to another.
  Proceed Stage(double from, double to) const {
    return [this, from, to](double share) {
      const double of_part = from + (to - from) * std::min(share, 1.0);
      return on_progress_(part_.step, (done_ + of_part * part_.length) / length_);
    };
  }

  std::string Data() const { return folder_.Path("data"); }

  void ClearData() const {
    std::error_code ignored;
    std::filesystem::remove_all(Data(), ignored);
  }

  absl::Status Train(std::string_view archetype_yaml) {
    if (!Stage(0, 0)(0)) return absl::CancelledError("stopped");
    ASSIGN_OR_RETURN(const auto archetype,
                     ParseArchetypeYaml(archetype_yaml, "the built-in archetype"));
    ASSIGN_OR_RETURN(auto trained,
                     TrainMatureBrains(archetype, std::min(Seasoned(), kMostTrained), /*seed=*/1));
    trained_ = std::move(trained);
    if (plan_.parts.contains(Part::kGrown) || plan_.parts.contains(Part::kPatches) ||
        plan_.parts.contains(Part::kWorld)) {
      ASSIGN_OR_RETURN(grown_, TrainMatureBrains(archetype, static_cast<int>(trained_.size()),
                                                 /*seed=*/1, /*filled=*/false));
    }
    figures_.match_share = MeanMatchShare(trained_.front().brain);
    return folder_.Write("archetype.yaml", archetype_yaml);
  }

  const std::shared_ptr<const Archetype>& archetype() const {
    return trained_.front().brain.archetype();
  }

  int Seasoned() const { return std::clamp(plan_.brains / 100, 1, kMostSeasoned); }

  bool Fits() {
    const double brains = static_cast<double>(plan_.brains) * part_.brains;
    const auto has = [&](const char* what, double needed, uint64_t free) {
      if (needed <= static_cast<double>(free)) return true;
      figures_.notes.push_back(
          absl::StrFormat("Left out: %s. It needs about %.1f GB of %s, and %.1f GB are free.",
                          part_.step, needed / 1e9, what, static_cast<double>(free) / 1e9));
      return false;
    };
    const double memory = kMemoryForABrain + (folder_.InMemory() ? kDiskForABrain : 0);
    return has("memory", brains * memory, AvailableMemory()) &&
           has("space in the temporary folder", brains * kDiskForABrain, folder_.FreeBytes());
  }

  absl::Status RunPart() {
    switch (part_.part) {
      case Part::kTypical:
        return MeasureLoad(kTypicalChanging, figures_.typical);
      case Part::kWorst:
        return MeasureLoad(1, figures_.worst);
      case Part::kUnsaved:
        return MeasureLoad(kTypicalChanging, figures_.unsaved);
      case Part::kGrown:
        return MeasureLoad(kTypicalChanging, figures_.grown);
      case Part::kPatches:
        return MeasurePatches();
      case Part::kResting:
        return MeasureWorld(/*one_active_in=*/0, figures_.resting);
      case Part::kWorld:
        return MeasureWorld(kOneActiveIn, figures_.world);
      case Part::kBurst: {
        ASSIGN_OR_RETURN(figures_.burst, PlayBurst(archetype(), kSpawnsInBurst * plan_.brains,
                                                   folder_, Stage(0, 1)));
        return absl::OkStatus();
      }
      case Part::kYear: {
        const int days = static_cast<int>(std::ceil(plan_.seconds / Plan().seconds * 365));
        ASSIGN_OR_RETURN(figures_.year,
                         PlayYear(*archetype(), days, plan_.brains * kSpawnsInYear / 365 + 1,
                                  folder_, Stage(0, 1)));
        return absl::OkStatus();
      }
      case Part::kScale:
        return MeasureLoad(kTypicalChanging, figures_.scale);
      case Part::kFrozen:
        return MeasureFrozen();
      case Part::kThreads:
        break;
    }
    LoadOptions crowd = Load(2 * plan_.brains, kTypicalChanging);
    crowd.members = true;
    RETURN_IF_ERROR(
        MeasureThreads(Load(plan_.brains, kTypicalChanging), 0, figures_.typical_threads));
    RETURN_IF_ERROR(MeasureThreads(Load(plan_.brains, 1), 1, figures_.worst_threads));
    return MeasureThreads(crowd, 2, figures_.crowd_threads);
  }

  LoadOptions Load(int npcs, double changing) const {
    return {.npcs = npcs,
            .npcs_per_frame = plan_.npcs_per_frame,
            .frames_per_second = static_cast<double>(npcs) * kNpcFrameRate / plan_.npcs_per_frame,
            .changing = changing};
  }

  // Returns the mature brains that it has stored.
  absl::StatusOr<std::vector<MatureBrain>> Stock(const LoadOptions& load,
                                                 const Proceed& proceed) const {
    ClearData();
    const bool as_grown = part_.part == Part::kGrown || part_.part >= Part::kPatches;
    const bool in_world = part_.part == Part::kWorld;
    auto mature_brains = SeasonMatureBrains(as_grown ? grown_ : trained_, Seasoned(), kNpcFrameRate,
                                            load.changing, in_world ? kStaggerInWorld : 1);
    if (!mature_brains.ok()) return mature_brains;
    if (in_world) RETURN_IF_ERROR(AddQuietBrains(kOneActiveIn, *mature_brains));
    RETURN_IF_ERROR(StoreMatureBrains(*mature_brains, load.npcs, Data(), proceed));
    return mature_brains;
  }

  absl::StatusOr<std::unique_ptr<ChildService>> Serve(double save_interval) const {
    return ChildService::Serve(folder_,
                               {"--save-interval", absl::StrCat(save_interval), "--frame-threads",
                                absl::StrCat(plan_.frame_threads), "--memory-budget", "1TiB"});
  }

  absl::Status Start(std::span<const MatureBrain> mature_brains, const LoadOptions& load,
                     double save_interval, const Proceed& proceed, Rig& rig) const {
    ASSIGN_OR_RETURN(rig.server, Serve(save_interval));
    rig.idle_bytes = rig.server->ResidentBytes();
    ASSIGN_OR_RETURN(auto game,
                     LoadGenerator::Attach(rig.server->address(), mature_brains, load, proceed));
    rig.game = std::move(game);
    return absl::OkStatus();
  }

  // Plays one frame, and starts a baseline that always gives that frame's reply.
  absl::Status StartBaseline(Rig& rig) const {
    RETURN_IF_ERROR(rig.game->PlayFrame().status());
    RETURN_IF_ERROR(folder_.Write("reply", rig.game->LastReply()));
    ASSIGN_OR_RETURN(auto baseline,
                     ChildService::Start({"bench", "--serve-baseline", folder_.Path("reply")},
                                         folder_.Path("baseline.log")));
    rig.game->AddBaseline(baseline->address());
    rig.baseline = std::move(baseline);
    return absl::OkStatus();
  }

  // Plays one frame at least. Raises `peak_bytes`, if given, to the server's resident memory.
  static absl::StatusOr<std::vector<RoundTrips>> PlayFor(Rig& rig, double seconds, double speed,
                                                         const Proceed& proceed,
                                                         double* peak_bytes = nullptr) {
    rig.game->set_speed(speed);
    const auto start = std::chrono::steady_clock::now();
    std::vector<RoundTrips> trips;
    do {
      if (!proceed(SecondsSince(start) / seconds)) return absl::CancelledError("stopped");
      ASSIGN_OR_RETURN(const RoundTrips trip, rig.game->PlayFrame());
      if (peak_bytes != nullptr && trips.size() % kFramesBetweenMemoryReadings == 0) {
        *peak_bytes = std::max(*peak_bytes, rig.server->ResidentBytes());
      }
      trips.push_back(trip);
    } while (SecondsSince(start) < seconds);
    return trips;
  }

  absl::Status MeasureLoad(double changing, std::optional<LoadFigures>& result) {
    const LoadOptions load = Load(plan_.brains * part_.brains, changing);
    const double speed = std::min(1.0, kMostNpcFramesASecond / load.npcs / kNpcFrameRate);
    const double seconds = plan_.seconds * part_.seconds;
    const bool saving = part_.part != Part::kUnsaved;
    ASSIGN_OR_RETURN(const auto mature_brains, Stock(load, Stage(0, 0.06)));
    Rig rig;
    absl::Status status =
        Start(mature_brains, load, saving ? kSaveGameSeconds / speed : kNeverSeconds,
              Stage(0.06, 0.1), rig);
    // Where game time is slowed down, the warm-up would otherwise cover next to none of it.
    const double warm_speed = speed < 1 ? kUnpaced : speed;
    if (status.ok()) status = PlayFor(rig, seconds / 8, warm_speed, Stage(0.1, 0.18)).status();
    if (status.ok()) status = StartBaseline(rig);
    if (status.ok()) status = PlayFor(rig, seconds / 8, warm_speed, Stage(0.18, 0.26)).status();
    if (status.ok()) status = Observe(rig, load, seconds, speed, result.emplace());
    if (status.ok() && part_.part == Part::kTypical) status = MeasureOneNpc(rig);
    for (const MatureBrain& one : mature_brains) {
      if (!status.ok() || !saving) break;
      result->stored_bytes += static_cast<double>(EncodeBrain(one.brain).size()) /
                              static_cast<double>(mature_brains.size());
    }
    return status;
  }

  absl::Status Observe(Rig& rig, const LoadOptions& load, double seconds, double speed,
                       LoadFigures& figures) {
    ASSIGN_OR_RETURN(const auto before, Scrape::Of(rig.server->metrics_address()));
    const double server_cpu = rig.server->CpuSeconds();
    const double written = rig.server->WrittenBytes();
    const double baseline_cpu = rig.baseline->CpuSeconds();
    ASSIGN_OR_RETURN(const auto trips,
                     PlayFor(rig, seconds, speed, Stage(0.26, 0.97), &figures.peak_bytes));
    ASSIGN_OR_RETURN(const auto after, Scrape::Of(rig.server->metrics_address()));
    const auto gain = [&](const char* name) { return after.Sum(name) - before.Sum(name); };

    const double npc_frames = static_cast<double>(trips.size()) * load.npcs_per_frame;
    const double npc_seconds = npc_frames / kNpcFrameRate;
    figures.server_cpu_us = (rig.server->CpuSeconds() - server_cpu) * 1e6 / npc_frames;
    figures.baseline_cpu_us = (rig.baseline->CpuSeconds() - baseline_cpu) * 1e6 / npc_frames;
    figures.brains = load.npcs;
    figures.frames = static_cast<int>(trips.size());
    figures.pace = figures.frames / (seconds * speed * load.frames_per_second);
    figures.server = LatencyOf(trips, &RoundTrips::server);
    figures.baseline = LatencyOf(trips, &RoundTrips::baseline);
    figures.idle_bytes = rig.idle_bytes + after.Sum(kLogBytes);
    figures.written_bytes = (rig.server->WrittenBytes() - written) * 3600 / npc_seconds;
    figures.decided_share = gain("mhics_decisions_total") / npc_frames;
    figures.saves_per_brain = gain("mhics_brain_saves_total") * kSaveGameSeconds / npc_seconds;
    figures.rules_made = gain("mhics_rules_made_total") * 3600 / npc_seconds;
    figures.rules_at_start = before.Least("mhics_rules_per_npc");
    figures.rules_at_end = after.Least("mhics_rules_per_npc");
    if (figures.pace < kLeastPace) {
      figures_.notes.push_back(absl::StrFormat(
          "In %s the machine played only %.0f%% of the frames that were due, so saves weigh too "
          "much. Is it busy?",
          part_.step, 100 * figures.pace));
    }
    return absl::OkStatus();
  }

  absl::Status MeasurePatches() {
    RETURN_IF_ERROR(Stock(Load(plan_.brains, kTypicalChanging), Stage(0, 0.3)).status());
    ASSIGN_OR_RETURN(figures_.patched_attach_ratio,
                     CompareAttaches(archetype(), plan_.brains, Data()));
    return absl::OkStatus();
  }

  absl::Status MeasureWorld(int one_active_in, std::optional<WorldFigures>& result) {
    const double seconds = plan_.seconds * part_.seconds;
    const WorldOptions options = {plan_.brains * part_.brains, one_active_in, seconds, seconds};
    std::vector<MatureBrain> mature_brains = trained_;
    if (one_active_in == 0) {
      RETURN_IF_ERROR(StoreFrozenSpawns(trained_.front(), /*promoted=*/true, Data()));
    } else {
      ASSIGN_OR_RETURN(mature_brains, Stock(Load(options.npcs, kTypicalChanging), Stage(0, 0.1)));
    }
    ASSIGN_OR_RETURN(const auto server, Serve(kSaveGameSeconds));
    ASSIGN_OR_RETURN(result, PlayWorld(*server, mature_brains, options, Stage(0.1, 1)));
    return absl::OkStatus();
  }

  absl::Status MeasureOneNpc(Rig& rig) {
    rig.game->set_npcs_per_frame(1);
    RETURN_IF_ERROR(StartBaseline(rig));
    ASSIGN_OR_RETURN(const auto trips, PlayFor(rig, plan_.seconds / 10, kUnpaced, Stage(0.97, 1)));
    figures_.one_npc = {LatencyOf(trips, &RoundTrips::server),
                        LatencyOf(trips, &RoundTrips::baseline)};
    return absl::OkStatus();
  }

  absl::StatusOr<double> FrozenBytes(const LoadOptions& load, bool promoted) const {
    ClearData();
    const double from = promoted ? 0.5 : 0;
    Rig rig;
    RETURN_IF_ERROR(StoreFrozenSpawns(trained_.front(), promoted, Data()));
    RETURN_IF_ERROR(Start(trained_, load, kNeverSeconds, Stage(from, from + 0.2), rig));
    rig.game->set_speed(kUnpaced);
    const Proceed proceed = Stage(from + 0.2, from + 0.5);
    const int frames = kFrozenRounds * (load.npcs / load.npcs_per_frame);
    for (int frame = 0; frame < frames; ++frame) {
      if (!proceed(static_cast<double>(frame) / frames)) return absl::CancelledError("stopped");
      if (const auto trip = rig.game->PlayFrame(); !trip.ok()) return trip.status();
    }
    ASSIGN_OR_RETURN(const auto after, Scrape::Of(rig.server->metrics_address()));
    return (rig.server->ResidentBytes() - rig.idle_bytes - after.Sum(kLogBytes)) / load.npcs;
  }

  absl::Status MeasureFrozen() {
    const LoadOptions load = Load(plan_.brains * kFrozenFactor, 1);
    ASSIGN_OR_RETURN(const double on_archetype, FrozenBytes(load, /*promoted=*/false));
    const absl::StatusOr<double> on_promoted = FrozenBytes(load, /*promoted=*/true);
    if (on_promoted.ok()) figures_.frozen = {load.npcs, on_archetype, *on_promoted};
    return on_promoted.status();
  }

  absl::Status MeasureThreads(const LoadOptions& load, int third,
                              std::optional<Throughputs>& result) {
    const double from = third / 3.0;
    LoadOptions stocked = load;
    if (load.members) stocked.npcs = 1;
    ASSIGN_OR_RETURN(const auto mature_brains, Stock(stocked, Stage(from, from + 0.1)));
    const auto compared = CompareThreads(mature_brains, load, Data(), plan_.seconds * part_.seconds,
                                         Stage(from + 0.1, from + 1 / 3.0));
    if (compared.ok()) result = *compared;
    return compared.status();
  }

  const Plan& plan_;
  const ScratchFolder& folder_;
  const ProgressCallback& on_progress_;
  PartPlan part_ = {.step = "training soldiers"};
  double length_ = 0;
  double done_ = 0;
  std::vector<MatureBrain> trained_;
  std::vector<MatureBrain> grown_;  // The same before they were filled.
  Figures figures_;
};

}  // namespace

absl::StatusOr<Figures> MeasureService(const Plan& plan, std::string_view archetype_yaml,
                                       const ProgressCallback& on_progress) {
  ASSIGN_OR_RETURN(const auto folder, ScratchFolder::Make());
  return Bench(plan, *folder, on_progress).Run(archetype_yaml);
}

}  // namespace mhics::bench
