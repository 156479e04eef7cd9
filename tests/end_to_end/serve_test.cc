// `mhics serve` as a real process, through the wire.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <array>
#include <cmath>
#include <csignal>
#include <deque>
#include <future>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/server/server.h"
#include "mhics/tests/end_to_end/serving_fixture.h"
#include "mhics/tests/server/faulty_store.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Optional;

std::vector<std::string> SaveOnlyOnRequest() { return {"--save-interval", "86400"}; }

std::vector<uint64_t> Attach(Stream& stream, const std::vector<std::string>& ids) {
  return Handles(stream.Attach(AttachRequest(ids)));
}

// Attaches two villagers and appends their replies to the frames from `first` up to `end`.
void Play(Stream& stream, int first, int end, std::vector<std::string>& replies) {
  const std::vector<uint64_t> handles = Attach(stream, {"anna", "bert"});
  for (int step = first; step < end; ++step) {
    const v1::PackedReply reply = stream.Frame(step, handles);
    ASSERT_THAT(reply.npc_errors(), IsEmpty());
    replies.push_back(reply.ShortDebugString());
  }
}

std::vector<std::string> UndisturbedReplies(int steps, std::vector<std::string> flags = {}) {
  Village village(std::move(flags));
  Stream stream(village.server());
  std::vector<std::string> replies;
  Play(stream, 0, steps, replies);
  return replies;
}

// Runs a server that should refuse to start, and returns what it said.
std::string Refusal(const std::vector<std::string>& arguments) {
  const Outcome outcome = RunMhics(arguments);
  EXPECT_EQ(outcome.exit_code, 1);
  return outcome.err;
}

TEST(ServeTest, SigtermWithAStreamOpenLosesNothing) {
  Village village(SaveOnlyOnRequest());
  std::vector<std::string> replies;
  Stream before(village.server());
  Play(before, 0, 500, replies);
  EXPECT_THAT(replies, ::testing::Contains(HasSubstr("ACTION_STATE_STOPPED")));
  village.server().Restart();
  EXPECT_FALSE(before.Finish().ok());
  Stream after(village.server());
  Play(after, 500, 1000, replies);
  EXPECT_EQ(replies, UndisturbedReplies(1000));
}

TEST(ServeTest, SigintAndSighupSaveBrainsOfUnaryCalls) {
  for (const int signal : {SIGINT, SIGHUP}) {
    std::signal(signal, SIG_DFL);  // The server would inherit a nohup.
    Village village(SaveOnlyOnRequest());
    village.Decide(NamedFrame(3, {"anna"}));
    village.server().process().Signal(signal);
    EXPECT_EQ(village.server().process().Wait().exit_code, 0);
    village.server().Start();
    EXPECT_THAT(village.Brain({"show", "anna"}).out, HasSubstr("stored, game time 6.0"));
  }
}

TEST(ServeTest, AnAnsweredFlushOrEndOfStreamSurvivesAKill) {
  Village village(SaveOnlyOnRequest());
  std::vector<std::string> replies;
  for (int life = 0; life < 3; ++life) {
    Stream stream(village.server());
    Play(stream, life * 100, (life + 1) * 100, replies);
    EXPECT_TRUE(life == 0 ? !stream.Flush().has_error() : stream.Finish().ok());
    village.server().Kill();
    village.server().Start();
  }
  EXPECT_EQ(replies, UndisturbedReplies(300));
}

TEST(ServeTest, EvictedBrainsComeBackTheSame) {
  Village village({"--memory-budget", "1KB"});
  Stream stream(village.server());
  std::vector<std::string> replies;
  for (int step = 0; step < 200; step += 25) {
    Play(stream, step, step + 25, replies);
    ASSERT_FALSE(stream.Detach(Attach(stream, {"anna", "bert"})).has_error());
    ASSERT_TRUE(Eventually([&] { return village.Metric("mhics_resident_brains") == 0; }));
  }
  EXPECT_EQ(village.Metric("mhics_brain_loads_total"), 14);
  EXPECT_EQ(replies, UndisturbedReplies(200));
}

TEST(ServeTest, TheSeedChoosesTheReplies) {
  const std::vector<std::string> ten = UndisturbedReplies(200, {"--seed", "10"});
  EXPECT_NE(ten, UndisturbedReplies(200));
  EXPECT_EQ(ten, UndisturbedReplies(200, {"--seed", "010"}));
}

