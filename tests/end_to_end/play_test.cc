#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

using Json = nlohmann::json;
using Lines = std::vector<std::string>;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kSoldier = "archetypes/soldier.yaml";
constexpr const char* kGuard = "tests/client/guard.yaml";

constexpr const char* kDay =
    R"({"time": 1, "npcs": [{"id": "anna", "perceptions": {"shift": "day"}}]})";
constexpr const char* kStartsPatrol =
    R"({"npcs": [{"id": "anna", "actions": [{"action": "patrol", "resources": ["legs"], )"
    R"("started": true}], "stopped": []}]})";

Lines LinesOf(const std::string& text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

Lines Play(const Lines& arguments, std::span<const std::string> frames, int exit_code = 0) {
  const Outcome outcome = RunMhics(arguments, absl::StrJoin(frames, "\n"));
  EXPECT_EQ(outcome.exit_code, exit_code) << outcome.err;
  return LinesOf(outcome.out);
}

// Unlike EXPECT_EQ, this shows only the first of a thousand replies that differs.
void ExpectSameReplies(const Lines& actual, const Lines& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t line = 0; line < actual.size(); ++line) {
    ASSERT_EQ(actual[line], expected[line]) << "line " << line + 1;
  }
}

// One frame of a soldier in a noisy world. It reacts to its last reply, so that its actions end and
// earn rewards.
Json SoldierEntry(const std::string& id, const Json& last_reply, int& score, std::mt19937& random) {
  const auto chance = [&](unsigned percent) { return random() % 100 < percent; };
  Json npc = {{"id", id}};
  for (const char* flag : {"carrying_flag", "teammate_has_flag", "enemy_has_flag"}) {
    if (chance(15)) npc["perceptions"][flag] = chance(30);
  }
  if (chance(20)) npc["perceptions"]["zone"] = chance(50) ? "field" : "enemy_base";
  if (chance(20)) npc["perceptions"]["health"] = random() % 101;
  for (const uint64_t target : {uint64_t{0}, uint64_t{7}, ~uint64_t{0}}) {
    if (chance(10)) continue;
    npc["targets"].push_back(
        {{"id", target}, {"perceptions", {{"teammate", target == 7}, {"near", chance(80)}}}});
  }
  if (chance(10)) npc["unavailable"].push_back({{"action", "go_to_medkit"}});
  for (Json action : last_reply.value("actions", Json::array())) {
    if (action["action"] == "go_to_target" && chance(50)) ++score;
    action.erase("resources");
    action.erase("started");
    if (chance(8)) npc[chance(80) ? "finished" : "refused"].push_back(action);
  }
  if (chance(5)) --score;
  npc["motivations"]["individual"] = {{"own", score}, {"rival", 0}};
  npc["motivations"]["collective"] = {{"own", score / 3}};
  if (random() % 200 == 0) npc["reset"] = true;
  return npc;
}

struct Recording {
  Lines frames;
  Lines replies;
};

// Talks to `mhics play` a line at a time, which also shows that each reply is flushed.
Recording RecordMatch(const std::string& archetype, int frames) {
  const Lines ids = {"red-1", "red-2", "Zoë \"3\""};
  Process play(MhicsCommand({"play", archetype, "--seed", "42"}));
  std::mt19937 random(1);
  std::vector<int> scores(ids.size());
  Json last = {{"npcs", std::vector(ids.size(), Json::object())}};
  Recording recording;
  for (int tick = 0; tick < frames; ++tick) {
    Json frame = {{"time", tick * 0.7}};
    for (size_t npc = 0; npc < ids.size(); ++npc) {
      frame["npcs"].push_back(SoldierEntry(ids[npc], last["npcs"][npc], scores[npc], random));
    }
    recording.frames.push_back(frame.dump());
    play.Write(recording.frames.back() + "\n");
    recording.replies.push_back(play.ReadLine().value_or("{}"));
    last = Json::parse(recording.replies.back());
  }
  const Outcome outcome = play.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return recording;
}

