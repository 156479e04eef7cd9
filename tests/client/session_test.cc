// What a real server cannot be made to do on cue: keep a brain loading, fail a save, or break
// between the parts of a frame. A proxy in front of a real server injects these.

#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "mhics/codec/wire/packed_frame.h"
#include "mhics/tests/client/replies.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// The test uses these only while no request is in flight.
struct Faults {
  bool archetype_unknown = false;
  bool loading = false;
  bool disk_full = false;
  int frames_until_break = std::numeric_limits<int>::max();
  v1::StreamOrigin origin;  // Of the streams that open from now on.
  v1::PackedFrame last_frame;
  std::vector<v1::DetachRequest> detaches;
};

class FaultyProxy final : public v1::DecisionService::Service {
 public:
  FaultyProxy(const std::string& server, Faults& faults) : faults_(faults) {
    grpc::ChannelArguments direct;
    direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    stub_ = v1::DecisionService::NewStub(
        grpc::CreateCustomChannel("ipv4:" + server, grpc::InsecureChannelCredentials(), direct));
    listener_ = grpc::ServerBuilder()
                    .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_)
                    .RegisterService(this)
                    .BuildAndStart();
  }
  ~FaultyProxy() override { listener_->Shutdown(); }

  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }

  grpc::Status Play(grpc::ServerContext* /*context*/,
                    grpc::ServerReaderWriter<v1::PlayResponse, v1::PlayRequest>* game) override {
    const v1::StreamOrigin origin = faults_.origin;
    grpc::ClientContext context;
    const auto server = stub_->Play(&context);
    for (v1::PlayRequest request; game->Read(&request);) {
      if (request.has_frame() && faults_.frames_until_break-- == 0) break;
      v1::PlayResponse response;
      if (!Intercept(request, response)) {
        if (request.has_attach()) {
          request.mutable_attach()->set_wait(true);  // No brain loads unless the test says so.
          *request.mutable_attach()->mutable_origin() = origin;
        }
        if (!server->Write(request) || !server->Read(&response)) break;
      }
      game->Write(response);
    }
    context.TryCancel();
    std::ignore = server->Finish();
    return {grpc::StatusCode::UNAVAILABLE, "cable cut"};
  }

 private:
  // Whether it has answered in the server's place.
  bool Intercept(const v1::PlayRequest& request, v1::PlayResponse& response) {
    if (request.has_detach()) faults_.detaches.push_back(request.detach());
    if (request.has_frame()) faults_.last_frame = request.frame();
    if (request.attach().wait()) faults_.loading = false;
    if (request.has_attach() && faults_.archetype_unknown && !request.attach().wait()) {
      for (int left = request.attach().npcs_size(); left > 0; --left) {
        response.mutable_attach()->add_npcs()->set_loading(true);
      }
    } else if (request.has_frame() && faults_.loading) {
      for (int left = request.frame().handles_size(); left > 0; --left) {
        AppendLoading(*response.mutable_frame());
      }
    } else if (request.has_flush() && faults_.disk_full) {
      *response.mutable_flush()->mutable_error() = ErrorToProto(absl::UnavailableError("full"));
    }
    return response.response_case() != v1::PlayResponse::RESPONSE_NOT_SET;
  }

  Faults& faults_;
  std::unique_ptr<v1::DecisionService::Stub> stub_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> listener_;
};

class SessionTest : public ::testing::Test {
 protected:
  Client Connect() { return Client::Connect(proxy_.address(), {.timeout = kPatience}).value(); }
  Frame& Anna() { return frame_.Begin(++time_).AddNpc("anna"); }

  std::vector<std::string> Send(Frame& frame) {
    SubmitAndPoll(client_, frame, reply_);
    return Summary(reply_);
  }

  std::vector<std::string> Decide(Client& client, const Frame& frame) {
    EXPECT_EQ(client.Decide(frame, reply_), absl::OkStatus());
    return Summary(reply_);
  }

  TestServer server_{kGuardFile};
  Faults faults_;
  FaultyProxy proxy_{server_.address(), faults_};
  Client client_ = Connect();
  Frame frame_;
  Reply reply_;
  double time_ = 0;
};

