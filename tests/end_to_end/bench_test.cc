// `mhics bench` at a tiny size. What it measures there is checked for sense, never for speed.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics::test {
namespace {

using ::testing::HasSubstr;

// Runs in `folder`, which is also its TMPDIR.
std::vector<std::string> TinyBench(const TempDir& folder, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"bench", "--brains", "20", "--npcs-per-frame", "10"});
  std::vector<std::string> command = MhicsCommand(flags);
  command.insert(command.begin(), {"/usr/bin/env", "-C", folder.path(), "TMPDIR=" + folder.path()});
  return command;
}

// How many processes have a file of a run in `folder` on their command line.
int ServicesIn(const TempDir& folder) {
  int services = 0;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::string command;
    std::getline(std::ifstream(process.path() / "cmdline"), command);
    services += command.find(folder.Path("mhics-bench-")) != std::string::npos ? 1 : 0;
  }
  return services;
}

TEST(BenchTest, MeasuresEveryFigureOnMatureBrainsAndLeavesNothingBehind) {
  const TempDir folder;
  const Outcome outcome = Process(TinyBench(folder, {"--seconds", "0.3", "--json"})).Wait();
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));

  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  for (const char* key :
       {"typical_ratio", "worst_ratio", "brain_bytes", "stored_bytes", "frozen_bytes",
        "round_trip_ratio", "saving_p99_ratio", "scale_ratio", "typical_speedup", "worst_speedup",
        "crowd_speedup", "grown_ratio", "grown_bytes", "patched_attach_ratio", "burst_memory_ratio",
        "spawn_disk_bytes", "reclaimed_share"}) {
    EXPECT_GT(report.at(key).get<double>(), 0) << key;
  }
  const nlohmann::json& loads = report.at("loads");
  ASSERT_EQ(loads.size(), 5);
  for (const auto& [name, load] : loads.items()) {
    EXPECT_EQ(load.at("rules_at_end") >= 180, name != "grown") << name;
    EXPECT_LE(load.at("server_ms").at("p50"), load.at("server_ms").at("p99"));
  }
  EXPECT_EQ(loads.at("worst").at("decided_share"), 1);
  EXPECT_LT(loads.at("typical").at("decided_share"), 0.7);
  EXPECT_EQ(loads.at("unsaved").at("stored_bytes"), 0);
  EXPECT_EQ(loads.at("scale").at("brains"), 200);
  EXPECT_NEAR(report.at("soldier").at("match_share"), 0.18, 0.02);
}

TEST(BenchTest, PlaysAWorldThatIsMostlyQuietAndAYear) {
  const TempDir folder;
  const Outcome outcome =
      Process(TinyBench(folder, {"--seconds", "1", "--parts", "world,year", "--json"})).Wait();
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report.at("world").at("npcs"), 200);
  EXPECT_LT(report.at("world").at("sent_share"), 0.3);
  EXPECT_EQ(report.at("year").size(), 6);
  EXPECT_GT(report.at("year").back().at("patches"), 0);
}

TEST(BenchTest, ASignalEndsItAndItsServersAndRemovesItsFiles) {
  const TempDir folder;
  Process bench(TinyBench(folder, {"--seconds", "3600"}));
  ASSERT_TRUE(Eventually([&] { return ServicesIn(folder) > 0; }));
  bench.Signal(SIGTERM);
  const Outcome outcome = bench.Wait();
  EXPECT_EQ(outcome.exit_code, 128 + SIGTERM);
  EXPECT_THAT(outcome.err, HasSubstr("typical load"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(ServicesIn(folder), 0);
}

}  // namespace
}  // namespace mhics::test
