// Members, patches, explanations and recordings, as a game and an operator meet them.

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/client/client.h"
#include "mhics/tests/client/replies.h"
#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics::test {
namespace {

using Json = nlohmann::json;
using Lines = std::vector<std::string>;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kWolfYaml = R"(name: wolf
resources: [legs, jaws]
perceptions:
  time: [day, night]
  health: {bands: [low, high], cuts: [50], hysteresis: 5}
target_perceptions: {big: bool}
actions:
  roam: {uses: [legs]}
  rest: {uses: [legs], cooldown: 2}
  bite: {uses: [jaws], target: true, never: [{target.big: true}]}
motivations:
  food: {signal: score, rules: [{name: hunt, do: bite}, {do: roam}, {do: rest}]}
  safety: {signal: need, rules: [{when: {health: low}, do: rest}]}
)";

Lines Split(const std::string& text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

// A guard, a lone wolf, and three wolves of one pack. Any wolf may die, and is back a frame later.
Lines ForestFrames(int count) {
  std::mt19937 random(1);
  const auto one_in = [&](unsigned times) { return random() % times == 0; };
  Lines frames;
  for (int tick = 0; tick < count; ++tick) {
    Json frame = {{"time", tick * 0.7}};
    frame["npcs"].push_back({{"id", "anna"},
                             {"archetype", "guard"},
                             {"perceptions", {{"shift", one_in(2) ? "day" : "night"}}}});
    for (const std::string id : {"lone", "w1", "w2", "w\"3\""}) {
      Json npc = {{"id", id}, {"archetype", "wolf"}, {"died", one_in(25)}, {"reset", one_in(90)}};
      if (id != "lone") npc["shared_brain"] = "pack";
      if (one_in(3)) npc["perceptions"]["time"] = one_in(2) ? "day" : "night";
      if (one_in(3)) npc["perceptions"]["health"] = static_cast<double>(random() % 700) / 7;
      for (const uint64_t target : {uint64_t{0}, ~uint64_t{0}}) {
        npc["targets"].push_back({{"id", target}, {"perceptions", {{"big", one_in(6)}}}});
      }
      npc["motivations"]["food"] = {{"own", random() % 9}, {"rival", 0}};
      if (one_in(4)) npc["motivations"]["safety"] = {{"need", one_in(2) ? 0.1 : 0.7}};
      if (one_in(9)) npc["unavailable"].push_back({{"action", "bite"}, {"target", 0}});
      if (one_in(5)) npc[one_in(4) ? "refused" : "finished"].push_back({{"action", "roam"}});
      frame["npcs"].push_back(npc);
    }
    frames.push_back(frame.dump());
  }
  return frames;
}

class LiveGameTest : public ::testing::Test {
 protected:
  std::string Archetypes() const {
    folder_.Write("npcs/guard.yaml", ReadFile(kGuardFile));
    folder_.Write("npcs/wolf.yaml", kWolfYaml);
    return folder_.Path("npcs");
  }

  Lines Served(Lines arguments) const {
    arguments.insert(arguments.end(), {"--server", server_.address()});
    return arguments;
  }

  static std::string Run(const Lines& arguments, const Lines& input = {}, int exit_code = 0) {
    const Outcome outcome = RunMhics(arguments, absl::StrJoin(input, "\n"));
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome.err;
    return outcome.out;
  }

  std::string Refusal(const Lines& arguments, int exit_code = 1) const {
    const Outcome outcome = RunMhics(Served(arguments));
    EXPECT_EQ(outcome.exit_code, exit_code);
    return outcome.err;
  }

  Client Connect(std::vector<std::shared_ptr<const Archetype>> known = {}) const {
    return Client::Connect(server_.address(),
                           {.known_archetypes = std::move(known), .timeout = kPatience})
        .value();
  }

  Lines Decide(Client& client, const Frame& frame) {
    EXPECT_TRUE(client.Decide(frame, reply_).ok());
    return Summary(reply_);
  }

  static void AwaitReady(const Process& recorder) {
    ASSERT_TRUE(Eventually([&] { return !recorder.err().empty(); }));
  }

  TempDir folder_;
  const std::string archetypes_ = Archetypes();
  const std::string recording_ = folder_.Path("recording.jsonl");
  TestServer server_{archetypes_};
  Frame frame_;
  Reply reply_;
};

TEST_F(LiveGameTest, MembersAndExplanationsAreTheSameInProcessAndThroughAServer) {
  const Lines frames = ForestFrames(150);
  const Lines plain = Split(Run({"play", archetypes_}, frames));
  const Lines local = Split(Run({"play", archetypes_, "--explain"}, frames));
  const Lines served = Split(Run(Served({"play", archetypes_, "--explain"}), frames));
  ASSERT_EQ(local.size(), frames.size());
  ASSERT_EQ(served.size(), frames.size());
  int deaths = 0;
  for (size_t line = 0; line < frames.size(); ++line) {
    ASSERT_EQ(served[line], local[line]) << "line " << line + 1;
    const Json sent = Json::parse(frames[line])["npcs"];
    Json reply = Json::parse(local[line]);
    for (size_t npc = 0; npc < sent.size(); ++npc) {
      const bool died = sent[npc].value("died", false);
      deaths += died ? 1 : 0;
      EXPECT_TRUE(!died || reply["npcs"][npc]["actions"].empty());
      const bool forgotten = died && sent[npc].contains("shared_brain");
      EXPECT_EQ(reply["npcs"][npc].erase("explanation"), forgotten ? 0 : 1);
    }
    ASSERT_EQ(reply, Json::parse(plain[line]));
  }
  EXPECT_GT(deaths, 10);
  const Json brains = Json::parse(Run(Served({"brain", "list", "--json"})))["brains"];
  Lines ids;
  for (const Json& brain : brains) ids.push_back(brain["id"]);
  EXPECT_THAT(ids, ElementsAre("anna", "lone", "pack"));
}

TEST_F(LiveGameTest, WrongMembershipsAreRefusedInTheSameWords) {
  Lines frames;
  for (
      const char* npcs : {
          R"({"id": "w", "archetype": "wolf", "shared_brain": "pack"}, {"id": "lone", "archetype": "wolf"})",
          R"({"id": "w", "shared_brain": "other"}, {"id": "lone", "shared_brain": "pack"})",
          R"({"id": "x", "shared_brain": "w"}, {"id": "y", "shared_brain": "y"})",
          R"({"id": "x", "shared_brain": "pack", "archetype": "guard"}, {"id": "y", "shared_brain": "new"})",
          R"({"id": "w", "died": true, "perceptions": {"time": "noon"}}, {"id": "x", "shared_brain": "pack"})",
          R"({"id": "w", "died": true})",
          R"({"id": "w", "archetype": "guard"})",
      }) {
    frames.push_back(absl::StrCat(R"({"time": )", frames.size(), R"(, "npcs": [)", npcs, "]}"));
  }
  const Lines local = Split(Run({"play", archetypes_}, frames, 1));
  EXPECT_EQ(Split(Run(Served({"play", archetypes_}), frames, 1)), local);
  const auto served = Not(HasSubstr("error"));
  EXPECT_THAT(local, ElementsAre(served, AllOf(HasSubstr("shares the"), HasSubstr("of its own")),
                                 AllOf(HasSubstr("is a member"), HasSubstr("different ids")),
                                 AllOf(HasSubstr("is of archetype"), HasSubstr("must name")),
                                 HasSubstr("noon"), served, served));
}

TEST_F(LiveGameTest, TheUnaryCallGivesTheRepliesOfPlay) {
  const Lines frames = ForestFrames(120);
  const Lines replies = Split(Run({"play", archetypes_}, frames));
  ASSERT_EQ(replies.size(), frames.size());
  for (size_t line = 0; line < frames.size(); ++line) {
    v1::DecideRequest request;
    v1::DecideResponse expected;
    v1::DecideResponse actual;
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(frames[line], &request).ok());
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(replies[line], &expected).ok());
    RawCall call(server_.address(), "/mhics.v1.DecisionService/Decide");
    ASSERT_TRUE(
        actual.ParseFromString(call.ExchangeLast(request.SerializeAsString()).value_or("")));
    ASSERT_EQ(actual.DebugString(), expected.DebugString()) << "line " << line + 1;
  }
}