TEST_F(SessionTest, ADeadMemberLeavesNothingBehindAndCostsNoDetach) {
  for (int life = 0; life < 100; ++life) {
    const std::string id = absl::StrCat("wolf-", life % 50);
    frame_.Begin(++time_).AddNpc(id).ShareBrain("pack").Perceive("shift", "day");
    EXPECT_THAT(Send(frame_), ElementsAre("+patrol"));
    EXPECT_THAT(Send(frame_.Begin(++time_).AddNpc(id).Died()), ElementsAre("-patrol"));
    EXPECT_THAT(faults_.last_frame.handles(), SizeIs(1));
  }
  EXPECT_TRUE(client_.Close().ok());
  EXPECT_THAT(faults_.detaches, IsEmpty());
}

TEST_F(SessionTest, ADeathWhileLoadingEndsAMemberAndResetsAnyOtherNpc) {
  faults_.loading = true;
  Anna().Died().AddNpc("wolf").ShareBrain("pack").Perceive("shift", "night").Died();
  EXPECT_THAT(Send(frame_), ElementsAre("loading", ""));
  ASSERT_EQ(client_.Flush(), absl::OkStatus());
  faults_.loading = false;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day").AddNpc("wolf").ShareBrain("other")),
              ElementsAre("+patrol", ""));
  EXPECT_THAT(faults_.last_frame.event_kinds(), ElementsAre(v1::EVENT_KIND_RESET));
}

TEST_F(SessionTest, ResendsTheLatestLastingInputOnceAfterLoading) {
  faults_.archetype_unknown = true;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day").Score("duty", 1, 2).Reset().AddTarget(9)),
              ElementsAre("loading"));
  faults_ = {.loading = true};
  EXPECT_THAT(Send(Anna().Perceive("shift", "night").Finished("chase", 9).Unavailable("sleep")),
              ElementsAre("loading"));
  faults_.loading = false;
  EXPECT_THAT(Send(Anna().Score("duty", 5)), ElementsAre("+sleep"));

  const v1::PackedFrame& sent = faults_.last_frame;
  EXPECT_THAT(sent.perception_values(), ElementsAre(1));
  EXPECT_THAT(sent.signal_keys(), ElementsAre(1, 0));
  EXPECT_THAT(sent.signal_values(), ElementsAre(2, 5));
  EXPECT_THAT(sent.event_kinds(), ElementsAre(v1::EVENT_KIND_FINISHED, v1::EVENT_KIND_RESET));
  EXPECT_THAT(sent.target_ids(), IsEmpty());

  EXPECT_THAT(Send(Anna()), ElementsAre("sleep"));
  EXPECT_THAT(sent.event_kinds(), IsEmpty());
  EXPECT_THAT(sent.perception_keys(), IsEmpty());
}

TEST_F(SessionTest, ABadFrameDoesNotLoseWhatWasKept) {
  faults_.loading = true;
  Send(Anna().Perceive("shift", "day"));
  faults_.loading = false;
  EXPECT_THAT(Send(Anna().Perceive("shift", "dusk")), ElementsAre("INVALID_ARGUMENT"));
  EXPECT_THAT(Send(Anna().Need("rest", 7)), ElementsAre("INVALID_ARGUMENT"));
  EXPECT_THAT(Send(Anna()), ElementsAre("+patrol"));
}

TEST_F(SessionTest, BadInputThatWasKeptIsReportedOnce) {
  faults_.archetype_unknown = true;
  Send(Anna().Perceive("shift", "day").Perceive("helth", 1).Score("duty", NAN));
  faults_.archetype_unknown = false;
  EXPECT_THAT(Send(Anna()), ElementsAre("INVALID_ARGUMENT"));
  EXPECT_THAT(Send(Anna()), ElementsAre("+patrol"));
}

