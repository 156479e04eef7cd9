// `mhics arena` as its user runs it, in process and through a real server.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <httplib.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using Arguments = std::vector<std::string>;

Outcome Arena(Arguments arguments) {
  arguments.insert(arguments.begin(), "arena");
  return RunMhics(arguments);
}

// Every seed's figures and rules, for the first contender.
nlohmann::json Seeds(Arguments arguments) {
  arguments.insert(arguments.end(), {"--json", "--show-rules", "4096"});
  const Outcome outcome = Arena(arguments);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  nlohmann::json seeds = nlohmann::json::parse(outcome.out)["contenders"][0]["seeds"];
  for (nlohmann::json& seed : seeds) {
    for (nlohmann::json& brain : seed["brains"]) {
      for (nlohmann::json& motivation : brain["motivations"]) {
        // Rules of equal weight may come in any order.
        std::sort(motivation["leading_rules"].begin(), motivation["leading_rules"].end());
      }
    }
  }
  return seeds;
}

TEST(ArenaCommandTest, ShowsOneSeedByHourWithItsRules) {
  const Outcome outcome = Arena({"--hours", "2", "--motivations", "1", "--show-rules", "2"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("the expert, 1 motivation: 2 game hours at 2 fps, seed 1"));
  EXPECT_THAT(outcome.out, ContainsRegex("hour +score +captures +rival_captures.*\n1 .*\n2 "));
  EXPECT_THAT(outcome.out, ContainsRegex("flags-1-0, collective: 2 of [0-9]+ rules\n.* then "));
}

TEST(ArenaCommandTest, ComparesOverPairedSeeds) {
  const Outcome outcome =
      Arena({"--learner", "random,scripted", "list", "--seeds", "6", "--hours", "1"});
  EXPECT_THAT(outcome.out, ContainsRegex("scripted - random +0.7.. +21 +0.0312"));
}

TEST(ArenaCommandTest, PlaysTheUsersOwnArchetype) {
  const TempDir folder;
  const std::string quiet = folder.Write("quiet.yaml", R"(
name: quiet
resources: [voice, hands]
actions: {shout: {uses: [voice]}, work: {uses: [hands]}}
motivations: {winning: {signal: score, rules: [{do: work}]}}
learning: {mode: frozen}
)");
  const nlohmann::json whole = Seeds({"harm", "--hours", "0.5", "--archetype", quiet})[0]["whole"];
  EXPECT_EQ(whole["score"], 0);
  EXPECT_GT(whole["work_share"], 0.9);
}

TEST(ArenaCommandTest, TheUsersArchetypeTakesTheRoleOfItsName) {
  const TempDir folder;
  const std::string idle = folder.Write("idle.yaml", R"(
name: dungeon_healer
resources: [body]
actions: {go_home: {uses: [body]}}
motivations: {output: {signal: score}}
)");
  const auto score = [](Arguments arguments) {
    arguments.insert(arguments.end(), {"dungeon", "--hours", "2", "--mode", "frozen"});
    return Seeds(arguments)[0]["whole"]["score"].get<double>();
  };
  EXPECT_LT(score({"--archetype", idle}), score({}));
}

TEST(ArenaCommandTest, RefusesWhatMakesNoSense) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"lsit"}, "did you mean \"list\""},
      {{"--mode", "freeze"}, "did you mean \"frozen\""},
      {{"--fps", "0"}, "--fps must be from 1"},
      {{"--first-seed", "-1"}, "is not a whole number from 0 up"},
      {{"list", "--members", "5"}, "are for the task mobs"},
      {{"mobs", "--saboteurs", "1"}, "one honest member"},
      {{"mobs", "--brains", "sharde"}, "did you mean \"shared\""},
      {{"paper", "--report", "no/such/folder.html"}, "cannot write no/such/folder.html"},
      {{"--from", "saved.json"}, "needs --report or --curve"},
      {{"--from", "saved.json", "--hours", "1"}, "--from excludes --hours"},
      {{"--archetype", "no/such.yaml"}, "no/such.yaml"},
      {{"--continue"}, "--server"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = Arena(arguments);
    EXPECT_NE(outcome.exit_code, 0) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(ArenaServerTest, FlagsIsTheSameAsInProcess) {
  const TestServer server("archetypes/soldier.yaml");
  EXPECT_EQ(Seeds({"--hours", "0.1", "--seeds", "2", "--server", server.address()}),
            Seeds({"--hours", "0.1", "--seeds", "2"}));
}

TEST(ArenaServerTest, SmallTasksAreTheSameAsInProcess) {
  const TestServer server("archetypes/tasks");
  for (const std::string task : {"list", "needs", "raid", "harm", "dungeon", "boss"}) {
    EXPECT_EQ(Seeds({task, "--hours", "0.2", "--server", server.address()}),
              Seeds({task, "--hours", "0.2"}));
  }
}

TEST(ArenaServerTest, SharedBrainsContinueOnlyWhenAsked) {
  const TestServer server("archetypes/tasks");
  const Arguments first = {"dungeon", "--hours", "0.02", "--server", server.address()};
  Arguments later = first;
  later.emplace_back("--continue");
  EXPECT_THAT(Arena(later).err, HasSubstr("no brain \"dungeon-1-0\" to continue"));
  ASSERT_EQ(Arena(first).exit_code, 0);
  EXPECT_THAT(Arena(first).err, HasSubstr("add --continue"));
  EXPECT_EQ(Arena(later).exit_code, 0);
}

TEST(ArenaServerTest, IntensitiesAreTheSameAsInProcess) {
  const TestServer server("archetypes/soldier.yaml");
  const TempDir folder;
  const auto intensities = [&](Arguments arguments) {
    arguments.insert(arguments.end(), {"--hours", "0.05", "--save", folder.Path("saved.json")});
    EXPECT_EQ(Arena(arguments).exit_code, 0);
    return nlohmann::json::parse(ReadFile(folder.Path("saved.json")))
        .at("/contenders/0/showcase/intensities/2"_json_pointer);
  };
  EXPECT_EQ(intensities({"--server", server.address()}), intensities({}));
}

TEST(ArenaServerTest, TheServersArchetypeMustHaveTheWorldsNames) {
  const TempDir folder;
  const std::string quiet = folder.Write("quiet.yaml", R"(
name: harm
resources: [hands]
actions: {work: {uses: [hands]}}
motivations: {winning: {signal: score, rules: [{do: work}]}}
)");
  const TestServer small(quiet);
  const auto play = [](const TestServer& server, Arguments arguments) {
    arguments.insert(arguments.end(), {"--hours", "0.01", "--server", server.address()});
    return Arena(arguments);
  };
  EXPECT_THAT(play(small, {"list"}).err,
              HasSubstr("cannot play with the server's archetype \"list\""));
  EXPECT_THAT(play(small, {"harm"}).err, HasSubstr("\"harm\" lacks what the arena needs: unknown"));
  EXPECT_EQ(play(small, {"harm", "--archetype", quiet}).exit_code, 0);
  const TestServer whole("archetypes/tasks");
  EXPECT_THAT(play(whole, {"harm", "--archetype", quiet}).err,
              HasSubstr("more than the arena has"));
}

TEST(ArenaServerTest, ABrainsLeadOverItsBaselineIsShownAndExported) {
  const TestServer server("archetypes/tasks");
  ASSERT_EQ(Arena({"list", "--hours", "6", "--server", server.address()}).exit_code, 0);
  const Outcome shown = RunMhics({"brain", "show", "list-1-0", "--server", server.address()});
  EXPECT_THAT(shown.out,
              ContainsRegex("floor: better than its baseline, 9[5-9]% sure, after 1[0-9]+ "
                            "stints; the baseline plays [0-3]% of the time\n"));
  EXPECT_THAT(shown.out, ContainsRegex("reward in a game hour [0-9.]+, baseline [-0-9.]+: better"));
  EXPECT_THAT(shown.out, ContainsRegex("STRENGTH +AUTHORED +LEARNED +EVIDENCE"));
  const std::string page =
      httplib::Client("http://" + server.metrics_address()).Get("/metrics")->body;
  const auto metric = [&](const std::string& name) {
    return std::stod(
        page.substr(page.find("} ", page.find("\n" + name + "{archetype=\"list\"")) + 2));
  };
  EXPECT_GT(metric("mhics_learned_outcome"), metric("mhics_baseline_outcome"));
  EXPECT_GT(metric("mhics_lead_confidence_ratio"), 0.5);
  EXPECT_GT(metric("mhics_baseline_game_seconds_total"), 0);
  EXPECT_LT(metric("mhics_baseline_game_seconds_total"), 3600);
}

TEST(ArenaServerTest, BrainsContinueAfterARestartButOnlyWhenAsked) {
  TestServer server("archetypes/tasks");
  const Arguments first = {"list",    "--hours", "3",        "--id-prefix",   "kept",
                           "--seeds", "2",       "--server", server.address()};
  Arguments later = first;
  later[2] = "0.25";
  later.emplace_back("--continue");
  EXPECT_THAT(Arena(later).err, ::testing::ContainsRegex("no brain \"kept-[12]-0\" to continue"));
  ASSERT_EQ(Arena(first).exit_code, 0);
  server.Restart();
  EXPECT_THAT(Arena(first).err, HasSubstr("add --continue"));
  const auto total = [](const Arguments& arguments) {
    double sum = 0;
    for (const nlohmann::json& seed : Seeds(arguments)) sum += seed["whole"]["score"].get<double>();
    return sum;
  };
  EXPECT_GT(total(later),
            1.5 * total({"list", "--hours", "0.25", "--id-prefix", "kept", "--seeds", "2"}));
}

}  // namespace
}  // namespace mhics::test
