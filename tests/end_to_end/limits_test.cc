// Requests past the limits, and games that misbehave, against a real server whose memory and
// processor time are capped.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>
#include <random>
#include <thread>

#include "mhics/codec/wire/packed_frame.h"
#include "mhics/storage/record_file.h"
#include "mhics/tests/end_to_end/safety_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Ne;

constexpr const char* kDecideMethod = "/mhics.v1.DecisionService/Decide";
constexpr rlim_t kCpuSeconds = 60;
constexpr int kMemoryMib = 512;

auto RefusedFor(const char* flag) {
  return AllOf(HasSubstr("RESOURCE_EXHAUSTED"), HasSubstr(flag));
}

std::string ErrorOf(const v1::Attached& npc) {
  return npc.has_error() ? ErrorFromProto(npc.error()).ToString() : "";
}

std::string Repeated(const std::string& part, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += part;
  return all;
}

// Every test ends by checking that a bystander's stream still works, and that the server stops
// cleanly: one that passes a cap is killed.
class LimitsTest : public ::testing::Test {
 protected:
  void Serve(std::vector<std::string> flags = {}) {
    server_.set_flags(std::move(flags));
    server_.set_environment(
        {absl::StrCat("ASAN_OPTIONS=quarantine_size_mb=4:hard_rss_limit_mb=", kMemoryMib)});
    server_.Restart();
    Cap(RLIMIT_CPU, kCpuSeconds);
#ifndef __SANITIZE_ADDRESS__
    // Threads' stacks count, and their number depends on the machine.
    Cap(RLIMIT_DATA, static_cast<rlim_t>(MemoryOf(server_, "VmData") + kMemoryMib +
                                         16 * std::thread::hardware_concurrency())
                         << 20);
#endif
    bystander_.emplace(server_);
    handles_ = Handles(bystander_->Attach(AttachRequest({"bystander"})));
    peak_at_start_ = MemoryOf(server_, "VmHWM");
  }

  void TearDown() override {
    if (bystander_) PlayBystander();
    EXPECT_EQ(server_.Stop().exit_code, 0);
  }

  void PlayBystander() {
    EXPECT_THAT(bystander_->Frame(++step_, handles_).npc_errors(), IsEmpty());
  }

  // In MiB.
  double PeakGrowth() { return MemoryOf(server_, "VmHWM") - peak_at_start_; }

  // How a stream ends that is sent this.
  std::string Ending(const std::string& request) {
    Stream stream(server_);
    EXPECT_EQ(stream.Exchange(request), std::nullopt);
    return stream.Finish().ToString();
  }

  absl::StatusOr<v1::DecideResponse> Decide(const std::string& request) {
    return CallOnce<v1::DecideResponse>(server_.address(), kDecideMethod, request);
  }

  void AwaitRelease(const std::string& id) {
    EXPECT_TRUE(Eventually(
        [&] { return ErrorOf(Stream(server_).Attach(AttachRequest({id})).npcs(0)).empty(); }));
  }

  Village village_;
  TestServer& server_ = village_.server();
  std::optional<Stream> bystander_;
  std::vector<uint64_t> handles_;
  int step_ = 0;
  double peak_at_start_ = 0;

 private:
  void Cap(decltype(RLIMIT_CPU) resource, rlim_t most) {
    const rlimit limit{most, most};
    ASSERT_EQ(prlimit(server_.process().pid(), resource, &limit, nullptr), 0);
  }
};

