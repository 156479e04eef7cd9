// Client::Start against real servers that die, hang and come back. No test depends on how soon
// anything happens: where the server is well, the deadline is one that it cannot miss, or the test
// plays on until the server has answered.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>

#include "absl/strings/str_replace.h"
#include "mhics/client/client.h"
#include "mhics/tests/client/sorting_zone.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"
#include "mhics/tools/bench/scrape.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics::test {
namespace {

using std::chrono::milliseconds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr milliseconds kRulesRefresh(1);

class OutageTest : public ::testing::Test {
 protected:
  Client Start(milliseconds deadline = kPatience, std::vector<std::string> addresses = {}) {
    if (addresses.empty()) addresses = {server_.address()};
    return Client::Start({LoadArchetype(kSorterFile).value(), Guard()}, std::move(addresses),
                         {.seed = 5,
                          .timeout = kPatience,
                          .reply_deadline = deadline,
                          .rules_refresh = kRulesRefresh,
                          .max_backoff = milliseconds(50)})
        .value();
  }

  Frame& Anna() { return frame_.Begin(time_ += 0.001).AddNpc("anna", "guard"); }

  // As Summary, with "local" before what was decided locally.
  std::string Send(Client& client, Frame& frame) {
    SubmitAndPoll(client, frame, reply_);
    if (reply_.npcs().empty()) return reply_.status().ToString();
    return (reply_.npcs()[0].local ? "local " : "") + Summary(reply_)[0];
  }

  // The first reply that is the server's.
  std::string AwaitServer(Client& client) {
    std::string answer;
    EXPECT_TRUE(Eventually([&] { return !(answer = Send(client, Anna())).starts_with("local"); }));
    return answer;
  }

  static void AwaitServer(SortingZone& zone) {
    EXPECT_TRUE(Eventually([&] { return zone.Play(1).local == 0 || HasFailure(); }));
  }

  // Flush waits for a fetch in flight. The first frame that the server answers once the rules are
  // due starts the next.
  void AwaitRules(Client& client) {
    ASSERT_EQ(client.Flush(), absl::OkStatus());
    const auto due = std::chrono::steady_clock::now() + kRulesRefresh;
    ASSERT_TRUE(Eventually([&] { return std::chrono::steady_clock::now() >= due; }));
    AwaitServer(client);
    ASSERT_EQ(client.Flush(), absl::OkStatus());
  }

  void Pause() {
    server_.process().Signal(SIGSTOP);
    siginfo_t stopped{};
    waitid(P_PID, server_.process().pid(), &stopped, WSTOPPED);
  }

  double Reward() const {
    return bench::Scrape::Of(server_.metrics_address())->Sum("mhics_reward_gained_total");
  }

  void Patch(const std::string& from, const std::string& to) {
    Publish(folder_.Write("guard.yaml", absl::StrReplaceAll(ReadFile(kGuardFile), {{from, to}})));
  }

  void Publish(const std::string& file, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"archetype", "apply", file, "--server", server_.address()});
    const Outcome applied = RunMhics(flags);
    ASSERT_EQ(applied.exit_code, 0) << applied.err;
  }

  TempDir folder_;
  TestServer server_{"tests/client"};
  Frame frame_;
  Reply reply_;
  double time_ = 0;
};