TEST_F(LiveGameTest, AGameBuiltBeforeAPatchKeepsItsNames) {
  const auto guard = [&](const char* id, double time) -> Frame& {
    return frame_.Begin(time).AddNpc(id, "guard").Perceive("shift", "day").Score("duty", 0);
  };
  Client running = Connect();
  Client idle = Connect();
  EXPECT_THAT(Decide(running, guard("anna", 1)), ElementsAre("+patrol"));

  const std::string patched = folder_.Write(
      "patched.yaml",
      absl::StrReplaceAll(
          ReadFile(kGuardFile),
          {{"[legs]\nperceptions", "[legs, voice]\nperceptions"},
           {"shift: [day, night, alarm]",
            "watch: {was: shift, values: [night, {name: noon, was: day}, alarm]}"},
           {"{shift: day}, do: patrol}", "{watch: noon}, do: walk}\n      - {do: hum}"},
           {"{shift:", "{watch:"},
           {"  patrol: {", "  hum: {uses: [voice]}\n  walk: {was: patrol, "},
           {"  duty:", "  work:\n    was: duty"}}));
  Run(Served({"archetype", "apply", patched}));

  EXPECT_THAT(Decide(running, guard("anna", 2)), ElementsAre("patrol"));
  EXPECT_THAT(Decide(running, guard("bert", 2)), ElementsAre("+patrol"));
  EXPECT_THAT(Decide(running, guard("cleo", 2).ShareBrain("corps")), ElementsAre("+patrol"));
  EXPECT_THAT(Decide(idle, guard("finn", 2)), ElementsAre("+patrol"));
  ASSERT_TRUE(running.Close().ok());
  Client again = Connect({Guard()});
  EXPECT_THAT(Decide(again, guard("anna", 3)), ElementsAre("patrol"));

  // One that does not say what it knows is understood, and answered in the new names.
  Client unpinned = Connect();
  EXPECT_THAT(Decide(unpinned, guard("dora", 3).Finished("patrol")), ElementsAre("+hum +walk"));

  const Lines day = {R"({"time": 1, "npcs": [{"id": "eve", "perceptions": {"shift": "day"}}]})"};
  EXPECT_EQ(Run(Served({"play", kGuardFile}), day), Run({"play", kGuardFile}, day));
  const std::string unpublished = folder_.Write(
      "unpublished.yaml", absl::StrReplaceAll(ReadFile(kGuardFile), {{"sleep", "doze"}}));
  EXPECT_THAT(Run(Served({"play", unpublished}), day, 1), HasSubstr("no published version"));
}

