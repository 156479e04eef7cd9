// Sequences, memory and timers must outlast whatever befalls a brain. A crowd of bosses begins one
// fight a second apart, so that each mishap meets every moment of it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_replace.h"
#include "mhics/tests/client/replies.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

constexpr const char* kOgreFile = "tests/client/boss/ogre.yaml";
constexpr int kOgres = 45;

class BlackboardTest : public ::testing::Test {
 protected:
  static std::vector<std::shared_ptr<const Archetype>> Ogre() {
    return {LoadArchetype(kOgreFile).value()};
  }
  Client Start() const {
    return Client::Start(Ogre(), {server_.address()},
                         {.timeout = kPatience,
                          .reply_deadline = kPatience,
                          .max_backoff = std::chrono::milliseconds(50)})
        .value();
  }
  Client Connect() const {
    return Client::Connect(server_.address(), {.timeout = kPatience}).value();
  }

  void Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--server", server_.address()});
    const Outcome outcome = RunMhics(arguments);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  }

  // An action takes two seconds. Each reply must be that of brains which nothing disturbs.
  void Play(Client& client, int seconds, bool take_over = false) {
    for (int left = seconds; left > 0 && !HasFailure(); --left, take_over = false) {
      Frame frame;
      frame.Begin(++now_);
      for (int ogre = 0; ogre < std::min(now_, kOgres); ++ogre) {
        frame.AddNpc(absl::StrCat("ogre-", ogre), "ogre");
        if (shared_) frame.ShareBrain("ogres");
        if (take_over) frame.TakeOver();
        if ((now_ - ogre) % 50 == 0) frame.Reset();
        frame.AddTarget(1).PerceiveTarget("hp", (now_ - ogre) % 7);
        frame.AddTarget(2).PerceiveTarget("hp", 3.5);
        const auto& [action, since] = doing_[ogre];
        if (!action.empty() && now_ - since == 2) frame.Finished(action);
      }
      ASSERT_EQ(client.Decide(frame, reply_), absl::OkStatus());
      Reply expected;
      ASSERT_EQ(undisturbed_.Decide(frame, expected), absl::OkStatus());
      ASSERT_EQ(Summary(reply_), Summary(expected)) << "at " << now_;
      for (int ogre = 0; ogre < std::ssize(reply_.npcs()); ++ogre) {
        for (const Reply::Action& action : reply_.npcs()[ogre].actions) {
          if (action.started) doing_[ogre] = {std::string(action.name), now_};
          ++played_[std::string(action.name)];
        }
      }
    }
  }

  void PlayThroughAnOutage(Client& client, int seconds) {
    server_.Kill();
    Play(client, seconds);
    ASSERT_TRUE(reply_.npcs()[0].local);
    server_.Start();
    ASSERT_TRUE(Eventually([&] { return client.Flush().ok(); }));
    Play(client, 1);
    ASSERT_FALSE(reply_.npcs()[0].local);
  }

  void TearDown() override { EXPECT_EQ(played_.size(), 6) << "every action but the sequences"; }

  TempDir folder_;
  TestServer server_{kOgreFile};
  Client undisturbed_ = Client::InProcess(Ogre()).value();
  Reply reply_;
  int now_ = 0;
  bool shared_ = false;
  std::map<int, std::pair<std::string, int>> doing_;
  std::map<std::string, int> played_;
};

TEST_F(BlackboardTest, OutlastsOutagesShortAndLong) {
  Client client = Start();
  Play(client, kOgres);
  for (const int seconds : {1, 7, 60}) PlayThroughAnOutage(client, seconds);
  Play(client, 50);
}

TEST_F(BlackboardTest, OfMembersOutlastsAnOutageThoughTheServerStoresNone) {
  shared_ = true;
  Client client = Start();
  Play(client, kOgres);
  PlayThroughAnOutage(client, 3);
  Play(client, 50);
}

TEST_F(BlackboardTest, ReachesAServerThatWasDownWhenTheFightBegan) {
  Client client = Start();
  PlayThroughAnOutage(client, kOgres);
  Play(client, 50);
}

TEST_F(BlackboardTest, OutlastsARestartAndAHandover) {
  Client first = Connect();
  Play(first, kOgres);
  ASSERT_EQ(first.Close(), absl::OkStatus());
  server_.Restart();
  Client second = Connect();
  Play(second, 5);
  Client third = Connect();
  Play(third, 50, /*take_over=*/true);
}

TEST_F(BlackboardTest, OutlastsAPatchThatMovesEveryPosition) {
  Client client = Start();
  Play(client, kOgres);
  Run({"archetype", "apply",
       folder_.Write(
           "ogre.yaml",
           absl::StrReplaceAll(ReadFile(kOgreFile),
                               {{"memory: {", "perceptions: {wet: bool}\nmemory: {seen: bool, "},
                                {"actions:\n", "actions:\n  dry: {sets: {seen: true}}\n"}}))});
  Play(client, 5);
  PlayThroughAnOutage(client, 5);
  Play(client, 50);
}

TEST_F(BlackboardTest, OutlastsASnapshotThatIsRestoredAndPlayedAgain) {
  Client first = Connect();
  Play(first, kOgres);
  ASSERT_EQ(first.Close(), absl::OkStatus());
  Run({"snapshot", "create", "midway"});
  Client lost = Connect();
  Frame frame;
  frame.Begin(now_ + 100);
  for (int ogre = 0; ogre < kOgres; ++ogre)
    frame.AddNpc(absl::StrCat("ogre-", ogre), "ogre").Reset();
  ASSERT_EQ(lost.Decide(frame, reply_), absl::OkStatus());
  ASSERT_EQ(lost.Close(), absl::OkStatus());
  Run({"snapshot", "restore", "midway"});
  Client second = Connect();
  Play(second, 50);
}

TEST_F(BlackboardTest, OfALiveFightIsKeptWhenOlderBrainsAreRestored) {
  Client client = Connect();
  Play(client, 1);
  Run({"snapshot", "create", "early"});
  Play(client, 44);
  Run({"snapshot", "restore", "early"});
  Frame frame;
  frame.Begin(now_ + 1).AddNpc("ogre-0", "ogre").AddTarget(1).PerceiveTarget("hp", 1);
  ASSERT_EQ(client.Decide(frame, reply_), absl::OkStatus());
  EXPECT_THAT(Summary(reply_), ::testing::ElementsAre("")) << "it has given up, and stays so";
}

}  // namespace
}  // namespace mhics::test