class LearnerPlayTest : public ::testing::TestWithParam<std::string> {
 protected:
  std::string Soldier(const std::string& mode) {
    return folder_.Write(mode + ".yaml", absl::StrCat(ReadFile(kSoldier), "\nlearning: {learner: ",
                                                      GetParam(), ", mode: ", mode, "}\n"));
  }

  TempDir folder_;
};

INSTANTIATE_TEST_SUITE_P(Learners, LearnerPlayTest, ::testing::Values("actor_critic", "paper"),
                         [](const auto& learner) { return learner.param; });

TEST_P(LearnerPlayTest, RepliesAreTheSameInProcessThroughAServerAndAcrossARestart) {
  const std::string file = Soldier("discover");
  const auto [frames, replies] = RecordMatch(file, 1000);
  ASSERT_THAT(replies[500], HasSubstr(R"("started": false)")) << "not in mid-action";
  ASSERT_NE(Play({"play", Soldier("frozen"), "--seed", "42"}, frames), replies) << "no learning";
  ASSERT_NE(Play({"play", file}, frames), replies) << "no noise";

  TestServer steady(file, {"--seed", "42"});
  ExpectSameReplies(Play({"play", file, "--server", steady.address()}, frames), replies);

  TestServer restarted(file);
  const Lines arguments = {"play", file, "--seed", "42", "--server", restarted.address()};
  Lines halves = Play(arguments, std::span(frames).first(500));
  restarted.Restart();
  for (const std::string& reply : Play(arguments, std::span(frames).last(500))) {
    halves.push_back(reply);
  }
  ExpectSameReplies(halves, replies);
}

TEST_P(LearnerPlayTest, AnNpcsRepliesDoNotDependOnWhoElseIsInTheFrame) {
  const std::string file = Soldier("discover");
  auto [frames, replies] = RecordMatch(file, 200);
  for (std::string& line : frames) {
    Json frame = Json::parse(line);
    frame["npcs"] = Json::array({frame["npcs"][1]});
    line = frame.dump();
  }
  const Lines alone = Play({"play", file, "--seed", "42"}, frames);
  ASSERT_EQ(alone.size(), replies.size());
  for (size_t line = 0; line < alone.size(); ++line) {
    ASSERT_EQ(Json::parse(alone[line])["npcs"][0], Json::parse(replies[line])["npcs"][1]);
  }
}

TEST_P(LearnerPlayTest, AWildNumberIsOneNpcsErrorAndLeavesItsBrainUnchanged) {
  const std::string file = Soldier("discover");
  const auto [frames, replies] = RecordMatch(file, 60);
  const Lines wild = {"NaN",   "Infinity", "-Infinity",  R"("NaN")",
                      "1e999", "-nan",     R"("1e999")", "-NaN"};
  Lines input;
  for (size_t tick = 0; tick < frames.size(); ++tick) {
    input.push_back(frames[tick]);
    input.push_back(absl::StrReplaceAll(
        R"({"time": 5, "npcs": [{"id": "red-1", "motivations": {"individual": {"own": WILD}}}, )"
        R"({"id": "red-2", "perceptions": {"zone": "field", "health": WILD}}, )"
        R"({"id": "NaN", "motivations": {"individual": {"own": 0, "rival": 0}}}]})",
        {{"WILD", wild[tick % wild.size()]}}));
  }
  const Lines output = Play({"play", file, "--seed", "42"}, input, 1);
  ASSERT_EQ(output.size(), input.size());
  for (size_t tick = 0; tick < frames.size(); ++tick) {
    EXPECT_EQ(output[2 * tick], replies[tick]);
    const Json npcs = Json::parse(output[2 * tick + 1]).at("npcs");
    EXPECT_TRUE(npcs.at(0).contains("error") && npcs.at(1).contains("error")) << npcs;
    // Scores of 0 against 0, in frame after frame at one time.
    EXPECT_TRUE(npcs.at(2).contains("actions")) << npcs;
  }
}