TEST_F(LiveGameTest, AThousandExplanationsBetweenFramesChangeNothing) {
  const Lines frames = ForestFrames(100);
  const Lines expected = Split(Run({"play", archetypes_}, frames));
  Run(Served({"brain", "history", "lone", "--on"}));
  Process game(MhicsCommand(Served({"play", archetypes_})));
  Client looker = Connect();
  v1::Explanation explanation;
  for (size_t line = 0; line < frames.size(); ++line) {
    game.Write(frames[line] + "\n");
    ASSERT_EQ(game.ReadLine(), expected.at(line));
    for (int look = 0; look < (line == 50 ? 1000 : 2); ++look) {
      const absl::Status status = looker.Explain(look % 2 == 0 ? "lone" : "w1", explanation);
      ASSERT_TRUE(status.ok() || (look % 2 == 1 && absl::IsNotFound(status))) << status;
    }
  }
}

TEST_F(LiveGameTest, ExplainWalksTheFourLevels) {
  Client game = Connect();
  frame_.Begin(4.5).AddNpc("w\x1b", "wolf").ShareBrain("pack").Perceive("health", 10);
  frame_.AddTarget(1).PerceiveTarget("big", false).AddTarget(2).PerceiveTarget("big", true);
  Decide(game, frame_.AddTarget(3).Unavailable("roam"));

  const std::string text = Run(Served({"brain", "explain", "w\x1b"}));
  for (const char* part :
       {"w\\x1b: wolf, member of pack, decided at game time 4.5", "starts bite 1", "health=low",
        "never sent: time", "I. Motivations", "authored  always  (hunt)", "(zenith)", "PARETO",
        "NOISE", "jaws      bite 1", "the game says unavailable: roam",
        "never when target.big is true: bite 2", "because target.big was never sent: bite 3"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  const Json json = Json::parse(Run(Served({"brain", "explain", "w\x1b", "--json"})));
  EXPECT_EQ(json["shared_brain"], "pack");
  EXPECT_EQ(json["explanation"]["running"].size(), 2);
  EXPECT_THAT(Refusal({"brain", "explain", "pack"}), HasSubstr("one of its members"));
  EXPECT_THAT(Refusal({"brain", "explain", "nobody"}), HasSubstr("nobody"));

  frame_.Begin(1).AddNpc("lone", "wolf");
  for (int target = 0; target < 20; ++target) frame_.AddTarget(target).PerceiveTarget("big", false);
  Decide(game, frame_);
  EXPECT_THAT(Run(Served({"brain", "explain", "lone"})), HasSubstr("and 16 more candidates"));
  EXPECT_THAT(Run(Served({"brain", "explain", "lone", "--all"})),
              AllOf(HasSubstr("bite 19"), Not(HasSubstr("more"))));
}

TEST_F(LiveGameTest, HistoryKeepsTheLastDecisions) {
  EXPECT_EQ(Run(Served({"brain", "history", "anna"})), "no kept decision matches\n");
  EXPECT_THAT(Refusal({"brain", "history", "anna", "--keep", "3"}, 2), HasSubstr("--on"));
  Run(Served({"brain", "history", "anna", "--on", "--keep", "3"}));
  Client game = Connect();
  for (int tick = 0; tick < 12; ++tick) {
    frame_.Begin(tick * 0.7).AddNpc("anna", "guard");
    Decide(game, frame_.Perceive("shift", tick / 2 % 2 == 0 ? "day" : "night"));
  }
  EXPECT_THAT(Split(Run(Served({"brain", "history", "anna"}))),
              ElementsAre("GAME TIME  STARTED  KEPT  STOPPED", "      4.2  sleep    -     patrol",
                          "      5.6  patrol   -     sleep", "        7  sleep    -     patrol"));
  EXPECT_THAT(Run(Served({"brain", "history", "anna", "--at", "6"})),
              AllOf(HasSubstr("game time 5.6"), HasSubstr("starts patrol")));
  EXPECT_THAT(Refusal({"brain", "history", "anna", "--at", "-1"}), HasSubstr("no kept decision"));
  const Json kept = Json::parse(Run(Served({"brain", "history", "anna", "--json"})))["decisions"];
  EXPECT_EQ(kept.at(2)["explanation"],
            Json::parse(Run(Served({"brain", "explain", "anna", "--json"})))["explanation"]);
  Run(Served({"brain", "history", "anna", "--off"}));
  EXPECT_EQ(Split(Run(Served({"brain", "history", "anna"}))).size(), 1 + 6);
}

TEST_F(LiveGameTest, ARecordingFromTheStartReplaysExactly) {
  Process recorder(MhicsCommand(Served({"stream", "record", recording_})));
  AwaitReady(recorder);
  const std::string replies = Run(Served({"play", archetypes_, "--seed", "9"}), ForestFrames(200));
  EXPECT_EQ(recorder.Wait().exit_code, 0);
  const Lines replay = {"play", archetypes_ + "/wolf.yaml", kGuardFile, "--seed", "9"};
  Lines replayed = Split(Run(replay, Split(ReadFile(recording_))));
  ASSERT_GE(replayed.size(), 200);
  replayed.resize(200);  // The members that were alive at the end left with the stream.
  EXPECT_EQ(replayed, Split(replies));
}

TEST_F(LiveGameTest, ADetachedMemberIsSettledAlikeInProcessOnAServerAndInAReplay) {
  const auto play = [&](Client client) {
    for (int life = 0; life < 24; ++life) {
      for (int tick = 0; tick < 5; ++tick) {
        frame_.Begin(life * 5 + tick).AddNpc("w", "wolf").ShareBrain("pack");
        Decide(client, frame_.Score("food", tick * (life % 3)).Perceive("health", tick * 20));
      }
      client.Detach("w");
    }
    Decide(client, frame_.Begin(120).AddNpc("w", "wolf").ShareBrain("pack"));
    v1::Explanation explanation;
    EXPECT_TRUE(client.Explain("w", explanation).ok());
    return explanation;
  };
  const v1::Explanation local =
      play(Client::InProcess(LoadArchetypes(archetypes_).value()).value());
  EXPECT_THAT(local.DebugString(), HasSubstr("strength:")) << "nothing was learned";
  Process recorder(MhicsCommand(Served({"stream", "record", recording_, "--frames", "145"})));
  AwaitReady(recorder);
  EXPECT_EQ(play(Connect()).DebugString(), local.DebugString());
  EXPECT_THAT(recorder.Wait().out, HasSubstr("recorded 145 frames"));

  const Lines replies = Split(Run({"play", archetypes_, "--explain"}, Split(ReadFile(recording_))));
  ASSERT_EQ(replies.size(), 145);
  const std::string json = Json::parse(replies.back())["npcs"][0]["explanation"].dump();
  v1::Explanation replayed;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(json, &replayed).ok());
  EXPECT_EQ(replayed.DebugString(), local.DebugString());
}

TEST_F(LiveGameTest, ARecordingFromMidwayStandsAloneAndEndsOnCtrlC) {
  Client game = Connect();
  frame_.Begin(1).AddNpc("anna", "guard").Perceive("shift", "night").Perceive("health", 20);
  Decide(game, frame_.Score("duty", 3, 1).Need("rest", 0.25).Personality("rest", 2));
  const Json stream = Json::parse(Run(Served({"stream", "list", "--json"})))["streams"].at(0);
  EXPECT_EQ(stream["npcs"], "1");
  EXPECT_EQ(stream["frames"], "1");
  EXPECT_THAT(Run(Served({"stream", "list"})), HasSubstr("127.0.0.1"));

  Process recorder(MhicsCommand(Served({"stream", "record", stream["id"], recording_})));
  AwaitReady(recorder);
  EXPECT_THAT(Refusal({"stream", "record", stream["id"], recording_}), HasSubstr("already"));
  Decide(game, frame_.Begin(2).AddNpc("anna").Score("duty", 4));
  Decide(game, frame_.Begin(3).AddNpc("anna"));
  ASSERT_TRUE(Eventually([&] { return Split(ReadFile(recording_)).size() == 2; }));
  recorder.Signal(SIGINT);
  EXPECT_EQ(recorder.Wait().exit_code, 0);

  const Lines frames = Split(ReadFile(recording_));
  EXPECT_EQ(Json::parse(frames[0])["npcs"][0], Json::parse(R"({"id": "anna", "archetype": "guard",
      "perceptions": {"shift": "night", "health": "low"},
      "motivations": {"duty": {"own": 4, "rival": 1}, "rest": {"need": 0.25, "personality": 2}}})"));
  EXPECT_FALSE(Json::parse(frames[1])["npcs"][0].contains("perceptions"));
  EXPECT_THAT(Run({"play", archetypes_}, frames), HasSubstr("sleep"));

  EXPECT_THAT(Refusal({"stream", "record", "99", recording_, "--overwrite"}),
              HasSubstr("not open"));
  EXPECT_EQ(Split(ReadFile(recording_)), frames);
  EXPECT_THAT(Refusal({"stream", "record", "1"}, 2), HasSubstr("give a FILE"));
  EXPECT_THAT(Refusal({"stream", "record", folder_.Path("no/such")}), HasSubstr("cannot write"));
}

TEST_F(LiveGameTest, ARecordingFromMidwayReplaysExactlyFromASnapshot) {
  Process game(MhicsCommand(Served({"play", archetypes_})));
  const auto play = [&](std::span<const std::string> frames) {
    Lines replies;
    for (const std::string& frame : frames) {
      // Members are in no snapshot.
      game.Write(absl::StrReplaceAll(frame, {{R"("pack")", R"("")"}}) + "\n");
      replies.push_back(game.ReadLine().value_or(""));
    }
    return replies;
  };
  const Lines frames = ForestFrames(120);
  play(std::span(frames).first(60));
  Run(Served({"snapshot", "create", "midway"}));
  Process recorder(MhicsCommand(Served({"stream", "record", "1", recording_})));
  AwaitReady(recorder);
  const Lines replies = play(std::span(frames).last(60));
  EXPECT_EQ(game.Wait().exit_code, 0);
  EXPECT_EQ(recorder.Wait().exit_code, 0);

  Run(Served({"snapshot", "restore", "midway"}));
  EXPECT_EQ(Split(Run(Served({"play", archetypes_}), Split(ReadFile(recording_)))), replies);
}

TEST_F(LiveGameTest, ARecordingEndsAtItsTimeLimitOrWithTheServer) {
  Process timed(MhicsCommand(Served({"stream", "record", recording_, "--seconds", "0.05"})));
  AwaitReady(timed);
  Client game = Connect();
  Decide(game, frame_.Begin(1).AddNpc("anna", "guard"));
  EXPECT_THAT(timed.Wait().out, HasSubstr("recorded 1 frame "));

  Process waiting(MhicsCommand(Served({"stream", "record", recording_})));
  AwaitReady(waiting);
  EXPECT_EQ(server_.Stop().exit_code, 0);
  EXPECT_EQ(waiting.Wait().exit_code, 1);
}

TEST(LargeReplyTest, IsSplitByTheClientAndAnsweredAsOne) {
  constexpr int kArms = 64;
  constexpr int kNpcs = 6000;
  static_assert(kArms * kNpcs * 12 > 4 << 20, "packed, each action takes 12 bytes");
  Json spec = {{"name", "kraken"}, {"learning", {{"mode", "frozen"}}}};
  spec["motivations"]["grip"]["signal"] = "score";
  for (int arm = 0; arm < kArms; ++arm) {
    const std::string name = absl::StrCat("arm", arm);
    spec["resources"].push_back(name);
    spec["actions"][name] = {{"uses", Json::array({name})}, {"target", true}};
    spec["motivations"]["grip"]["rules"].push_back({{"do", name}});
  }
  const TempDir folder;
  const TestServer server(folder.Write("kraken.yaml", spec.dump()));
  Client client = Client::Connect(server.address(), {.timeout = kPatience}).value();
  Frame frame;
  frame.Begin(0);
  for (uint64_t npc = 0; npc < kNpcs; ++npc) frame.AddNpc(absl::StrCat(npc)).AddTarget(~npc);
  Reply reply;
  ASSERT_TRUE(client.Decide(frame, reply).ok());
  ASSERT_EQ(reply.npcs().size(), kNpcs);
  for (uint64_t npc = 0; npc < kNpcs; ++npc) {
    ASSERT_EQ(reply.npcs()[npc].actions.size(), kArms);
    ASSERT_EQ(reply.npcs()[npc].actions.back().target, ~npc);
  }
}

}  // namespace
}  // namespace mhics::test
