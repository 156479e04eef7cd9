// What the client leaves out of its frames, and that neither game nor brain can tell.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "absl/strings/str_replace.h"
#include "mhics/tests/client/replies.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/tools/bench/scrape.h"

namespace mhics::test {
namespace {

// With Start or with Connect.
class QuietTest : public ::testing::TestWithParam<bool> {
 protected:
  static Client Open(const TestServer& server, const char* file) {
    const ClientOptions options = {.seed = 1, .timeout = kPatience, .reply_deadline = kPatience};
    return (GetParam() ? Client::Start({LoadArchetype(file).value()}, {server.address()}, options)
                       : Client::Connect(server.address(), options))
        .value();
  }

  static double FramesSent(const TestServer& server) {
    return bench::Scrape::Of(server.metrics_address()).value().Sum("mhics_npc_frames_total");
  }

  // A client's first frame waits for its connection and its brains.
  void Send(Client& client) {
    if (started_.insert(&client).second) {
      EXPECT_EQ(client.Decide(frame_, reply_), absl::OkStatus());
    } else {
      SubmitAndPoll(client, frame_, reply_);
    }
  }

  std::string Guarding(Client& client, const char* shift = "day", bool take_over = false) {
    frame_.Begin(time_ += 0.125).AddNpc("anna").Perceive("shift", shift);
    if (take_over) frame_.TakeOver();
    Send(client);
    return Summary(reply_).front();
  }

  // Returns once the last frame has been left out, and the next would be.
  void FallQuiet(Client& client) {
    for (int frame = 0; frame < 3; ++frame) Guarding(client);
    ASSERT_GT(reply_.npcs()[0].quiet_until, time_ + 0.5);
  }

  std::set<const Client*> started_;
  Frame frame_;
  Reply reply_;
  double time_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Links, QuietTest, ::testing::Bool(),
                         [](const auto& link) { return link.param ? "Start" : "Connect"; });

TEST_P(QuietTest, AnNpcToWhichNothingHappensIsSeldomSentAndReactsAtOnce) {
  const TestServer server(kGuardFile);
  Client client = Open(server, kGuardFile);
  EXPECT_EQ(Guarding(client), "+patrol");
  for (int frame = 0; frame < 800; ++frame) ASSERT_EQ(Guarding(client), "patrol");
  EXPECT_LT(FramesSent(server), 80);
  EXPECT_EQ(Guarding(client, "night"), "-patrol +sleep");
}

TEST_P(QuietTest, ALearningNpcDoesAsItWouldWithEveryFrame) {
  constexpr const char* kFile = "archetypes/villager.yaml";
  const TestServer server(kFile);
  Client client = Open(server, kFile);
  Client told = Client::InProcess({LoadArchetype(kFile).value()}, {.seed = 1}).value();
  Reply expected;
  constexpr int kFrames = 6000;
  for (int frame = 0; frame < kFrames; ++frame) {
    frame_.Begin(frame / 8.0);
    for (const int spell : {37, 101}) {
      const int change = frame / spell;
      frame_.AddNpc(absl::StrCat("npc", spell))
          .Perceive("place", change % 3 == 0 ? "home" : "field")
          .Perceive("raining", change % 5 == 0)
          .Need("hunger", change * 37 % 10 / 10.0)
          .Score("wealth", change);
    }
    ASSERT_EQ(told.Decide(frame_, expected), absl::OkStatus());
    Send(client);
    ASSERT_EQ(Summary(reply_), Summary(expected)) << "frame " << frame;
  }
  EXPECT_LT(FramesSent(server), kFrames / 2);
}

TEST_P(QuietTest, APatchReachesAQuietNpcInItsNextFrame) {
  const TestServer server(kGuardFile);
  Client client = Open(server, kGuardFile);
  FallQuiet(client);
  const TempDir folder;
  const std::string patched = folder.Write(
      "guard.yaml", absl::StrReplaceAll(ReadFile(kGuardFile), {{"do: patrol", "do: sleep"}}));
  const Outcome applied =
      RunMhics({"archetype", "apply", patched, "--discard-learning", "--server", server.address()});
  ASSERT_EQ(applied.exit_code, 0) << applied.err;
  EXPECT_EQ(Guarding(client), "-patrol +sleep");
}

TEST_P(QuietTest, ADeletionReachesAQuietNpcInItsNextFrame) {
  const TestServer server(kGuardFile);
  Client client = Open(server, kGuardFile);
  FallQuiet(client);
  ASSERT_EQ(RunMhics({"brain", "delete", "anna", "--server", server.address()}).exit_code, 0);
  EXPECT_EQ(Guarding(client), "-patrol +patrol");
}

TEST_P(QuietTest, AGameLearnsAtOnceThatAQuietNpcWasTakenOver) {
  const TestServer server(kGuardFile);
  Client first = Open(server, kGuardFile);
  Client second = Open(server, kGuardFile);
  FallQuiet(first);
  EXPECT_THAT(Guarding(second, "day", /*take_over=*/true), ::testing::HasSubstr("patrol"));
  EXPECT_EQ(Guarding(first), "ABORTED");
}

TEST_P(QuietTest, ABrainThatIsGivenUpKnowsOfTheFramesThatWereLeftOut) {
  const TestServer server(kGuardFile);
  Client client = Open(server, kGuardFile);
  FallQuiet(client);
  ASSERT_EQ(client.Close(), absl::OkStatus());
  EXPECT_THAT(RunMhics({"brain", "show", "anna", "--json", "--server", server.address()}).out,
              ::testing::HasSubstr(absl::StrCat("\"last_time\":", time_)));
}

}  // namespace
}  // namespace mhics::test