TEST(PlayTest, BadLinesGetTheSameErrorsInProcessAndThroughAServer) {
  const auto npc = [](const std::string& entry) {
    return R"({"time": 0, "npcs": [)" + entry + "]}";
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"hello", R"({"error": "not one line of JSON: at byte 1)"},
      {R"({"time": 1, "npcs": [)", R"({"error": "not one line of JSON)"},
      {"[]", "expected an object, not a list"},
      {"{}", "no time"},
      {R"({"time": NaN})", "finite"},
      {R"({"time": 1, "npc": []})", R"(did you mean \"npcs\")"},
      {R"({"time": 1, "time": 2})", "given twice"},
      {R"({"time": 1, "npcs": {}})", "npcs: expected a list"},
      {std::string(100'000, '['), "nested more than 32"},
      {"{\"time\": \xE9}", "column 10: not valid UTF-8"},
      {R"({"time": +1, "npcs": x})", "at byte 22,"},
      {npc(R"({"id": "\udc3a"})"), "surrogate pair"},
      {npc(R"({"id": "a", "x": 1}, {"id": "b"}, {"id": "a"})"),
       R"([]}, {"id": "a", "error": "this NPC is already in the frame)"},
      {"```json", "Markdown fence"},
      {npc(R"({"id": "a", "shared_brain": "b", "sharedBrain": "c"})"), "given twice"},
      {npc("7"), "expected an object, not 7"},
      {npc("{}"), "has no id"},
      {npc(R"({"id": 7.0})"), "id: expected a string"},
      {npc(R"({"perception": {}, "id": "a"})"), R"("id": "a", "error": "unknown field)"},
      {npc(R"({"id": "a\u001b\u009b"}, {"id": "a\u001b\u009b"})"),
       R"({"id": "a\u001b\u009b", "error": "this NPC is already in the frame)"},
      {npc(R"({"id": "a", "archetype": "gaurd"})"), R"(did you mean \"guard\")"},
      {npc(R"({"id": "a", "perceptions": {"shift": "day", "shift": "night"}})"), "given twice"},
      {npc(R"({"id": "a", "perceptions": {"shift": []}})"), "expected a value's name"},
      {npc(R"({"id": "a", "targets": [{"id": -1}]})"), "targets[0]: id: expected a whole number"},
      {npc(R"({"id": "a", "targets": [{"id": 18446744073709551616}]})"), "expected a whole number"},
      {npc(R"({"id": "a", "targets": [{"id": 9007199254740993.0}]})"), "expected a whole number"},
      {npc(R"({"id": "a", "targets": [{"id": 1}, {"id": "1"}]})"), R"("id": "a", "error")"},
      {npc(R"({"id": "a", "motivations": {"rest": {"need": 2}}})"), R"("id": "a", "error")"},
      {npc(R"({"id": "a", "motivations": {"rest": {"own": 1}}})"), R"("id": "a", "error")"},
      {kDay, kStartsPatrol},
  };
  Lines input;
  for (const auto& [line, reply] : cases) input.push_back(line);
  const Lines output = Play({"play", kGuard}, input, 1);
  ASSERT_EQ(output.size(), cases.size());
  for (size_t line = 0; line < cases.size(); ++line) {
    EXPECT_THAT(output[line], HasSubstr(cases[line].second));
    EXPECT_TRUE(Json::accept(output[line])) << output[line];
  }
  TestServer server(kGuard);
  ExpectSameReplies(Play({"play", kGuard, "--server", server.address()}, input, 1), output);
}

std::string Alarm(const std::string& id, const std::string& targets) {
  return absl::StrCat(R"({"id": ")", id, R"(", "perceptions": {"shift": "alarm"}, "targets": [)",
                      targets, "]}");
}

std::string Target(const std::string& id, bool hostile) {
  return absl::StrCat(R"({"id":)", id, R"(,"perceptions":{"hostile":)", hostile ? "1}}" : "0}}");
}

TEST(PlayTest, TargetIdsKeepAllTheirBits) {
  for (const std::string id : {"0", "9007199254740993", "18446744073709551615"}) {
    const Lines frames = {absl::StrCat(R"({"time": 0, "npcs": [)", Alarm("a", Target(id, true)),
                                       ",", Alarm("b", Target('"' + id + '"', true)), "]}")};
    const Json reply = Json::parse(Play({"play", kGuard}, frames).at(0));
    EXPECT_EQ(reply["npcs"][0]["actions"][0]["target"], id);
    EXPECT_EQ(reply["npcs"][1]["actions"][0]["target"], id);
  }
}

TEST(PlayTest, AFrameAboveFourMebibytesIsServedWhole) {
  Lines targets;
  for (uint64_t target = 0; target < 256; ++target) {
    targets.push_back(Target(std::to_string(~target), target == 0));
  }
  Lines npcs;
  for (int npc = 0; npc < 850; ++npc) {  // At 20 packed bytes a target: 4.15 MiB.
    npcs.push_back(Alarm(std::to_string(npc), absl::StrJoin(targets, ",")));
  }
  TestServer server(kGuard);
  const Lines frames = {absl::StrCat(R"({"time": 0, "npcs": [)", absl::StrJoin(npcs, ","), "]}")};
  const Json reply =
      Json::parse(Play({"play", kGuard, "--server", server.address()}, frames).at(0));
  ASSERT_EQ(reply["npcs"].size(), npcs.size());
  for (const Json& npc : reply["npcs"]) {
    ASSERT_EQ(npc["actions"][0]["target"], "18446744073709551615");
  }
}

std::string Widened(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

TEST(PlayTest, ReadsInputAsWindowsSavesItEvenAByteAtATime) {
  // U+010A holds the byte of a line feed.
  const std::string narrow = "{\"time\": 1, \"npcs\": [{\"id\": \"\u010A\"}]}";
  const std::u16string wide = u"\uFEFF\r\n{\"time\": 1, \"npcs\": [{\"id\": \"\u010A\"}]}\r\n";
  const std::string clean = Play({"play", kGuard}, {&narrow, 1}).at(0);
  for (const std::string& input : {"\xEF\xBB\xBF \r\n\r\n" + narrow + "\r\n", narrow + "\r",
                                   Widened(wide, false), Widened(wide, true)}) {
    Process play(MhicsCommand({"play", kGuard}));
    for (const char byte : input) play.Write({&byte, 1});
    EXPECT_EQ(play.ReadLine(), clean);
    const Outcome outcome = play.Wait();
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(outcome.out, clean + "\n");
  }
}

constexpr const char* kCafe = R"(name: café
perceptions:
  été: bool
  lieu: [château, 村]
  open: [yes, no]
  floor: [01, 02]
  build: [1.1, 1.10]
  gold: {bands: [poor, rich], cuts: [1000]}
  rank: {bands: [1, 2], cuts: [10]}
actions: {rêver: , wait: }
motivations: {m: {signal: need}}
)";

TEST(PlayTest, OtherSpellingsOfAFrameGetTheSameReply) {
  TempDir folder;
  const Lines arguments = {"play", folder.Write("cafe.yaml", kCafe), "--explain"};
  const std::string clean =
      R"({"time": 0.5, "npcs": [{"id": "7", "archetype": "caf\u00e9", "shared_brain": "s", )"
      R"("perceptions": {"\u00e9t\u00e9": true, "lieu": "ch\u00e2teau", "open": "no", )"
      R"("floor": "02", "gold": 1234.5}, "unavailable": [{"action": "r\u00eaver"}]}]})";
  const Lines expected = Play(arguments, {&clean, 1});
  ASSERT_THAT(expected.at(0), HasSubstr("ch\u00e2teau"));
  using Edits = std::vector<std::pair<std::string, std::string>>;
  for (const Edits& edits : std::vector<Edits>{
           {{"\\u00e9", "e\u0301"}, {"\\u00e2", "a\\u0302"}, {"\\u00ea", "e\u0302"}},
           {{"true", R"("True")"}, {"0.5", R"(".5")"}, {"1234.5", R"("+1_234.5")"}},
           {{"true", "True"}, {"0.5", ".5"}, {"1234.5", "+1_234.5"}, {"}]}]}", "},], }]}"}},
           {{"true", R"("YES")"}, {"0.5", R"("0,5")"}, {"1234.5", R"("1,234.5")"}},
           {{R"("7")", "7"}, {R"("no")", "false"}, {R"("02")", "2.0"}, {"true", "1"}},
           {{"shared_brain", "sharedBrain"}, {R"({"time")", "# one\n // two\n{\"time\""}}}) {
    const std::string frame = absl::StrReplaceAll(clean, edits);
    EXPECT_EQ(Play(arguments, {&frame, 1}), expected) << frame;
  }
}

TEST(PlayTest, WhatCouldMeanTwoThingsIsRefusedWithItsLine) {
  TempDir folder;
  const std::string file = folder.Write("cafe.yaml", kCafe);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("id": "a", "perceptions": {"build": 1.10})", R"(could be "1.1" or "1.10")"},
      {R"("id": "a", "perceptions": {"gold": "1,500"})", "decimals or thousands"},
      {R"("id": "a", "perceptions": {"rank": "2"})", "as a number falls in another"},
      {R"("id": "a", "perceptions": {"\u00e9t\u00e9": 1, "e\u0301te\u0301": 0})", "given twice"},
      {R"("id": "Zoe\u0308")", "how its accents are composed"}};
  for (const auto& [npc, cause] : cases) {
    const Outcome outcome =
        RunMhics({"play", file}, absl::StrCat(R"({"time": 0, "npcs": [{"id": "Zo\u00eb"}]})",
                                              "\n\n", R"({"time": 1, "npcs": [{)", npc, "}]}"));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, ::testing::AllOf(HasSubstr("line 3: NPC "), HasSubstr(cause)));
  }
}