TEST_F(OutageTest, AZoneKeepsItsSkillThroughAPauseAndAKillAndThenLearnsOn) {
  Client client = Start(milliseconds(100));
  SortingZone zone(client);
  EXPECT_LT(zone.Play(20, /*lockstep=*/true).accuracy, 0.7);
  EXPECT_EQ(zone.Play(3000, /*lockstep=*/true).local, 0);
  ASSERT_EQ(client.Flush(), absl::OkStatus());
  const int everyone = 200 * (SortingZone::kSorters + 1);

  Pause();
  const SortingZone::Tally paused = zone.Play(200);
  EXPECT_EQ(paused.local, everyone);
  EXPECT_GT(paused.accuracy, 0.85);
  EXPECT_THAT(zone.reply().local_cause().ToString(), HasSubstr("reply_deadline of 100 ms"));
  server_.process().Signal(SIGCONT);
  AwaitServer(zone);

  server_.Kill();
  const SortingZone::Tally killed = zone.Play(200);
  EXPECT_EQ(killed.local, everyone);
  EXPECT_GT(killed.accuracy, 0.85);
  zone.SwapBins();
  zone.Play(3000);
  EXPECT_LT(zone.Play(200).accuracy, 0.15) << "fallback rules are frozen";
  EXPECT_THAT(zone.reply().local_cause().ToString(), HasSubstr(server_.address()));

  server_.Start();
  AwaitServer(zone);
  double accuracy = 0;
  for (int round = 0; round < 100 && accuracy < 0.8; ++round) {
    accuracy = zone.Play(400, /*lockstep=*/true).accuracy;
  }
  EXPECT_GE(accuracy, 0.8);
  EXPECT_EQ(client.Close(), absl::OkStatus());
}

TEST_F(OutageTest, TheContractHoldsWhereverTheServerComesAndGoes) {
  Client client = Start(milliseconds(20));
  SortingZone zone(client);
  std::minstd_rand random(3);
  for (int outage = 0; outage < 30; ++outage) {
    AwaitServer(zone);
    zone.Play(static_cast<int>(random() % 9));
    Pause();
    EXPECT_GT(zone.Play(1 + static_cast<int>(random() % 9)).local, 0);
    if (outage % 10 == 9) {
      server_.Kill();
      server_.Start();
    } else {
      server_.process().Signal(SIGCONT);
    }
  }
}

TEST_F(OutageTest, NothingIsCreditedTwiceOrForWhatWasDecidedLocally) {
  Client client = Start(milliseconds(100));
  const auto lockstep = [&](double total) {
    EXPECT_EQ(client.Decide(Anna().Score("duty", total), reply_), absl::OkStatus());
    EXPECT_FALSE(reply_.npcs()[0].local);
  };
  lockstep(0);
  lockstep(1);
  lockstep(1);
  EXPECT_EQ(Reward(), 1);

  // The server gets this frame when it wakes, unless the stream was busy; the next one never.
  Pause();
  Send(client, Anna().Score("duty", 11));
  Send(client, Anna().Score("duty", 1011));
  server_.process().Signal(SIGCONT);
  lockstep(2011);
  lockstep(2111);
  EXPECT_THAT(Reward(), ::testing::AnyOf(111, 101));

  server_.Restart();
  Send(client, Anna().Score("duty", 5000));
  AwaitServer(client);
  lockstep(5002);
  EXPECT_EQ(Reward(), 2);
}

TEST_F(OutageTest, ALateReplyIsDroppedAndNoStopWithIt) {
  Client client = Start(milliseconds(100));
  EXPECT_THAT(Send(client, Anna().Perceive("shift", "day")), HasSubstr("+patrol"));
  EXPECT_EQ(AwaitServer(client), "patrol");
  Pause();
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "night")), "local -patrol +sleep");
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "day")), "local -sleep +patrol");
  server_.process().Signal(SIGCONT);
  EXPECT_EQ(AwaitServer(client), "patrol");
  EXPECT_FALSE(client.Poll(reply_));
}

TEST_F(OutageTest, AGameStartsWithoutAServerAndFindsOneAtItsSecondAddress) {
  server_.Stop();
  TestServer other(kGuardFile);
  other.Stop();
  Client client = Start(kPatience, {other.address(), server_.address()});
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "night")), "local +sleep");
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "dusk")), "INVALID_ARGUMENT");
  EXPECT_EQ(Send(client, Anna().Need("rest", 2)), "INVALID_ARGUMENT");
  EXPECT_EQ(client.Flush().code(), absl::StatusCode::kUnavailable);
  v1::Explanation explanation;
  EXPECT_EQ(client.Explain("anna", explanation), absl::OkStatus());
  EXPECT_THAT(explanation.DebugString(), HasSubstr("sleep"));

  server_.Start();
  EXPECT_EQ(AwaitServer(client), "sleep");
  EXPECT_EQ(client.Close(), absl::OkStatus());
  EXPECT_THAT(RunMhics({"brain", "list", "--server", server_.address()}).out, HasSubstr("anna"));
  EXPECT_EQ(client.Submit(Anna()).code(), absl::StatusCode::kFailedPrecondition);
}

