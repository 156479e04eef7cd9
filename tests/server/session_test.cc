// Who may drive a brain: handles, takeover, and named calls.

#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <thread>

#include "mhics/codec/wire/named_frame.h"
#include "mhics/tests/server/host_fixture.h"

namespace mhics::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

using SessionTest = HostFixture;

v1::AttachRequest TakeOver(const std::vector<std::string>& ids) {
  v1::AttachRequest request = AttachRequest(ids);
  for (v1::Attachment& npc : *request.mutable_npcs()) npc.set_take_over(true);
  return request;
}

TEST_F(SessionTest, AStreamAndNamedCallsMakeTheSameBrainAsTheEngineAlone) {
  Brain alone(Parse(kVillagerYaml), options_.seed, "anna");
  Workspace workspace;
  Decision decision;
  ObservationBuilder seen;
  for (int step = 0; step < 200; ++step) {
    const v1::DecideRequest frame = NamedFrame(step, {"anna"});
    ASSERT_TRUE(ReadNpcFrame(frame.npcs(0), frame.time(), *alone.archetype(), seen).ok());
    ASSERT_TRUE(alone.Decide(seen.View(), workspace, decision).ok());
    if (step / 10 % 2 == 0) {
      Decide(frame);
    } else {
      Session session(*host_);
      v1::PackedReply expected;
      AppendDecision(decision, expected);
      ASSERT_EQ(Frame(session, step, {AttachOne(session, "anna").handle()}).DebugString(),
                expected.DebugString());
    }
  }
  EXPECT_EQ(LiveState("anna"), EncodeBrain(alone));
}

TEST_F(SessionTest, AttachingAgainGivesTheSameHandleAndSendsTheArchetypeOnce) {
  Session session(*host_);
  const v1::AttachResponse first = Attach(session, AttachRequest({"anna", "bert", "anna"}));
  ASSERT_EQ(first.archetypes_size(), 1);
  EXPECT_EQ(first.archetypes(0).id(), first.npcs(0).archetype_version());
  EXPECT_EQ(first.npcs(2).handle(), first.npcs(0).handle());
  EXPECT_NE(first.npcs(1).handle(), first.npcs(0).handle());
  EXPECT_THAT(Attach(session, AttachRequest({"cleo"})).archetypes(), IsEmpty());
  EXPECT_EQ(host_->stats().attached_brains, 3);
}

TEST_F(SessionTest, AnAttachmentsOwnSeedReplacesTheServers) {
  Session session(*host_);
  v1::AttachRequest request = AttachRequest({"anna"});
  request.mutable_npcs(0)->set_seed(99);
  Attach(session, request);
  EXPECT_EQ(LiveState("anna"), EncodeBrain(Brain(Parse(kVillagerYaml), 99, "anna")));
}

TEST_F(SessionTest, TenThousandRespawnsKeepOneBrainAndRefuseOldHandles) {
  Session session(*host_);
  std::set<uint64_t> issued;
  uint64_t old_handle = 0;
  for (int life = 0; life < 10'000; ++life) {
    const uint64_t handle = AttachOne(session, "anna").handle();
    ASSERT_TRUE(issued.insert(handle).second);
    ASSERT_EQ(static_cast<uint32_t>(handle), 1) << "the handle table grew";
    ASSERT_EQ(ReplyKind(session, 0, old_handle), "NOT_FOUND");
    ASSERT_EQ(ReplyKind(session, life, handle), "OK");
    v1::DetachRequest detach;
    detach.add_handles(handle);
    session.handles().Detach(detach.handles());
    old_handle = handle;
  }
  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_EQ(host_->stats().created, 1);
  EXPECT_EQ(host_->stats().resident_brains, 1);
  EXPECT_LT(host_->stats().resident_bytes, 48 << 10);
}

TEST_F(SessionTest, ATakeoverFencesTheFirstStream) {
  Session first(*host_);
  Session second(*host_);
  const uint64_t old_handle = AttachOne(first, "anna").handle();
  EXPECT_EQ(CodeName(AttachOne(second, "anna").error()), "ALREADY_EXISTS");
  EXPECT_THAT(Decide(NamedFrame(0, {"anna"})).npcs(0).error(), HasSubstr("a stream drives"));
  EXPECT_EQ(ReplyKind(first, 0, old_handle), "OK");

  const uint64_t handle = Handles(Attach(second, TakeOver({"anna"})))[0];
  const std::string handed_over = LiveState("anna");
  EXPECT_EQ(ReplyKind(first, 1, old_handle), "ABORTED");
  EXPECT_EQ(LiveState("anna"), handed_over);
  EXPECT_THAT(first.handles().ToFlush(), IsEmpty());
  EXPECT_THAT(first.DetachAll(), IsEmpty());
  EXPECT_EQ(ReplyKind(second, 1, handle), "OK");
  EXPECT_EQ(host_->stats().attached_brains, 1);
}

TEST_F(SessionTest, TakingABrainBackGivesANewHandle) {
  Session first(*host_);
  Session second(*host_);
  const uint64_t old_handle = AttachOne(first, "anna").handle();
  Attach(second, TakeOver({"anna"}));
  const uint64_t handle = Handles(Attach(first, TakeOver({"anna"})))[0];
  EXPECT_EQ(ReplyKind(first, 0, old_handle), "NOT_FOUND");
  EXPECT_EQ(ReplyKind(first, 0, handle), "OK");
}

