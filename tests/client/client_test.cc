#include "mhics/client/client.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>
#include <optional>

#include "mhics/tests/client/replies.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const ClientOptions kPatient = {.timeout = kPatience};

class ClientTest : public ::testing::Test {
 protected:
  Frame& Next() { return frame_.Begin(++time_); }
  Frame& Anna() { return Next().AddNpc("anna"); }

  std::vector<std::string> Decide(Client& client, const Frame& frame) {
    const absl::Status status = client.Decide(frame, reply_);
    EXPECT_EQ(status, reply_.status());
    return Summary(reply_);
  }

  std::vector<std::string> Collect(Client& client) {
    EXPECT_TRUE(Eventually([&] { return client.Poll(reply_); }));
    return Summary(reply_);
  }

  Frame frame_;
  Reply reply_;
  double time_ = 0;
};

// What holds both in process and through a server.
class AnyClientTest : public ClientTest, public ::testing::WithParamInterface<bool> {
 protected:
  Client Open() {
    if (!GetParam()) return Client::InProcess({Guard()}).value();
    return Client::Connect(server_.emplace(kGuardFile).address(), kPatient).value();
  }

  std::optional<TestServer> server_;
  Client client_ = Open();
};

INSTANTIATE_TEST_SUITE_P(Links, AnyClientTest, ::testing::Bool(),
                         [](const auto& link) { return link.param ? "Server" : "InProcess"; });

TEST_P(AnyClientTest, StartsContinuesAndStopsActionsByName) {
  EXPECT_THAT(Decide(client_, Anna().Perceive("shift", "day")), ElementsAre("+patrol"));
  EXPECT_THAT(Decide(client_, Anna().Need("rest", 0.5).Personality("rest", 2)),
              ElementsAre("patrol"));
  Anna().Perceive("shift", std::string("alarm")).Perceive("health", 80);
  frame_.AddTarget(5).PerceiveTarget("hostile", false).AddTarget(0).PerceiveTarget("hostile", true);
  EXPECT_THAT(Decide(client_, frame_), ElementsAre("-patrol +chase:0"));
  EXPECT_EQ(reply_.time(), time_);
  EXPECT_THAT(Decide(client_, Anna().Refused("chase", 0).Perceive("shift", "night")),
              ElementsAre("+sleep"));

  client_ = Client::InProcess({Guard()}).value();  // The reply outlives its client.
  EXPECT_EQ(reply_.npcs()[0].id, "anna");
  EXPECT_THAT(reply_.npcs()[0].actions[0].resources, ElementsAre("legs"));
}

TEST_P(AnyClientTest, ABadNpcGetsItsOwnErrorAndTheOthersAreServed) {
  Next().AddNpc("typo").Perceive("shift", "nigth");
  frame_.AddNpc("wild").Score("duty", INFINITY);
  frame_.AddNpc("").AddNpc("\xFF").AddNpc("wolf", "wolf").AddNpc("long", std::string(5 << 20, 'x'));
  frame_.AddNpc("targetless").PerceiveTarget("hostile", true);
  frame_.AddNpc("typo").Perceive("shift", "day");
  frame_.AddNpc("anna").Perceive("shift", "day");
  std::vector<std::string> expected(8, "INVALID_ARGUMENT");
  expected.emplace_back("+patrol");
  EXPECT_EQ(Decide(client_, frame_), expected);
  EXPECT_THAT(reply_.npcs()[0].status.ToString(), HasSubstr(R"(did you mean "night")"));

  Next().AddNpc("anna", "wolf").AddNpc("wolf", "guard").Perceive("shift", "night");
  EXPECT_THAT(Decide(client_, frame_), ElementsAre("INVALID_ARGUMENT", "+sleep"));
}

TEST_P(AnyClientTest, ABadFrameIsRefusedWholeAndTheClientGoesOn) {
  const auto expect_refused = [&](const Frame& frame) {
    EXPECT_THAT(Decide(client_, frame), IsEmpty());
    EXPECT_TRUE(absl::IsInvalidArgument(reply_.status()));
  };
  expect_refused(Frame().AddNpc("anna"));
  expect_refused(frame_.Begin(NAN).AddNpc("anna").Perceive("shift", "day"));
  expect_refused(Next().Reset().AddNpc("anna").Perceive("shift", "day"));
  EXPECT_THAT(Decide(client_, Anna().Perceive("shift", "day")), ElementsAre("+patrol"));
}

