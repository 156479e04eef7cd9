// What a host writes for a brain in play, and what it finds after a crash.

#include <gmock/gmock.h>

#include <array>

#include "mhics/tests/server/host_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

class ChainTest : public HostFixture {
 protected:
  void Play(Session& session, int frames) {
    if (handle_ == 0) handle_ = AttachOne(session, "anna").handle();
    for (int frame = 0; frame < frames; ++frame) {
      ASSERT_EQ(ReplyKind(session, step_++, handle_), "OK");
    }
  }

  // Leaves a chain with several deltas, as a crash does.
  void PlayAndCrash() {
    {
      Session session(*host_);
      for (int save = 0; save < 200 && Deltas().size() < 3; ++save) {
        Play(session, save == 0 ? 500 : 3);
        ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
      }
      live_ = LiveState("anna");
    }
    handle_ = 0;
    ASSERT_EQ(Open(), absl::OkStatus());
    ASSERT_EQ(Deltas().size(), 3);
  }

  std::vector<Row> Deltas() { return store_.Scan(Table::kDeltas, "", "", 1000).value(); }

  uint64_t handle_ = 0;
  int step_ = 0;
  std::string live_;
};

TEST_F(ChainTest, EverySaveIsWholeAndTheDeltasStayFew) {
  Session session(*host_);
  size_t most = 0;
  size_t whole_bytes = 0;
  for (int save = 0; save < 500; ++save) {
    Play(session, 5);
    ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
    ASSERT_TRUE(StoredState("anna") == LiveState("anna")) << "save " << save;
    most = std::max(most, Deltas().size());
    whole_bytes += LiveState("anna").size();
  }
  EXPECT_THAT(most, ::testing::AllOf(::testing::Gt(10), ::testing::Le(120)));
  EXPECT_LT(host_->stats().saved_bytes, whole_bytes * 2 / 3);  // It is a very small brain.
}

TEST_F(ChainTest, AfterACrashTheChainGoesOn) {
  PlayAndCrash();
  EXPECT_TRUE(LiveState("anna") == live_);
  Session session(*host_);
  Play(session, 3);
  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_EQ(Deltas().size(), 4);
  EXPECT_TRUE(StoredState("anna") == LiveState("anna"));
}

TEST_F(ChainTest, AFailedCommitLeavesNoGap) {
  PlayAndCrash();
  Session session(*host_);
  Play(session, 3);
  store_.SetCommits(Health::kFailing);
  EXPECT_FALSE(host_->SaveAll().ok());
  EXPECT_TRUE(StoredState("anna") == live_);
  store_.SetCommits(Health::kSound);
  for (int save = 0; save < 5; ++save) {
    Play(session, 3);
    ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
    EXPECT_TRUE(StoredState("anna") == LiveState("anna"));
  }
}

TEST_F(ChainTest, AMissingOrDamagedDeltaIsNotTakenForAnOlderBrain) {
  PlayAndCrash();
  Row middle = Deltas()[1];
  middle.value[middle.value.size() / 2] ^= 1;
  for (const std::optional<std::string>& value : {std::optional(middle.value), {}}) {
    ASSERT_TRUE(store_.Commit(std::array{Change{Table::kDeltas, middle.key, value}}).ok());
    EXPECT_TRUE(absl::IsDataLoss(BrainReader(*host_).Inspect("anna").status()));
  }
  ASSERT_EQ(Editor(*host_).Delete({.id = "anna"}).status(), absl::OkStatus());
  EXPECT_EQ(Deltas().size(), 0);
}

TEST_F(ChainTest, ReplacingAStoredBrainTakesItsDeltasAway) {
  PlayAndCrash();
  Train({"bert"}, 50);
  ASSERT_EQ(Editor(*host_).Clone("bert", "anna", /*overwrite=*/true), absl::OkStatus());
  const std::string cloned = LiveState("anna");
  ASSERT_EQ(Open(), absl::OkStatus());
  EXPECT_TRUE(LiveState("anna") == cloned);
  EXPECT_FALSE(cloned == live_);
  ASSERT_EQ(Editor(*host_).Delete({}).status(), absl::OkStatus());
  EXPECT_EQ(Deltas().size(), 0);
}

TEST_F(ChainTest, DeletingABrainInPlayTakesItsDeltasAway) {
  PlayAndCrash();
  Session session(*host_);
  Play(session, 3);
  ASSERT_EQ(Editor(*host_).Delete({.id = "anna"}).status(), absl::OkStatus());
  EXPECT_EQ(Deltas().size(), 0);
  Play(session, 3);
  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_TRUE(StoredState("anna") == LiveState("anna"));
}

TEST_F(ChainTest, AFrozenNpcToWhichNothingHappensIsNotSavedAgain) {
  options_.save_interval = std::chrono::milliseconds(20);
  ASSERT_EQ(Open({std::string(kVillagerYaml) + "learning: {mode: frozen, exploration: 0}"}),
            absl::OkStatus());
  Session session(*host_);
  const uint64_t handle = AttachOne(session, "anna").handle();
  v1::PackedFrame frame = PackedFrame(0, {handle});
  const auto rest_for_a_round = [&] {
    FrameRunner runner;
    v1::PackedReply reply;
    frame.set_time(frame.time() + 2);
    session.frames().Decide(frame, runner, reply);
    const auto played = std::chrono::steady_clock::now();
    EXPECT_TRUE(Eventually([&] { return host_->stats().saved_until.load() > played; }));
    return host_->stats().saved.load();
  };
  for (int round = 0; round < 5; ++round) rest_for_a_round();
  const auto saved = rest_for_a_round();
  for (int round = 0; round < 20; ++round) EXPECT_EQ(rest_for_a_round(), saved);

  ASSERT_EQ(ReplyKind(session, 100, handle), "OK");
  EXPECT_TRUE(Eventually([&] { return StoredState("anna") == LiveState("anna"); }));
}

}  // namespace
}  // namespace mhics::test
