// What earlier versions stored, from tests/fixtures/, must open whole.

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "mhics/tests/end_to_end/safety_fixture.h"

namespace mhics::test {
namespace {

// What a brain has learned and is doing, without what a later version may word or order otherwise.
std::vector<std::string> Essence(const v1::GetBrainResponse& brain) {
  std::vector<std::string> lines = {absl::StrCat(brain.summary().archetype(), " ", brain.learner(),
                                                 " at ", brain.summary().last_time())};
  for (const v1::ActionRef& action : brain.running()) {
    lines.push_back(absl::StrCat("runs ", action.action(), " ", action.target()));
  }
  for (const v1::MotivationReport& motivation : brain.motivations()) {
    lines.push_back(absl::StrCat(motivation.name(), " times ", motivation.personality()));
    for (const v1::RuleReport& rule : motivation.rules()) {
      std::string line = absl::StrCat(motivation.name(), " ", rule.action(), " ", rule.strength());
      for (const v1::ConditionReport& condition : rule.when()) {
        absl::StrAppend(&line, " ", condition.perception());
        for (const std::string& value : condition.values()) absl::StrAppend(&line, ":", value);
      }
      lines.push_back(line);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

class FixtureTest : public ::testing::TestWithParam<const char*> {
 protected:
  // Every brain is as it was when the fixture was made, and plays on.
  void ExpectEveryBrain(const TestServer& server) const {
    std::istringstream lines(ReadFile(folder_ + "/brains.jsonl"));
    std::vector<std::string> ids;
    for (std::string line; std::getline(lines, line);) {
      v1::GetBrainResponse then;
      ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(line, &then).ok());
      v1::GetBrainRequest request;
      request.set_id(ids.emplace_back(then.summary().id()));
      const auto now = CallOnce<v1::GetBrainResponse>(
          server.address(), "/mhics.v1.AdminService/GetBrain", request.SerializeAsString());
      EXPECT_EQ(Essence(now.value()), Essence(then)) << request.id();
    }
    EXPECT_EQ(ids.size(), 4);
    const auto played =
        CallOnce<v1::DecideResponse>(server.address(), "/mhics.v1.DecisionService/Decide",
                                     NamedFrame(700, ids).SerializeAsString());
    for (const v1::NpcReply& npc : played.value().npcs()) EXPECT_EQ(npc.error(), "");
  }

  const std::string folder_ = std::string("tests/fixtures/") + GetParam();
  TestServer server_{folder_ + "/archetypes"};
};

TEST_P(FixtureTest, TheStoreOpensWhole) {
  server_.Stop();
  std::filesystem::remove_all(server_.data());
  std::filesystem::copy(folder_ + "/data", server_.data(),
                        std::filesystem::copy_options::recursive);
  const Outcome verdict = RunMhics({"store", "verify", "--data", server_.data()});
  EXPECT_EQ(verdict.exit_code, 0) << verdict.err;
  EXPECT_THAT(verdict.out, ::testing::HasSubstr("4 brains, 3 archetype versions, 1 snapshot"));
  server_.Start();
  ExpectEveryBrain(server_);
  EXPECT_THAT(RunAt(server_, {"archetype", "list"}).out, ::testing::HasSubstr("anna"));
  ASSERT_EQ(Operator(server_).Restore("kept"), absl::OkStatus());
  ExpectEveryBrain(server_);
}

TEST_P(FixtureTest, TheExportFileImportsWhole) {
  const Outcome imported = RunAt(server_, {"snapshot", "import", folder_ + "/kept.mhics"});
  ASSERT_EQ(imported.exit_code, 0) << imported.err;
  ASSERT_EQ(Operator(server_).Restore("kept"), absl::OkStatus());
  ExpectEveryBrain(server_);
}

INSTANTIATE_TEST_SUITE_P(, FixtureTest, ::testing::Values("format-1", "format-2"));

// Version 0.1.0 played these for 12 hours, to scores of 0.98 in `list` and 0.77 in `mux11`.
TEST(SkillFixtureTest, BrainsOfTheFirstLearnerKeepTheirSkillAndLearnOn) {
  const TestServer server("archetypes/tasks");
  const Outcome imported = RunAt(server, {"snapshot", "import", "tests/fixtures/skilled-1.mhics"});
  ASSERT_EQ(imported.exit_code, 0) << imported.err;
  ASSERT_EQ(Operator(server).Restore("skilled"), absl::OkStatus());
  const auto score = [&](const char* task, const char* hours) {
    const Outcome played = RunAt(server, {"arena", task, "--continue", "--first-seed", "501",
                                          "--seeds", "2", "--hours", hours, "--json"});
    const nlohmann::json seeds = nlohmann::json::parse(played.out)["contenders"][0]["seeds"];
    return (seeds[0]["whole"]["score"].get<double>() + seeds[1]["whole"]["score"].get<double>()) /
           2;
  };
  EXPECT_GT(score("list", "1"), 0.9);
  EXPECT_GT(score("mux11", "1"), 0.68);
  score("mux11", "5");
  EXPECT_GT(score("mux11", "2"), 0.88);
}

}  // namespace
}  // namespace mhics::test