TEST(ServeTest, RefusesFlagsThatMakeNoSense) {
  Village village;
  for (const char* flag : {"--seed", "--memory-budget", "--save-interval"}) {
    for (const char* value : {"-1", "nan"}) {
      village.server().set_flags({flag, value});
      EXPECT_THAT(RunMhics(village.server().Arguments()).err, HasSubstr(flag)) << value;
    }
  }
  village.server().set_flags({"--backup-dir", "README.md"});
  EXPECT_THAT(RunMhics(village.server().Arguments()).err, HasSubstr("cannot be a folder"));
  village.server().set_flags({"--sav-interval", "a-secret"});
  const std::string typo = RunMhics(village.server().Arguments()).err;
  EXPECT_THAT(typo, HasSubstr("did you mean \"--save-interval\""));
  EXPECT_THAT(typo, ::testing::Not(HasSubstr("a-secret")));
  village.server().set_flags({"--max-request-size", "1.5GiB"});
  EXPECT_THAT(RunMhics(village.server().Arguments()).err, HasSubstr("1610612736 not in range"));
}

TEST(ServeTest, OneBadNpcGetsItsOwnErrorAndABadFrameOneForAll) {
  Village village;
  v1::DecideRequest frame = NamedFrame(0, {"anna", "bert", "", "anna", "cleo"});
  (*frame.mutable_npcs(1)->mutable_perceptions())["plaec"].set_string_value("home");
  const v1::DecideResponse reply = village.Decide(frame);
  ASSERT_EQ(reply.npcs_size(), 5);
  EXPECT_THAT(reply.npcs(1).error(), AllOf(HasSubstr("plaec"), HasSubstr("place")));
  for (const int bad : {2, 3}) EXPECT_NE(reply.npcs(bad).error(), "");
  for (const int good : {0, 4}) EXPECT_THAT(reply.npcs(good).actions(), Not(IsEmpty()));
  EXPECT_EQ(village.Metric("mhics_errors_total{cause=\"bad_input\"}"), 3);

  frame.set_time(std::nan(""));
  EXPECT_THAT(village.Decide(frame).error(), HasSubstr("time"));
}

TEST(ServeTest, OfTwoStreamsThatAttachOneIdOnlyOneDrivesIt) {
  Village village;
  Stream first(village.server());
  Stream second(village.server());
  const std::vector<uint64_t> old_handles = Attach(first, {"anna"});
  v1::AttachRequest request = AttachRequest({"anna"});
  EXPECT_TRUE(absl::IsAlreadyExists(ErrorFromProto(second.Attach(request).npcs(0).error())));

  request.mutable_npcs(0)->set_take_over(true);
  const std::vector<uint64_t> handles = Handles(second.Attach(request));
  const v1::PackedReply fenced = first.Frame(0, old_handles);
  ASSERT_EQ(fenced.npc_errors_size(), 1);
  EXPECT_TRUE(absl::IsAborted(ErrorFromProto(fenced.npc_errors(0).error())));
  first.Detach(old_handles);
  EXPECT_EQ(first.Finish(), absl::OkStatus());
  EXPECT_THAT(second.Frame(0, handles).npc_errors(), IsEmpty());
}

TEST(ServeTest, AThousandRespawnsOverTheWireLeaveOneBrain) {
  Village village;
  Stream stream(village.server());
  const std::vector<uint64_t> first = Attach(stream, {"anna"});
  for (int life = 0; life < 1000; ++life) stream.Detach(Attach(stream, {"anna"}));
  EXPECT_EQ(stream.Frame(0, first).npc_errors_size(), 1);
  EXPECT_EQ(village.Metric("mhics_brains_created_total"), 1);
  EXPECT_EQ(village.Metric("mhics_resident_brains"), 1);
}

TEST(ServeTest, AStreamThatIsCutOffFreesAndSavesItsBrains) {
  Village village(SaveOnlyOnRequest());
  {
    Stream stream(village.server());
    stream.Frame(0, Attach(stream, {"anna"}));
  }
  EXPECT_TRUE(Eventually([&] { return village.Metric("mhics_open_streams") == 0; }));
  EXPECT_TRUE(Eventually([&] { return village.Metric("mhics_brain_saves_total") == 1; }));
  EXPECT_EQ(village.Decide(NamedFrame(1, {"anna"})).npcs(0).error(), "");
}

TEST(ServeTest, ARequestThatMakesNoSenseEndsItsStreamWithAnError) {
  Village village;
  const std::string unknown_field = "\x78\x01";
  const std::string cut_frame = "\x12\x09\x09";
  for (const std::string& request : {std::string(), unknown_field, cut_frame, std::string("\xff"),
                                     std::string(kMaxMessageBytes + 1, 'x')}) {
    Stream stream(village.server());
    ASSERT_TRUE(Eventually([&] { return Attach(stream, {"anna"})[0] != 0; }));
    stream.Frame(0, Attach(stream, {"anna"}));
    EXPECT_EQ(stream.Exchange(request), std::nullopt);
    EXPECT_EQ(stream.Finish().code(), request.size() > kMaxMessageBytes
                                          ? absl::StatusCode::kResourceExhausted
                                          : absl::StatusCode::kInvalidArgument);
  }
}