TEST_F(SessionTest, ATakeoverWithTheWrongArchetypeFencesNobody) {
  Session first(*host_);
  Session second(*host_);
  const uint64_t handle = AttachOne(first, "anna").handle();
  v1::AttachRequest request = TakeOver({"anna"});
  request.mutable_npcs(0)->set_archetype("wolf");
  EXPECT_EQ(CodeName(Attach(second, request).npcs(0).error()), "INVALID_ARGUMENT");
  EXPECT_EQ(ReplyKind(first, 0, handle), "OK");
}

TEST_F(SessionTest, BadNpcsOfAPackedFrameGetTheirOwnErrors) {
  Session session(*host_);
  const std::vector<uint64_t> handles = Handles(Attach(session, AttachRequest({"anna", "bert"})));
  const std::string untouched = LiveState("anna");
  v1::PackedFrame frame = PackedFrame(0, {handles[0], 0, handles[1], handles[1], ~uint64_t{0}});
  frame.set_signal_values(0, std::nan(""));
  FrameRunner runner;
  v1::PackedReply reply;
  session.frames().Decide(frame, runner, reply);

  std::vector<std::string> errors(5);
  for (const v1::NpcError& error : reply.npc_errors())
    errors[error.npc()] = CodeName(error.error());
  EXPECT_THAT(errors, ::testing::ElementsAre("INVALID_ARGUMENT", "NOT_FOUND", "",
                                             "INVALID_ARGUMENT", "NOT_FOUND"));
  EXPECT_EQ(LiveState("anna"), untouched);
  EXPECT_GT(reply.action_counts(2), 0);
}

TEST_F(SessionTest, AFrameWhoseColumnsDisagreeChangesNoBrain) {
  Session session(*host_);
  v1::PackedFrame frame = PackedFrame(0, Handles(Attach(session, AttachRequest({"anna", "bert"}))));
  const std::string untouched = LiveState("anna");
  frame.mutable_perception_values()->RemoveLast();
  FrameRunner runner;
  v1::PackedReply reply;
  session.frames().Decide(frame, runner, reply);
  EXPECT_EQ(CodeName(reply.error()), "INVALID_ARGUMENT");
  EXPECT_EQ(LiveState("anna"), untouched);
}

TEST_F(SessionTest, ARefusedNpcLeavesNoBrainBehind) {
  v1::DecideRequest frame = NamedFrame(0, {"anna"});
  (*frame.mutable_npcs(0)->mutable_motivations())["hunger"].set_need(std::nan(""));
  EXPECT_NE(Decide(frame).npcs(0).error(), "");
  Session session(*host_);
  EXPECT_THAT(AttachOne(session, "bert", "vilager").error().message(), HasSubstr("villager"));
  EXPECT_TRUE(AttachOne(session, "").has_error());
  EXPECT_TRUE(AttachOne(session, std::string(257, 'x')).has_error());
  EXPECT_THAT(BrainReader(*host_).List({}, "", 10).value(), IsEmpty());
}

TEST_F(SessionTest, WithSeveralArchetypesOnlyANewNpcMustNameItsOwn) {
  Train({"anna"}, 1);
  ASSERT_EQ(Open({kVillagerYaml, EditedVillager({{"villager", "guard"}})}), absl::OkStatus());
  const v1::DecideResponse reply = Decide(NamedFrame(1, {"anna", "bert"}));
  EXPECT_EQ(reply.npcs(0).error(), "");
  EXPECT_THAT(reply.npcs(1).error(), HasSubstr("archetype"));
}

TEST_F(SessionTest, NamedCallsOnOneNpcTakeTurns) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([this] {
      for (int i = 0; i < 200; ++i) EXPECT_EQ(Decide(NamedFrame(0, {"anna"})).npcs(0).error(), "");
    });
  }
  callers.clear();
  EXPECT_EQ(host_->stats().created, 1);
}

TEST_F(SessionTest, StreamsThatFightOverBrainsLoseNoneToEvictionOrSaving) {
  options_.memory_budget = 0;
  options_.save_interval = std::chrono::milliseconds(10);
  ASSERT_EQ(Open(), absl::OkStatus());
  const std::vector<std::string> ids = NumberedIds("npc", 6);
  const auto fight = [&](bool wait) {
    v1::AttachRequest request = TakeOver(ids);
    request.set_wait(wait);
    for (int round = 0; round < 100; ++round) {
      Session session(*host_);
      for (const uint64_t handle : Handles(Attach(session, request))) {
        EXPECT_THAT(ReplyKind(session, round, handle),
                    ::testing::AnyOf("OK", "ABORTED", "loading"));
      }
      EXPECT_TRUE(BrainReader(*host_).List({}, "", 10).ok());
      if (round % 2 == 0) Save(session.DetachAll()).wait();
    }
  };
  {
    const std::jthread first(fight, true);
    const std::jthread second(fight, true);
    const std::jthread third(fight, false);
  }
  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_EQ(host_->stats().created, ids.size());
  EXPECT_EQ(host_->stats().attached_brains, 0);
  for (const std::string& id : ids) EXPECT_EQ(StoredState(id), LiveState(id));
}

}  // namespace
}  // namespace mhics::test
