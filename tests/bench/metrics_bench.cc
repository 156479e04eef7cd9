// What metrics cost a frame, and what a scrape costs with few brains and with many. Both are ratios
// of CPU time between conditions that alternate, so a busy machine moves them little.
// docs/monitoring.md has the command.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <ctime>
#include <future>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/server/host/unary_call.h"
#include "mhics/server/metrics/metrics.h"
#include "mhics/server/snapshots/snapshots.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tests/support/temp_dir.h"
#include "mhics/tools/bench/mature_brains.h"

namespace mhics::bench {
namespace {

constexpr double kMostFrameRatio = 1.03;
constexpr double kMostScrapeRatio = 1.25;
constexpr int kFewBrains = 100;

struct Options {
  std::string archetype = "archetypes/soldier.yaml";
  int npcs_per_frame = 1000;
  double frame_rate = 10;
  int brains = 100'000;
  int rounds = 100;
};

void Check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

double Microseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

// The CPU time of a baseline and of what is compared with it, once a round.
class Comparison {
 public:
  void Add(double baseline, double other) {
    baselines_.push_back(baseline);
    ratios_.push_back(other / baseline);
  }

  double baseline() const { return Quantile(baselines_, 0.5); }
  double ratio(double quantile = 0.5) const { return Quantile(ratios_, quantile); }

 private:
  static double Quantile(std::vector<double> values, double quantile) {
    std::ranges::sort(values);
    return values[static_cast<size_t>(quantile * static_cast<double>(values.size() - 1))];
  }

  std::vector<double> baselines_;
  std::vector<double> ratios_;
};

// A host with resident brains that have each had a frame, and its metrics.
class Service {
 public:
  Service(const std::shared_ptr<const Archetype>& archetype, int brains)
      : store_(OpenRocksDbStore(folder_.Path("data")).value()),
        host_(Host::Open(*store_, std::array{archetype}, {.save_interval = std::chrono::hours(24)})
                  .value()),
        metrics_(std::make_unique<Metrics>(MetricSources{*host_, *store_, snapshots_})) {
    FrameRunner runner;
    for (int npc = 0; npc < brains;) {
      v1::DecideRequest request;
      request.set_time(0);
      for (; npc < brains && request.npcs_size() < 1000; ++npc) {
        v1::NpcFrame& frame = *request.add_npcs();
        frame.set_id(NpcId(npc));
        frame.set_archetype(archetype->name());
      }
      UnaryCall call(*host_, request);
      AwaitLoads(call.pins());
      v1::DecideResponse response;
      call.Decide(runner, response);
      metrics_->RecordFrame(runner.tally(), {});
    }
    Check(host_->SaveAll());
    if (host_->stats().resident_brains != static_cast<uint64_t>(brains)) {
      throw std::runtime_error("the brains are not all in memory");
    }
  }

  const ArchetypeVersion& version() const { return *host_->catalog().Latest().front(); }
  Metrics& metrics() { return *metrics_; }

  // The CPU time of making the page.
  double Scrape() const {
    const double began = Microseconds(CLOCK_THREAD_CPUTIME_ID);
    if (metrics_->Scrape().empty()) throw std::runtime_error("a scrape was empty");
    return Microseconds(CLOCK_THREAD_CPUTIME_ID) - began;
  }