TEST(ServeTest, HealthTurnsToNotServingAtShutdown) {
  Village village;
  RawCall watch(village.server().address(), "/grpc.health.v1.Health/Watch");
  const std::string serving = "\x08\x01";
  const std::string not_serving = "\x08\x02";
  EXPECT_EQ(watch.ExchangeLast(""), serving);
  village.server().process().Signal(SIGTERM);
  EXPECT_EQ(watch.Read(), not_serving);
  EXPECT_EQ(village.server().process().Wait().exit_code, 0);
}

TEST(ServeTest, ReflectionListsTheServices) {
  Village village;
  RawCall call(village.server().address(),
               "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo");
  const std::string list_services = "\x3a\x01*";
  EXPECT_THAT(call.Exchange(list_services), Optional(AllOf(HasSubstr("mhics.v1.DecisionService"),
                                                           HasSubstr("mhics.v1.AdminService"))));
}

TEST(ServeTest, MetricsExistFromTheStartAndFollowTheFrames) {
  Village village;
  const std::string npc_frames = R"(mhics_npc_frames_total{archetype="villager",group="learning"})";
  const std::string hunger =
      R"(mhics_motivation_level{archetype="villager",group="learning",motivation="hunger"})";
  for (const std::string& series :
       std::vector<std::string>{npc_frames, hunger, "mhics_frames_total", "mhics_resident_bytes",
                                R"(mhics_errors_total{cause="storage"})"}) {
    EXPECT_EQ(village.Metric(series), 0) << series;
  }
  Stream stream(village.server());
  const std::vector<uint64_t> handles = Attach(stream, {"anna", "bert", "cleo"});
  for (int i = 0; i < 4; ++i) stream.Frame(1, handles);
  village.Decide(NamedFrame(1, {"dirk"}));

  EXPECT_EQ(village.Metric("mhics_frames_total"), 5);
  EXPECT_EQ(village.Metric("mhics_frame_duration_seconds_count"), 5);
  EXPECT_EQ(village.Metric(npc_frames), 13);
  EXPECT_NEAR(village.Metric(hunger), 0.37, 1e-6);
  EXPECT_EQ(village.Metric("mhics_open_streams"), 1);
  EXPECT_EQ(village.Metric("mhics_attached_brains"), 3);
  EXPECT_EQ(village.Metric("mhics_resident_brains"), 4);
  EXPECT_GT(village.Metric("mhics_resident_bytes"), 0);
}

// Makes the server's writes fail as on a full disk, but for the few lines of its log.
void LimitFileSizes(TestServer& server, rlim_t bytes) {
  const rlimit limit{bytes, RLIM_INFINITY};
  ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
}

// In this process, since a real disk cannot be made to hang.
TEST(ServeTest, StreamsThatWaitForAHangingDiskHoldUpNoOtherAndLetGoWhenCutOff) {
  constexpr int kWaiters = 20;  // More than gRPC has callback threads.
  FaultyStore store;
  const auto server = Server::Start(store, std::vector{Parse(kVillagerYaml)}, {}).value();
  Stream player(server->listen_address());
  const std::vector<uint64_t> handles = Attach(player, {"anna"});
  const std::vector<std::string> ids = NumberedIds("npc", kWaiters);
  std::deque<Stream> waiters;
  for (const std::string& id : ids) Attach(waiters.emplace_back(server->listen_address()), {id});

  store.SetReads(FaultyStore::Health::kHanging);
  store.SetCommits(FaultyStore::Health::kHanging);
  const absl::Cleanup mend = [&store] {
    store.SetReads(FaultyStore::Health::kSound);
    store.SetCommits(FaultyStore::Health::kSound);
  };
  std::array<v1::PlayRequest, 2> requests;
  requests[0].mutable_flush();
  *requests[1].mutable_attach() = AttachRequest({"cold"});
  for (int i = 0; i < kWaiters; ++i) waiters[i].Write(requests[i % 2].SerializeAsString());
  ASSERT_TRUE(Eventually([&] { return store.hanging() == 2; }));
  for (int step = 0; step < 50; ++step) {
    EXPECT_THAT(player.Frame(step, handles).npc_errors(), IsEmpty());
  }

  waiters.clear();
  for (const std::string& id : ids) {
    ASSERT_TRUE(Eventually([&] { return Attach(player, {id})[0] != 0; }));
  }
}