TEST_F(SessionTest, WhatIsKeptIsBounded) {
  faults_.loading = true;
  Anna();
  for (uint64_t target = 0; target < 10'000; ++target) frame_.Finished("chase", target);
  EXPECT_THAT(Send(frame_), ElementsAre("INVALID_ARGUMENT"));
}

TEST_F(SessionTest, LockstepWaitsForABrainThatAnEarlierFrameLeftLoading) {
  faults_.loading = true;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day")), ElementsAre("loading"));
  EXPECT_THAT(Decide(client_, Anna()), ElementsAre("+patrol"));
}

TEST_F(SessionTest, OneTakeOverOfALoadingBrainTakesItOnce) {
  faults_.loading = true;
  EXPECT_THAT(Send(Anna().TakeOver()), ElementsAre("loading"));
  Client other = Client::Connect(server_.address(), {.timeout = kPatience}).value();
  EXPECT_THAT(Decide(other, Anna().TakeOver().Perceive("shift", "day")), ElementsAre("+patrol"));
  for (int frame = 0; frame < 2; ++frame) {
    EXPECT_THAT(Decide(client_, Anna()), ElementsAre("ALREADY_EXISTS"));
  }
  EXPECT_THAT(Decide(other, Anna()), ElementsAre("patrol"));
}

TEST_F(SessionTest, AClientCanBeDestroyedDuringItsFirstFrame) {
  for (int round = 0; round < 10; ++round) {
    Client client = Client::Connect(server_.address(), {.timeout = kPatience}).value();
    frame_.Begin(++time_);
    for (int npc = 0; npc < 20'000; ++npc) frame_.AddNpc(absl::StrCat("npc-", npc));
    ASSERT_EQ(client.Submit(frame_), absl::OkStatus());
  }
  EXPECT_THAT(Decide(client_, Anna().Perceive("shift", "day")), ElementsAre("+patrol"));
}

TEST_F(SessionTest, DetachAndCloseDeliverWhatWasKept) {
  faults_.archetype_unknown = true;
  EXPECT_THAT(Send(Anna().Perceive("shift", "day")), ElementsAre("loading"));
  client_.Detach("anna");
  EXPECT_THAT(Decide(client_, Anna()), ElementsAre("patrol"));

  faults_ = {.loading = true};
  EXPECT_THAT(Send(Anna().Perceive("shift", "night")), ElementsAre("loading"));
  ASSERT_EQ(client_.Close(), absl::OkStatus());
  client_ = Connect();
  EXPECT_THAT(Decide(client_, Anna()), ElementsAre("sleep"));
}

TEST_F(SessionTest, ALaterStreamOfAClientTakesItsNpcsFromAnEarlierOneAlone) {
  const auto open = [&](uint64_t client, uint64_t sequence) {
    faults_.origin.set_client(client);
    faults_.origin.set_sequence(sequence);
    return Connect();
  };
  Client first = open(7, 1);
  Client second = open(7, 2);
  Client stranger = open(8, 9);
  EXPECT_THAT(Decide(first, Anna().Perceive("shift", "day")), ElementsAre("+patrol"));
  EXPECT_THAT(Decide(stranger, Anna()), ElementsAre("ALREADY_EXISTS"));
  EXPECT_THAT(Decide(second, Anna()), ElementsAre("patrol"));
  EXPECT_THAT(Decide(first, Anna()), ElementsAre("ABORTED"));
  EXPECT_THAT(Decide(first, Anna().TakeOver()), ElementsAre("ALREADY_EXISTS"));
}

TEST_F(SessionTest, ADetachThatWasNotSavedFailsTheNextFlush) {
  Send(Anna());
  faults_.disk_full = true;
  client_.Detach("anna");
  EXPECT_EQ(client_.Flush(), absl::UnavailableError("full"));
  EXPECT_TRUE(faults_.detaches.at(0).in_background());
  Send(Anna());
  EXPECT_EQ(client_.Close(), absl::UnavailableError("full"));
}

TEST_F(SessionTest, ABreakBetweenPartsKeepsTheAnswersThatCame) {
  frame_.Begin(0);
  for (int npc = 0; npc < 5000; ++npc) frame_.AddNpc(std::to_string(npc)).Perceive("shift", "day");
  faults_.frames_until_break = 1;
  const std::vector<std::string> summary = Send(frame_);
  EXPECT_TRUE(absl::IsUnavailable(reply_.status()));
  EXPECT_THAT(reply_.status().ToString(), HasSubstr("cable cut"));
  std::vector<std::string> expected(2048, "+patrol");
  expected.resize(5000, "UNAVAILABLE");
  EXPECT_EQ(summary, expected);
}

}  // namespace
}  // namespace mhics::test