 private:
  const test::TempDir folder_;
  const SnapshotStats snapshots_;
  const std::unique_ptr<Store> store_;
  const std::unique_ptr<Host> host_;
  const std::unique_ptr<Metrics> metrics_;
};

// Two copies of the same brains play the same frames, and take turns at being counted and at going
// first. The baseline is the engine alone; a served frame costs more, so its share is lower still.
Comparison CompareFrames(const Options& options, Service& service) {
  const MatureBrain mature_brain =
      TrainMatureBrains(service.version().archetype, 1, 1).value().front();
  const auto npcs = static_cast<size_t>(options.npcs_per_frame);
  std::vector<Skirmish> games(npcs, mature_brain.game);
  for (size_t npc = 0; npc < npcs; ++npc) games[npc].Reseed(npc);
  std::array copies = {std::vector(npcs, mature_brain.brain),
                       std::vector(npcs, mature_brain.brain)};
  std::vector<ObservationBuilder> seen(npcs);
  std::array decisions = {std::vector<Decision>(npcs), std::vector<Decision>(npcs)};
  Workspace workspace;
  FrameTally tally;

  const auto play = [&](int copy, bool counted) {
    const double began = Microseconds(CLOCK_THREAD_CPUTIME_ID);
    if (counted) tally.Clear();
    for (size_t npc = 0; npc < npcs; ++npc) {
      Brain& brain = copies[copy][npc];
      Decision& decision = decisions[copy][npc];
      Check(brain.Decide(seen[npc].View(), workspace, decision));
      if (counted) tally.Count(service.version(), brain, nullptr, workspace.activity(), decision);
    }
    if (counted) service.metrics().RecordFrame(tally, {});
    return Microseconds(CLOCK_THREAD_CPUTIME_ID) - began;
  };

  // Some frames do much more learning than others, so a round has many.
  constexpr int kFrames = 20;
  Comparison comparison;
  for (int round = 0, frame = 1; round < options.rounds; ++round) {
    std::array<double, 2> took{};  // Without metrics, and with.
    for (const int end = frame + kFrames; frame < end; ++frame) {
      for (size_t npc = 0; npc < npcs; ++npc) {
        games[npc].Observe(frame / options.frame_rate, seen[npc]);
      }
      const int turn = frame + round;
      for (const int step : {0, 1}) {
        const int counted = (turn + step) % 2;
        took[counted] += play((turn / 2 + step) % 2, counted == 1);
      }
      for (size_t npc = 0; npc < npcs; ++npc) games[npc].Act(decisions[0][npc]);
    }
    comparison.Add(took[0] / kFrames, took[1] / kFrames);
  }
  return comparison;
}

Comparison CompareScrapes(const Options& options, const Service& few, const Service& many) {
  Comparison comparison;
  for (int round = 0; round < options.rounds; ++round) {
    const double first = few.Scrape();
    const double middle = many.Scrape() + many.Scrape();
    comparison.Add((first + few.Scrape()) / 2, middle / 2);
  }
  return comparison;
}

bool Report(const std::string& what, const Comparison& comparison, double limit) {
  std::cout << absl::StrFormat("%s: %.3f times %.0f us (quartiles %.3f and %.3f; limit %.2f)\n",
                               what, comparison.ratio(), comparison.baseline(),
                               comparison.ratio(0.25), comparison.ratio(0.75), limit);
  return comparison.ratio() < limit;
}

int Main(int argc, char** argv) {
  CLI::App app("The cost of metrics. Exits with 1 if a ratio is over its limit.");
  Options options;
  app.option_defaults()->always_capture_default();
  app.add_option("--archetype", options.archetype, "The archetype's file");
  const CLI::Validator positive = CLI::PositiveNumber.description("");
  app.add_option("--npcs-per-frame", options.npcs_per_frame, "NPCs in a frame")->check(positive);
  app.add_option("--frame-rate", options.frame_rate, "Frames a game second")->check(positive);
  app.add_option("--brains", options.brains, "Brains of the larger server")->check(positive);
  app.add_option("--rounds", options.rounds, "Rounds of each comparison")->check(positive);
  CLI11_PARSE(app, argc, argv);

  const auto archetype = LoadArchetype(options.archetype).value();
  Service few(archetype, kFewBrains);
  const bool frames = Report("a frame with metrics, against one without",
                             CompareFrames(options, few), kMostFrameRatio);
  const Service many(archetype, options.brains);
  const bool scrapes =
      Report(absl::StrFormat("a scrape with %d brains, against %d", options.brains, kFewBrains),
             CompareScrapes(options, few, many), kMostScrapeRatio);
  return frames && scrapes ? 0 : 1;
}

}  // namespace
}  // namespace mhics::bench

int main(int argc, char** argv) {
  try {
    return mhics::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "metrics_bench: " << error.what() << '\n';
    return 2;
  }
}