TEST(PlayTest, RefusesALineThatIsTooLongBeforeItEnds) {
  Process play(MhicsCommand({"play", kGuard}));
  play.Write(std::string((32 << 20) + 1, 'x'));
  EXPECT_THAT(play.ReadLine().value_or(""), HasSubstr("limit of 32 MiB"));
  play.Write(absl::StrCat("more of it\r\n", kDay, "\n{}\n"));
  EXPECT_EQ(play.ReadLine(), kStartsPatrol);
  const Outcome outcome = play.Wait();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("line 3: the frame has no time"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("line 2")));
}

TEST(PlayTest, SavesBeforeItExitsAndStopsWhenTheServerIsLost) {
  TestServer server(kGuard);
  const Lines arguments = {"play", kGuard, "--server", server.address()};
  EXPECT_EQ(RunMhics(arguments, kDay).exit_code, 0);
  server.Kill();
  server.Start();

  Process play(MhicsCommand(arguments));
  play.Write(absl::StrCat(kDay, "\n"));
  EXPECT_THAT(play.ReadLine().value_or(""), HasSubstr(R"("started": false)"));
  server.Kill();
  play.Write(absl::StrCat(kDay, "\n", kDay, "\n"));
  const Outcome lost = play.Wait();
  EXPECT_EQ(lost.exit_code, 1);
  EXPECT_EQ(LinesOf(lost.out).size(), 2);
  EXPECT_THAT(lost.err, HasSubstr("lost the connection"));
  EXPECT_THAT(RunMhics(arguments, kDay).err, HasSubstr("cannot connect"));
}

TEST(PlayTest, RefusesASeedThatIsNotAWholeNumber) {
  for (const std::string seed : {"-1", "1.5", "18446744073709551616"}) {
    const Outcome outcome = RunMhics({"play", kGuard, "--seed=" + seed});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--seed takes a whole number"));
  }
}

}  // namespace
}  // namespace mhics::test