TEST_P(AnyClientTest, RepliesComeInOrderAndFramesInFlightAreBounded) {
  Decide(client_, Anna().Perceive("shift", "night"));
  for (int frame = 0; frame < ClientOptions().max_frames_in_flight; ++frame) {
    ASSERT_TRUE(client_.Submit(Anna().Perceive("shift", frame % 2 == 0 ? "day" : "night")).ok());
  }
  EXPECT_TRUE(absl::IsResourceExhausted(client_.Submit(Anna().Perceive("shift", "day"))));
  for (int frame = 0; frame < ClientOptions().max_frames_in_flight; ++frame) {
    EXPECT_THAT(Collect(client_),
                ElementsAre(frame % 2 == 0 ? "-sleep +patrol" : "-patrol +sleep"));
  }
  EXPECT_FALSE(client_.Poll(reply_));

  ASSERT_TRUE(client_.Submit(frame_).ok());  // The refused frame is intact.
  ASSERT_TRUE(client_.Close().ok());
  ASSERT_TRUE(client_.Poll(reply_));
  EXPECT_THAT(Summary(reply_), ElementsAre("-sleep +patrol"));
  EXPECT_TRUE(absl::IsFailedPrecondition(client_.Submit(Anna())));
}

TEST_P(AnyClientTest, ADetachedNpcKeepsItsBrain) {
  Decide(client_, Anna().Perceive("shift", "day"));
  client_.Detach("anna");
  client_.Detach("nobody");
  EXPECT_THAT(Decide(client_, Anna()), ElementsAre("patrol"));
}

