// What the decision log costs: two real servers, with it and without, take turns at the same
// frames. Neither saves. docs/explaining.md has the command.

#include <array>
#include <iostream>
#include <limits>

#include "absl/strings/str_format.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/tools/bench/load_generator.h"
#include "mhics/tools/bench/scrape.h"

namespace mhics::bench {
namespace {

constexpr const char* kSoldier = "archetypes/soldier.yaml";
constexpr double kMostRatio = 1.1;
constexpr int kDecisions = 200'000;  // Are measured, after twice as many have filled the log.

struct Side {
  Side(const char* log_size, std::span<const MatureBrain> brains, const LoadOptions& load)
      : server(kSoldier, {"--decision-log", log_size, "--save-interval=86400", "--shed-above=0",
                          "--frame-threads=1"}) {
    server.Stop();
    const absl::Status stored =
        StoreMatureBrains(brains, load.members ? 1 : load.npcs, server.data());
    if (!stored.ok()) throw std::runtime_error(stored.ToString());
    server.Start();
    game = LoadGenerator::Attach(server.address(), brains, load).value();
    game->set_speed(std::numeric_limits<double>::infinity());
  }

  double Read(const char* metric) const {
    return Scrape::Of(server.metrics_address()).value().Sum(metric);
  }

  test::TestServer server;
  std::unique_ptr<LoadGenerator> game;
};

bool Compare(const char* name, bool filled, const LoadOptions& load) {
  const auto trained = TrainMatureBrains(LoadArchetype(kSoldier).value(), 4, 1, filled).value();
  const auto brains = SeasonMatureBrains(trained, 64, 10, load.changing).value();
  std::array<Side, 2> sides = {Side("0", brains, load), Side("128MiB", brains, load)};
  const int frames = static_cast<int>(kDecisions / load.changing / load.npcs_per_frame);
  const auto play = [&] {
    for (int frame = 0; frame < frames; ++frame) {
      for (const int turn : {frame % 2, 1 - frame % 2}) sides[turn].game->PlayFrame().value();
    }
  };
  play();
  play();
  const std::array before = {sides[0].server.CpuSeconds(), sides[1].server.CpuSeconds()};
  const double decided_before = sides[1].Read("mhics_decisions_total");
  const auto start = std::chrono::steady_clock::now();
  play();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  const double logged = sides[1].Read("mhics_decision_log_span_seconds") / taken.count() *
                        (sides[1].Read("mhics_decisions_total") - decided_before);
  const double without = sides[0].server.CpuSeconds() - before[0];
  const double ratio = (sides[1].server.CpuSeconds() - before[1]) / without;
  std::cout << absl::StrFormat("%s: %.3f times %.1f us; it holds %.0f decisions\n", name, ratio,
                               1e6 * without / frames / load.npcs_per_frame, logged)
            << std::flush;
  return ratio < kMostRatio;
}

}  // namespace
}  // namespace mhics::bench

// Exits with 1 if a ratio is over its limit.
int main() try {
  using mhics::bench::Compare;
  bool within = Compare("a tenth of the NPCs see a change", false, {.changing = 0.1});
  within &= Compare("all do", false, {.changing = 1});
  within &= Compare("all do, and have 570 rules", true, {.changing = 1});
  within &= Compare("all do, and share a brain", false, {.changing = 1, .members = true});
  return within ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