TEST_F(OutageTest, AHandoverIsOneCallAndNoOutageUndoesIt) {
  Client forest = Start();
  Client town = Start();
  ASSERT_EQ(forest.Decide(Anna().Perceive("shift", "day"), reply_), absl::OkStatus());
  ASSERT_EQ(town.Decide(Anna(), reply_), absl::OkStatus());
  EXPECT_THAT(Summary(reply_), ElementsAre("ALREADY_EXISTS"));
  EXPECT_EQ(Send(town, Anna().TakeOver().Perceive("shift", "day")), "+patrol");
  EXPECT_EQ(Send(forest, Anna()), "ABORTED");

  server_.Kill();
  EXPECT_EQ(Send(forest, Anna()), "ABORTED");
  EXPECT_EQ(Send(town, Anna()), "local patrol");
  server_.Start();
  EXPECT_EQ(AwaitServer(town), "patrol");
  EXPECT_EQ(Send(forest, Anna()), "ABORTED");
}

TEST_F(OutageTest, AHandoverDuringAnOutageIsMadeAfterIt) {
  Client forest = Start();
  Client town = Start(milliseconds(100));
  ASSERT_EQ(forest.Decide(Anna().Perceive("shift", "day"), reply_), absl::OkStatus());
  Pause();
  frame_.Begin(time_).AddNpc("first", "guard");
  Send(town, frame_);
  EXPECT_EQ(Send(town, Anna().TakeOver().Perceive("shift", "night")), "local +sleep");
  server_.process().Signal(SIGCONT);
  EXPECT_EQ(AwaitServer(town), "sleep");
  EXPECT_EQ(Send(forest, Anna()), "ABORTED");
}

TEST_F(OutageTest, AnNpcThatLeavesWhileItsAttachIsLateIsFreedOnTheServer) {
  Client client = Start(milliseconds(100));
  ASSERT_EQ(client.Flush(), absl::OkStatus());
  Pause();
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "day")), "local +patrol");
  client.Detach("anna");
  server_.process().Signal(SIGCONT);
  ASSERT_EQ(client.Flush(), absl::OkStatus());

  Client other = Start();
  ASSERT_EQ(other.Decide(Anna().Perceive("shift", "night"), reply_), absl::OkStatus());
  EXPECT_THAT(Summary(reply_), ElementsAre("+sleep"));
}

TEST_F(OutageTest, WhatDiedOrLeftDuringAPauseIsFreedOnTheServer) {
  Client client = Start(milliseconds(100));
  Anna().AddNpc("cub", "guard").ShareBrain("pack").Perceive("shift", "day").AddNpc("bob", "guard");
  ASSERT_EQ(client.Decide(frame_, reply_), absl::OkStatus());
  Pause();
  Send(client, Anna());
  EXPECT_EQ(Send(client, frame_.Begin(time_).AddNpc("cub").Died()), "local -patrol");
  client.Detach("bob");
  server_.process().Signal(SIGCONT);
  ASSERT_EQ(client.Flush(), absl::OkStatus());

  Client other = Start();
  Anna().AddNpc("cub", "guard").ShareBrain("pride").AddNpc("bob", "guard");
  ASSERT_EQ(other.Decide(frame_, reply_), absl::OkStatus());
  EXPECT_THAT(Summary(reply_), ElementsAre("ALREADY_EXISTS", "", ""));
}