TEST(ServeTest, CallsThatWaitForAHangingDiskDoNotPileUpPastTheLimit) {
  FaultyStore store;
  const auto server = Server::Start(store, std::vector{Parse(kVillagerYaml)},
                                    {.host = {.limits = {.max_decide_calls = 1}}})
                          .value();
  const auto decide = [&server] {
    RawCall call(server->listen_address(), "/mhics.v1.DecisionService/Decide");
    call.ExchangeLast(NamedFrame(0, {"anna"}).SerializeAsString());
    return call.Finish();
  };
  store.SetReads(FaultyStore::Health::kHanging);
  std::future<absl::Status> waiting = std::async(std::launch::async, decide);
  EXPECT_TRUE(Eventually([&] { return store.hanging() == 1; }));
  EXPECT_THAT(decide().ToString(), HasSubstr("--max-decide-calls"));
  store.SetReads(FaultyStore::Health::kSound);
  EXPECT_EQ(waiting.get(), absl::OkStatus());
  EXPECT_EQ(decide(), absl::OkStatus());
}

TEST(ServeTest, TheExitStatusSaysWhenBrainsCouldNotBeSaved) {
  Village village(SaveOnlyOnRequest());
  village.Decide(NamedFrame(0, NumberedIds("npc", 500)));
  LimitFileSizes(village.server(), 16 << 10);
  village.server().process().Signal(SIGINT);  // It keeps trying until a second signal.
  const Outcome stopped = village.server().Stop();
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_THAT(stopped.err, HasSubstr("mhics: cannot save brains"));
}

TEST(ServeTest, AnEditedArchetypeKeepsWhatWasLearned) {
  Village village;
  {
    Stream stream(village.server());
    std::vector<std::string> replies;
    Play(stream, 0, 600, replies);
  }
  village.server().Restart();
  std::string expected = village.Brain({"show", "anna"}).out;
  ASSERT_THAT(expected, HasSubstr("raining"));
  for (size_t at = 0; (at = expected.find("raining")) != std::string::npos;) {
    expected.replace(at, 7, "wet");
  }

  village.Edit(
      EditedVillager({{"  raining: bool\n", "  night: bool\n  wet: {type: bool, was: raining}\n"},
                      {"raining: false", "wet: false"}}));
  village.server().Restart();
  EXPECT_EQ(village.Brain({"show", "anna"}).out, expected);

  village.Edit(EditedVillager({{"  raining: bool\n", ""}, {"when: {raining: false}, ", ""}}));
  village.server().Stop();
  EXPECT_THAT(Refusal(village.server().Arguments()),
              AllOf(HasSubstr("wet"), HasSubstr("--discard-learning")));
  village.server().set_flags({"--discard-learning"});
  village.server().Start();
  EXPECT_THAT(village.Brain({"show", "anna"}).out,
              AllOf(HasSubstr("then eat"), Not(HasSubstr("wet"))));
}

TEST(ServeTest, SaysWhyItCannotStart) {
  Village village;
  const TempDir other;
  const std::string good = other.Write("good.yaml", kVillagerYaml);
  const std::string typo = other.Write("typo.yaml", EditedVillager({{"do: work", "do: wrok"}}));
  const std::string free = "127.0.0.1:0";
  const auto refusal = [](const std::string& data, const std::string& archetypes,
                          const std::string& listen, const std::string& metrics) {
    return Refusal({"serve", "--data", data, "--archetypes", archetypes, "--listen", listen,
                    "--metrics", metrics});
  };
  const TestServer& running = village.server();
  EXPECT_THAT(refusal(running.data(), good, free, free), HasSubstr("in use by another mhics"));
  EXPECT_THAT(refusal(running.data() + "/store", good, free, free), HasSubstr("a store itself"));
  EXPECT_THAT(refusal(other.path(), good, running.address(), free),
              HasSubstr(running.address() + ": Address already in use"));
  EXPECT_THAT(refusal(other.path(), good, free, running.metrics_address()),
              HasSubstr(running.metrics_address() + ": Address already in use"));
  EXPECT_THAT(refusal(other.path(), good, "7411", free), HasSubstr("HOST:PORT"));
  EXPECT_THAT(refusal(other.path(), good, "127.0.0.1:65536", free), HasSubstr("HOST:PORT"));
  EXPECT_THAT(refusal(other.path(), typo, free, free), HasSubstr("typo.yaml:16:"));
}

}  // namespace
}  // namespace mhics::test
