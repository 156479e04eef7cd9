// What a cluster costs, with real nodes and full-grown brains. docs/cluster.md has the commands.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/server/cluster/options.h"
#include "mhics/storage/postgres/sql.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/tools/bench/load_generator.h"
#include "mhics/tools/bench/scrape.h"

namespace mhics::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Flags = std::vector<std::string>;
using test::TestServer;

constexpr const char* kArchetype = "archetypes/soldier.yaml";
constexpr int kMatureBrains = 4;
constexpr double kMostCpuRatio = 1.1;
constexpr double kMostSecondsPastLease = 5;
constexpr double kMostGrowth = 1.05;

void Check(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

double Since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class ClusterBench {
 public:
  // Gives a single server and the database the same brains.
  ClusterBench(const std::string& conninfo, int npcs)
      : conninfo_(conninfo), load_{.npcs = npcs, .frames_per_second = 30} {
    single_.Stop();
    Check(StoreMatureBrains(mature_brains_, npcs, single_.data()));
    const test::Outcome uploaded =
        test::RunMhics({"store", "upload", "--data", single_.data(), "--cluster", conninfo});
    if (uploaded.exit_code != 0) throw std::runtime_error(uploaded.err);
    brain_bytes_ = Query("SELECT avg(octet_length(state))::bigint FROM mhics.brains");
    std::cout << absl::StrFormat("%d brains of %.1f KB\n", npcs, brain_bytes_ / 1e3);
  }

  bool Frames() {
    const double alone =
        CpuRatio("frames alone", 20, {"--save-interval=86400"}, {"--cluster-save-interval=86400"});
    CpuRatio("with saves", ClusterOptions().save_interval.count(), {}, {});
    std::cout << absl::StrFormat("the limit for frames alone is %.1f\n", kMostCpuRatio);
    return alone <= kMostCpuRatio;
  }

  bool Takeover() {
    const auto dying = Node();
    const auto replacement = Node();
    Clock::time_point start = Clock::now();
    const auto game = Attach(*dying);
    Report("claim and load", Since(start));
    PlayRound(*game);
    const char* logged = "SELECT (pg_current_wal_lsn() - '0/0')::bigint";
    const double log_before = Query(logged);
    start = Clock::now();
    Check(game->Flush());
    Report("save", Since(start));
    std::cout << absl::StrFormat("the database's log took %.2f times the brains' size\n",
                                 (Query(logged) - log_before) / (brain_bytes_ * load_.npcs));

    // The worst moment to die is just after a renewal.
    const char* renewals =
        "SELECT (extract(epoch FROM expires) * 1e6)::bigint FROM mhics.nodes ORDER BY incarnation";
    for (const double last = Query(renewals); Query(renewals) == last;) {
    }
    start = Clock::now();
    dying->Kill();
    Attach(*replacement);
    const double taken = Since(start);
    const double limit = ClusterOptions().lease.count() + kMostSecondsPastLease;
    std::cout << absl::StrFormat(
        "from the kill until another node has them all: %.1f s; the limit is %.0f\n", taken, limit);
    return taken <= limit;
  }

  bool Soak(int minutes) {
    load_.frames_per_second = 2;
    const auto node = Node();
    const auto game = Attach(*node);
    std::array<double, 3> most{};
    for (int minute = 0; minute < minutes; ++minute) {
      for (const Clock::time_point start = Clock::now(); Since(start) < 60;)
        Check(game->PlayFrame().status());
      const double size = Query("SELECT pg_total_relation_size('mhics.brains')");
      double& of_third = most[3 * minute / minutes];
      of_third = std::max(of_third, size);
      const double saves =
          Scrape::Of(node->metrics_address()).value().Sum("mhics_brain_saves_total");
      std::cout << absl::StrFormat(
                       "minute %2d: %4.1f rewrites, %5.0f MB, %.2f times the brains' first size",
                       minute + 1, saves / load_.npcs, size / 1e6,
                       size / (brain_bytes_ * load_.npcs))
                << std::endl;
    }
    std::cout << absl::StrFormat(
        "the last third's peak is %.3f times the second's; the limit is %.2f\n", most[2] / most[1],
        kMostGrowth);
    return most[2] <= kMostGrowth * most[1];
  }

 private:
  std::unique_ptr<TestServer> Node(Flags flags = {}) const {
    flags.insert(flags.end(), {"--cluster", conninfo_});
    return std::make_unique<TestServer>(kArchetype, flags);
  }

  std::unique_ptr<LoadGenerator> Attach(const TestServer& server) const {
    auto game = LoadGenerator::Attach(server.address(), mature_brains_, load_);
    Check(game.status());
    return *std::move(game);
  }

  void PlayRound(LoadGenerator& game) const {
    for (int npcs = 0; npcs < load_.npcs; npcs += load_.npcs_per_frame)
      Check(game.PlayFrame().status());
  }

  double Query(const char* query) {
    return static_cast<double>(pool_.Run(query).value().Int(0, 0));
  }

  void Report(const char* what, double seconds) const {
    std::cout << absl::StrFormat("%s: %.0f brains or %.0f MB a second\n", what,
                                 load_.npcs / seconds, brain_bytes_ * load_.npcs / seconds / 1e6);
  }

  // Both play the same game side by side, and are killed so that their brains stay the same.
  double CpuRatio(const char* label, double seconds, Flags both, const Flags& only_node) {
    single_.set_flags(both);
    single_.Start();
    both.insert(both.end(), only_node.begin(), only_node.end());
    const auto node = Node(both);
    const std::array games = {Attach(single_), Attach(*node)};
    for (const auto& game : games) PlayRound(*game);
    const std::array before = {single_.CpuSeconds(), node->CpuSeconds()};
    int frames = 0;
    for (const Clock::time_point start = Clock::now(); Since(start) < seconds; ++frames) {
      for (const int turn : {0, 1}) Check(games[(frames + turn) % 2]->PlayFrame().status());
    }
    const std::array used = {single_.CpuSeconds() - before[0], node->CpuSeconds() - before[1]};
    const double scale = 1e6 / frames / load_.npcs_per_frame;
    std::cout
        << absl::StrFormat(
               "%s: %.2f us of CPU an NPC frame on a single server, %.2f on a node; ratio %.3f",
               label, scale * used[0], scale * used[1], used[1] / used[0])
        << std::endl;
    single_.Kill();
    node->Kill();
    Check(pool_.Run("DELETE FROM mhics.nodes").status());
    return used[1] / used[0];
  }

  const std::string conninfo_;
  LoadOptions load_;
  const std::vector<MatureBrain> mature_brains_ =
      TrainMatureBrains(LoadArchetype(kArchetype).value(), kMatureBrains, 1).value();
  sql::Pool pool_{{.conninfo = conninfo_}, 1};
  TestServer single_{kArchetype};
  double brain_bytes_ = 0;
};

int Main(int argc, char** argv) {
  CLI::App app("What a cluster costs. Exits with 1 if a figure is over its limit.");
  std::string part;
  std::string conninfo;
  int npcs = 10'000;
  int minutes = 18;
  app.add_option("PART", part, "frames, takeover or soak")
      ->required()
      ->check(CLI::IsMember({"frames", "takeover", "soak"}));
  app.add_option("--cluster", conninfo, "An empty PostgreSQL database, which it fills")
      ->envname("MHICS_TEST_DATABASE")
      ->required();
  app.add_option("--npcs", npcs, "Brains")
      ->capture_default_str()
      ->check(CLI::Range(1000, std::numeric_limits<int>::max()));
  app.add_option("--minutes", minutes, "Of the soak")
      ->capture_default_str()
      ->check(CLI::Range(3, 10'000));
  CLI11_PARSE(app, argc, argv);
  ClusterBench bench(conninfo, npcs);
  if (part == "soak") return bench.Soak(minutes) ? 0 : 1;
  return (part == "frames" ? bench.Frames() : bench.Takeover()) ? 0 : 1;
}

}  // namespace
}  // namespace mhics::bench

int main(int argc, char** argv) {
  try {
    return mhics::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cluster_bench: " << error.what() << '\n';
    return 2;
  }
}