TEST_F(OutageTest, LocalDecisionsObeyANeverThatTheGamesCopyLacks) {
  Client client = Start();
  Send(client, Anna().Perceive("shift", "day").Perceive("health", 90));
  Patch("sleep: {uses: [legs]}", "sleep: {uses: [legs], never: [{health: high}]}");
  AwaitRules(client);
  server_.Kill();
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "night")), "local -patrol");
  EXPECT_EQ(Send(client, Anna().Perceive("health", 10)), "local +sleep");
}

TEST_F(OutageTest, AGameFromBeforeAPatchIsNeverGivenTheNewAction) {
  Client client = Start();
  Send(client, Anna().Perceive("shift", "day"));
  Patch("actions:", "actions:\n  fly: {uses: [legs]}");
  AwaitRules(client);
  server_.Kill();
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "night")), "local -patrol +sleep");
  server_.Start();
  EXPECT_EQ(AwaitServer(client), "sleep");
}

TEST_F(OutageTest, AnArchetypeThatWasNeverPublishedActsLocallyAndSaysWhy) {
  const std::string file =
      folder_.Write("g.yaml", absl::StrReplaceAll(ReadFile(kGuardFile), {{"sleep", "doze"}}));
  Client client = Client::Start({LoadArchetype(file).value()}, {server_.address()}).value();
  ASSERT_EQ(client.Decide(Anna().Perceive("shift", "night"), reply_), absl::OkStatus());
  EXPECT_THAT(Summary(reply_), ElementsAre("+doze"));
  EXPECT_THAT(reply_.local_cause().ToString(), HasSubstr("mhics archetype apply"));

  Publish(file, {"--discard-learning"});
  EXPECT_EQ(AwaitServer(client), "doze");
}

TEST_F(OutageTest, AnArchetypeThatIsPublishedLaterMustHaveTheGamesNames) {
  const std::string ours = absl::StrReplaceAll(ReadFile(kGuardFile), {{"guard", "sentry"}});
  const std::string file = folder_.Write("ours.yaml", ours);
  Client client = Client::Start({LoadArchetype(file).value()}, {server_.address()}).value();
  const auto send = [&] {
    frame_.Begin(++time_).AddNpc("sam").Perceive("shift", "night");
    EXPECT_EQ(client.Decide(frame_, reply_), absl::OkStatus());
    return Summary(reply_)[0];
  };
  EXPECT_EQ(send(), "INVALID_ARGUMENT");
  Publish(folder_.Write("theirs.yaml",
                        absl::StrReplaceAll(ours, {{"actions:", "actions:\n  fly: {}"}})));
  EXPECT_EQ(send(), "+sleep");
  EXPECT_TRUE(reply_.npcs()[0].local);
  Publish(file, {"--discard-learning"});
  EXPECT_EQ(send(), "sleep");
  EXPECT_FALSE(reply_.npcs()[0].local);
}

TEST_F(OutageTest, ANeverOfAPatchWithNewNamesHoldsForAnOldGamesNewcomers) {
  Client client = Start();
  Send(client, Anna().Perceive("shift", "day"));
  Patch("sleep: {uses: [legs]}", "fly: {}\n  sleep: {uses: [legs], never: [{health: high}]}");
  AwaitRules(client);
  server_.Kill();
  const auto bob = [&](int health) -> Frame& {
    frame_.Begin(time_ += 0.001).AddNpc("bob", "guard");
    return frame_.Perceive("shift", "night").Perceive("health", health);
  };
  EXPECT_EQ(Send(client, bob(90)), "local ");
  EXPECT_EQ(Send(client, bob(10)), "local +sleep");
}