TEST_F(LimitsTest, MillionsOfNpcsInOneRequestAreRefusedBeforeTheyTakeMemory) {
  Serve();
  constexpr size_t kNpcs = 2'000'000;
  // Each entry is two bytes long, and a hundred or more once parsed.
  EXPECT_THAT(Decide(Repeated({'\x12', '\0'}, kNpcs)).status().ToString(),
              AllOf(RefusedFor("--max-request-npcs"), HasSubstr("2000000")));
  EXPECT_THAT(Ending(Repeated({'\x0a', '\x02', '\x0a', '\0'}, kNpcs / 2)),
              RefusedFor("--max-request-npcs"));
  EXPECT_LT(PeakGrowth(), 64);
  v1::PlayRequest request;
  request.mutable_frame()->mutable_handles()->Resize(400'000, 1);
  EXPECT_THAT(Ending(request.SerializeAsString()), RefusedFor("--max-request-npcs"));
  EXPECT_EQ(village_.Metric(R"(mhics_errors_total{cause="limit"})"), 3);
}

TEST_F(LimitsTest, TheLimitsOnARequestFollowTheirFlags) {
  Serve({"--max-request-size", "6MiB", "--max-request-npcs", "3", "--max-targets", "2"});
  const auto padded = [](size_t mebibytes) {
    v1::DecideRequest frame = NamedFrame(0, {"anna"});
    frame.mutable_npcs(0)->set_archetype(std::string(mebibytes << 20, 'x'));
    return frame.SerializeAsString();
  };
  EXPECT_THAT(Decide(padded(5)).value().npcs(0).error(), HasSubstr("unknown archetype"));
  EXPECT_THAT(Decide(padded(7)).status().ToString(), RefusedFor("larger than max"));
  EXPECT_THAT(Decide(NamedFrame(0, NumberedIds("npc", 4)).SerializeAsString()).status().ToString(),
              RefusedFor("--max-request-npcs"));

  v1::DecideRequest frame = NamedFrame(0, NumberedIds("npc", 3));
  for (int npc = 0; npc < 3; ++npc) {
    for (int id = 0; id <= npc; ++id) frame.mutable_npcs(npc)->add_targets()->set_id(id);
  }
  const v1::DecideResponse reply = village_.Decide(frame);
  EXPECT_EQ(reply.npcs(1).error(), "");
  EXPECT_EQ(reply.npcs(2).error(), "3 targets are more than the limit of 2");
  v1::PlayRequest request;
  *request.mutable_frame() = PackedFrame(0, handles_);
  request.mutable_frame()->clear_target_counts();
  request.mutable_frame()->add_target_counts(3);
  for (const uint64_t id : {1, 2, 3}) request.mutable_frame()->add_target_ids(id);
  EXPECT_THAT(bystander_->Exchange(request.SerializeAsString()).value(), HasSubstr("limit of 2"));
}

TEST_F(LimitsTest, RefusesLimitsThatMakeNoSense) {
  for (const auto& [flag, value] : {std::pair{"--max-streams", "0"},
                                    {"--max-resident-npcs", "-1"},
                                    {"--max-targets", "257"},
                                    {"--max-request-size", "2GiB"},
                                    {"--client-timeout", "nan"}}) {
    server_.set_flags({flag, value});
    EXPECT_THAT(RunMhics(server_.Arguments()).err, HasSubstr(flag));
  }
}

TEST_F(LimitsTest, AStreamPastTheLimitIsRefusedUntilAnotherEnds) {
  Serve({"--max-streams", "3"});
  std::deque<Stream> streams;
  for (int i = 0; i < 2; ++i) streams.emplace_back(server_).Flush();
  for (int i = 0; i < 20; ++i) EXPECT_THAT(Ending(""), RefusedFor("--max-streams"));
  streams.pop_back();
  EXPECT_TRUE(Eventually([&] { return Ending("").starts_with("INVALID_ARGUMENT"); }));
}

TEST_F(LimitsTest, OneStreamCannotTakeEveryPlaceAndIdleBrainsMakeRoom) {
  Serve({"--max-stream-npcs", "6", "--max-resident-npcs", "10", "--save-interval", "86400"});
  Stream greedy(server_);
  const v1::AttachResponse first = greedy.Attach(AttachRequest(NumberedIds("a", 7)));
  EXPECT_EQ(ErrorOf(first.npcs(5)), "");
  EXPECT_THAT(ErrorOf(first.npcs(6)), RefusedFor("--max-stream-npcs"));

  // With the bystander and the shared brain, two members fill the server.
  Stream other(server_);
  v1::AttachRequest wolves = AttachRequest({"wolf1", "wolf2"});
  for (v1::Attachment& wolf : *wolves.mutable_npcs()) wolf.set_shared_brain("pack");
  EXPECT_THAT(Handles(other.Attach(wolves)), Each(Ne(0)));
  wolves.mutable_npcs(0)->set_id("wolf3");
  EXPECT_THAT(ErrorOf(other.Attach(wolves).npcs(0)), RefusedFor("--max-resident-npcs"));
  const v1::AttachResponse flood = other.Attach(AttachRequest(NumberedIds("b", 20'000)));
  EXPECT_THAT(ErrorOf(flood.npcs(19'999)), RefusedFor("--max-resident-npcs"));
  EXPECT_THAT(village_.Decide(NamedFrame(0, {"c"})).npcs(0).error(), HasSubstr("--max-resident"));
  EXPECT_EQ(village_.Metric("mhics_resident_brains"), 8);

  ASSERT_FALSE(greedy.Detach(Handles(first)).has_error());
  EXPECT_THAT(Handles(greedy.Attach(AttachRequest(NumberedIds("b", 6)))), Each(Ne(0)));
  EXPECT_EQ(village_.Metric("mhics_brain_evictions_total"), 6);
  EXPECT_EQ(Operator(server_).Brains("a").brains_size(), 6);
}

TEST_F(LimitsTest, ARestoreOrImportThatWouldHoldTooMuchChangesNothing) {
  Serve();
  village_.Decide(NamedFrame(0, NumberedIds("npc", 100)));
  ASSERT_EQ(Operator(server_).Snapshot("all", "npc"), absl::OkStatus());
  const uint64_t size = Operator(server_).Snapshots().snapshots(0).size_bytes();
  Serve({"--max-restore-size", absl::StrCat(size / 2)});
  const Operator admin(server_);
  village_.Decide(NamedFrame(1, NumberedIds("npc", 100)));
  EXPECT_THAT(admin.Restore("all").ToString(), RefusedFor("--max-restore-size"));
  EXPECT_NE(admin.Brains("npc").brains(0).last_time(), 0);
  EXPECT_EQ(admin.Restore("all", "npc0000"), absl::OkStatus());
  EXPECT_EQ(admin.Brains("npc").brains(0).last_time(), 0);

  // The file's first bytes are enough for the refusal.
  RecordFileWriter file;
  file.Add(std::string((size_t{64} << 20) + 1, 'x'));
  const TempDir folder;
  EXPECT_THAT(RunAt(server_, {"snapshot", "import", folder.Write("huge", file.Take(100))}).err,
              AllOf(HasSubstr("--max-import-record-size"), HasSubstr("nothing was imported")));
}

TEST_F(LimitsTest, AnNpcWhoseAnswerWouldNotFitInAUnaryReplyIsNotServed) {
  // Each answer is then about 8 KB.
  std::string resources = "hands";
  for (int i = 0; i < 32; ++i) absl::StrAppend(&resources, ", ", std::string(240, 'r'), i);
  village_.Edit(absl::StrCat("name: giant\nresources: [", resources, "]\n",
                             "perceptions: {raining: bool, place: [home, field, market]}\n",
                             "actions: {work: {uses: [", resources, "]}}\n",
                             "motivations: {hunger: {signal: need, rules: [{do: work}]}}\n"));
  Serve();
  const v1::DecideResponse reply = village_.Decide(NamedFrame(1, NumberedIds("npc", 900)));
  ASSERT_EQ(reply.npcs_size(), 900);
  const auto served = std::ranges::count(reply.npcs(), "", &v1::NpcReply::error);
  EXPECT_GT(reply.ByteSizeLong(), size_t{3} << 20);
  EXPECT_THAT(reply.npcs(899).error(), HasSubstr("the reply is full"));
  EXPECT_EQ(Operator(server_).Brains("npc").brains_size(), served);

  const auto long_ids = NumberedIds(std::string(250, 'x'), 12'000);
  EXPECT_THAT(village_.Decide(NamedFrame(1, long_ids)).error(),
              HasSubstr("would not fit in 4 MiB"));
  EXPECT_EQ(Operator(server_).Brains("x").brains_size(), 0);
}

TEST_F(LimitsTest, AGameThatFloodsAndNeverReadsIsCutOffAndLosesItsBrains) {
  Serve({"--client-timeout", "3"});
  Stream deaf(server_);
  deaf.Attach(AttachRequest({"anna"}));
  // The reply to each is an error for every handle.
  v1::PlayRequest request;
  request.mutable_frame()->mutable_handles()->Resize(2000, 999);
  const std::string bytes = request.SerializeAsString();
  std::atomic<bool> over = false;
  std::jthread flood([&] {
    while (!over) deaf.Write(bytes);
  });
  EXPECT_TRUE(Eventually([&] {
    PlayBystander();
    return village_.Decide(NamedFrame(0, {"anna"})).npcs(0).error().empty();
  }));
  over = true;
  flood.join();
  EXPECT_LT(PeakGrowth(), 128);
}

TEST_F(LimitsTest, AGameThatVanishesLosesItsBrains) {
  Serve({"--client-timeout", "3"});
  bystander_.reset();
  const TempDir folder;
  Process game(MhicsCommand(
      {"play", folder.Write("villager.yaml", kVillagerYaml), "--server", server_.address()}));
  game.Write(R"({"time": 7, "npcs": [{"id": "anna"}]})"
             "\n");
  ASSERT_THAT(game.ReadLine().value(), HasSubstr("actions"));
  // Its connection stays open, as when a machine loses power.
  game.Signal(SIGSTOP);
  AwaitRelease("anna");
  EXPECT_EQ(Operator(server_).Brains("anna").brains(0).last_time(), 7);
}

TEST_F(LimitsTest, MangledRequestsAreAnsweredOrEndTheirCallWithAnError) {
  Serve();
  EXPECT_THAT(Decide("\xff").status().ToString(), HasSubstr("not a mhics.v1.DecideRequest"));
  std::array<v1::PlayRequest, 2> sound;
  *sound[0].mutable_attach() = AttachRequest({"anna", "bert"});
  *sound[1].mutable_frame() = PackedFrame(1, {1, 2});
  std::mt19937_64 random(1);
  const auto mangled = [&random](const google::protobuf::MessageLite& message) {
    std::string bytes = message.SerializeAsString();
    bytes[random() % bytes.size()] = static_cast<char>(random());
    if (random() % 4 == 0) bytes.resize(random() % bytes.size());
    return bytes;
  };
  for (int round = 0; round < 60; ++round) {
    Stream stream(server_);
    stream.Attach(sound[0].attach());
    while (stream.Exchange(mangled(sound[random() % 2]))) PlayBystander();
    EXPECT_EQ(stream.Finish().code(), absl::StatusCode::kInvalidArgument);
    const absl::Status unary = Decide(mangled(NamedFrame(round, {"cleo"}))).status();
    EXPECT_TRUE(unary.ok() || absl::IsInvalidArgument(unary)) << unary;
  }
  EXPECT_EQ(village_.Metric("mhics_attached_brains"), 1);
}

}  // namespace
}  // namespace mhics::test