TEST_P(AnyClientTest, AFrameAboveFourMebibytesIsSplitAndAnsweredAsOne) {
  constexpr int kNpcs = 1000;  // At 21 packed bytes a target: 5.3 MB.
  constexpr uint64_t kFirstTarget = uint64_t{1} << 63;
  std::vector<std::string> expected;
  Next();
  for (int npc = 0; npc < kNpcs; ++npc) {
    frame_.AddNpc(std::to_string(npc)).Perceive("shift", "alarm");
    for (int target = 0; target < 256; ++target) {
      frame_.AddTarget(kFirstTarget + target).PerceiveTarget("hostile", target == npc % 256);
    }
    expected.push_back(absl::StrCat("+chase:", kFirstTarget + npc % 256));
  }
  frame_.AddNpc("too large alone");
  for (int target = 0; target < 400'000; ++target) frame_.Unavailable("chase", kFirstTarget);
  expected.emplace_back("INVALID_ARGUMENT");
  EXPECT_EQ(Decide(client_, frame_), expected);
}

class ServerClientTest : public ClientTest {
 protected:
  Client Connect(const ClientOptions& options = kPatient) {
    return Client::Connect(server_.address(), options).value();
  }

  void PauseServer() {
    server_.process().Signal(SIGSTOP);
    siginfo_t stopped = {};
    ASSERT_EQ(waitid(P_PID, server_.process().pid(), &stopped, WSTOPPED), 0);
  }

  TestServer server_{kGuardFile};
};

TEST_F(ServerClientTest, AnAttachAboveFourMebibytesIsSplit) {
  Client client = Connect();
  Next();
  for (int npc = 0; npc < 16'500; ++npc) {
    std::string id = std::to_string(npc);
    id.resize(256, '-');
    frame_.AddNpc(id).Perceive("shift", "day");
  }
  EXPECT_THAT(Decide(client, frame_), Each("+patrol"));
  EXPECT_EQ(reply_.npcs().size(), 16'500);
}

TEST_F(ServerClientTest, FlushDetachAndCloseEachSurviveAKill) {
  const std::vector<std::function<absl::Status(Client&)>> saves = {
      [](Client& client) { return client.Flush(); }, [](Client& client) { return client.Close(); },
      [](Client& client) {
        client.Detach("anna");
        return client.Flush();
      }};
  bool day = false;
  for (const auto& save : saves) {
    day = !day;
    Client client = Connect();
    Decide(client, Anna().Perceive("shift", day ? "day" : "night"));
    ASSERT_TRUE(save(client).ok());
    server_.Kill();
    server_.Start();
    client = Connect();
    EXPECT_THAT(Decide(client, Anna()), ElementsAre(day ? "patrol" : "sleep"));
    ASSERT_TRUE(client.Close().ok());
  }
}

TEST_F(ServerClientTest, InputForAColdBrainArrivesHoweverLongItLoads) {
  Client client = Connect();
  Decide(client, Anna().Perceive("shift", "day"));
  server_.Restart();
  client = Connect();
  ASSERT_TRUE(client.Submit(Anna().Perceive("shift", "night")).ok());
  ASSERT_TRUE(Eventually([&] {
    if (Collect(client).at(0) != "loading") return true;
    return !client.Submit(Anna()).ok();
  }));
  EXPECT_THAT(Summary(reply_), ElementsAre("-patrol +sleep"));
}

TEST_F(ServerClientTest, AZoneHandoverLeavesOneOwner) {
  Client north = Connect();
  Client south = Connect();
  Decide(north, Anna().Perceive("shift", "day"));
  EXPECT_THAT(Decide(south, Anna()), ElementsAre("ALREADY_EXISTS"));
  EXPECT_THAT(Decide(south, Anna().TakeOver()), ElementsAre("patrol"));
  EXPECT_THAT(Decide(north, Anna().Perceive("shift", "night")), ElementsAre("ABORTED"));

  ASSERT_TRUE(south.Close().ok());
  EXPECT_THAT(Decide(north, Anna()), ElementsAre("ABORTED"));
  north.Detach("anna");
  EXPECT_THAT(Decide(north, Anna()), ElementsAre("patrol"));

  Client standby = Connect({.take_over = true, .timeout = kPatience});
  EXPECT_THAT(Decide(standby, Anna()), ElementsAre("patrol"));
  EXPECT_THAT(Decide(north, Anna().TakeOver()), ElementsAre("patrol"));
  EXPECT_THAT(Decide(standby, Anna()), ElementsAre("ABORTED"));
}

TEST_F(ServerClientTest, APausedServerBlocksNoCallAndAKilledOneAnswersEveryFrame) {
  Client client = Connect();
  Client abandoned = Connect();
  PauseServer();
  ASSERT_TRUE(client.Submit(Anna()).ok());
  client.Detach("anna");
  ASSERT_TRUE(client.Submit(Anna()).ok());
  EXPECT_FALSE(client.Poll(reply_));
  ASSERT_TRUE(abandoned.Submit(Anna()).ok());
  abandoned = Client::InProcess({Guard()}).value();

  server_.Kill();
  EXPECT_THAT(Collect(client), ElementsAre("UNAVAILABLE"));
  EXPECT_THAT(Collect(client), ElementsAre("UNAVAILABLE"));
  EXPECT_THAT(reply_.status().ToString(), HasSubstr("lost the connection"));
  EXPECT_EQ(client.Submit(Anna()), reply_.status());
  EXPECT_EQ(client.Flush(), reply_.status());
  EXPECT_EQ(client.Close(), reply_.status());
}

TEST_F(ServerClientTest, ConnectSaysWhyItFailed) {
  PauseServer();
  const ClientOptions hasty = {.timeout = std::chrono::milliseconds(100)};
  EXPECT_TRUE(absl::IsDeadlineExceeded(Client::Connect(server_.address(), hasty).status()));
  server_.Kill();
  EXPECT_THAT(Client::Connect(server_.address(), kPatient).status().ToString(),
              HasSubstr("UNAVAILABLE: cannot connect to the mhics server at " + server_.address()));
  EXPECT_THAT(Client::Connect("127.0.0.1").status().ToString(), HasSubstr("HOST:PORT"));
}

TEST(InProcessClientTest, RefusesBadArguments) {
  EXPECT_FALSE(Client::InProcess({}).ok());
  EXPECT_FALSE(Client::InProcess({nullptr}).ok());
  EXPECT_FALSE(Client::InProcess({Guard(), Guard()}).ok());
  EXPECT_FALSE(Client::InProcess({Guard()}, {.max_frames_in_flight = 0}).ok());
}

}  // namespace
}  // namespace mhics::test