TEST_F(OutageTest, WhatIsSaidWhileAnotherZoneHasTheNpcIsNotLost) {
  Client before = Start();
  ASSERT_EQ(before.Decide(Anna(), reply_), absl::OkStatus());
  Pause();
  Client restarted = Start(milliseconds(100));
  EXPECT_EQ(Send(restarted, Anna().Perceive("shift", "day")), "local +patrol");
  server_.process().Signal(SIGCONT);
  EXPECT_EQ(AwaitServer(restarted), "ALREADY_EXISTS");
  EXPECT_EQ(Send(restarted, Anna().Perceive("shift", "night")), "ALREADY_EXISTS");
  Send(restarted, Anna().Need("rest", 2));
  ASSERT_EQ(before.Close(), absl::OkStatus());
  ASSERT_EQ(restarted.Decide(Anna(), reply_), absl::OkStatus());
  EXPECT_THAT(Summary(reply_), ElementsAre("-patrol +sleep"));
}

TEST_F(OutageTest, AResetDuringAnOutageEndsTheServersCooldownsToo) {
  Patch("sleep: {uses: [legs]}", "sleep: {uses: [legs], cooldown: 300}");
  Client client = Start();
  ASSERT_EQ(client.Decide(Anna().Perceive("shift", "night"), reply_), absl::OkStatus());
  EXPECT_EQ(Send(client, Anna().Finished("sleep")), "");
  AwaitRules(client);
  server_.Stop();
  EXPECT_EQ(Send(client, Anna().Reset().Perceive("shift", "day")), "local +patrol");
  server_.Start();
  EXPECT_EQ(AwaitServer(client), "patrol");
  EXPECT_EQ(Send(client, Anna().Perceive("shift", "night")), "-patrol +sleep");
}

TEST_F(OutageTest, AWellServerGivesTheRepliesOfAClientInProcess) {
  Client remote = Start();
  Client local =
      Client::InProcess({LoadArchetype(kSorterFile).value(), Guard()}, {.seed = 5}).value();
  SortingZone served(remote);
  SortingZone alone(local);
  for (int frame = 0; frame < 500; ++frame) {
    ASSERT_EQ(served.Play(1, /*lockstep=*/frame == 0).local, 0);
    alone.Play(1);
    ASSERT_EQ(Summary(served.reply()), Summary(alone.reply()));
  }
}

TEST_F(OutageTest, ALargeZoneReturnsToTheServerInParts) {
  Client client = Start();
  const auto local = [&] {
    frame_.Begin(++time_);
    for (int npc = 0; npc < 5000; ++npc)
      frame_.AddNpc(std::to_string(npc), "guard").Perceive("shift", "day");
    SubmitAndPoll(client, frame_, reply_);
    return std::ranges::count_if(reply_.npcs(), &Reply::Npc::local);
  };
  ASSERT_EQ(client.Flush(), absl::OkStatus());
  EXPECT_GE(local(), 5000 - 2048);
  EXPECT_TRUE(Eventually([&] { return local() == 0; }));
  EXPECT_EQ(Summary(reply_), std::vector<std::string>(5000, "patrol"));
}

TEST_F(OutageTest, AClientEndsWhileItsServerHangs) {
  Client served = Start(milliseconds(50));
  AwaitServer(served);
  Pause();
  Client connecting = Start();
  EXPECT_EQ(Send(served, Anna()), "local ");
  EXPECT_EQ(Send(connecting, Anna()), "local ");
}

TEST(Start, RefusesWhatCouldNeverWork) {
  const auto cause = [](const absl::StatusOr<Client>& client) {
    return client.status().ToString();
  };
  EXPECT_THAT(cause(Client::Start({}, {"127.0.0.1:1"})), HasSubstr("at least one archetype"));
  EXPECT_THAT(cause(Client::Start({Guard()}, {})), HasSubstr("at least one address"));
  EXPECT_THAT(cause(Client::Start({Guard()}, {"127.0.0.1"})), HasSubstr("HOST:PORT"));
  EXPECT_THAT(cause(Client::Start({Guard()}, {"127.0.0.1:1"}, {.reply_deadline = {}})),
              HasSubstr("reply_deadline must be positive"));
}

}  // namespace
}  // namespace mhics::test
