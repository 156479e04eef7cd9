// Replacing, patching and sharing brains under a running game, and racing with saves and loads.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <set>
#include <string>
#include <vector>

#include "mhics/codec/archetype_proto.h"
#include "mhics/server/host/editor.h"
#include "mhics/tests/server/host_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr int kWork = 0;

// One NPC of a game on the first version, which checks each reply against what it is running.
class Game {
 public:
  explicit Game(uint64_t handle) : handle_(handle) {}

  Decision Play(Session& session, const v1::PackedFrame& frame) {
    FrameRunner runner;
    v1::PackedReply reply;
    session.frames().Decide(frame, runner, reply);
    PackedReplyReader reader;
    Decision decision;
    EXPECT_EQ(reader.Open(reply, 1), absl::OkStatus());
    EXPECT_EQ(reader.status(0), absl::OkStatus());
    EXPECT_EQ(reader.Read(0, *archetype_, decision), absl::OkStatus());
    for (const ActionRef& stopped : decision.stopped) EXPECT_EQ(running_.erase(stopped), 1);
    for (const ChosenAction& action : decision.actions) {
      EXPECT_EQ(running_.insert(action.ref).second, action.started);
    }
    EXPECT_EQ(running_.size(), decision.actions.size());
    return decision;
  }

  std::vector<Decision> Play(Session& session, int first, int end) {
    std::vector<Decision> decisions;
    for (step_ = first; step_ < end; ++step_) {
      decisions.push_back(Play(session, PackedFrame(step_, {handle_})));
    }
    return decisions;
  }
  std::vector<Decision> PlayOn(Session& session, int steps) {
    return Play(session, step_, step_ + steps);
  }

  void PlayUntilWorking(Session& session) {
    while (!running_.contains({kWork}) && step_ < 1000) PlayOn(session, 1);
    ASSERT_TRUE(running_.contains({kWork}));
  }

  void set_handle(uint64_t handle) { handle_ = handle; }
  const std::set<ActionRef>& running() const { return running_; }

 private:
  std::shared_ptr<const Archetype> archetype_ = Parse(kVillagerYaml);
  uint64_t handle_;
  int step_ = 0;
  std::set<ActionRef> running_;
};

class EditingTest : public HostFixture {
 protected:
  std::vector<EncodedBrain> Capture(const std::string& id) {
    return BrainReader(*host_).Capture({.id = id}, "").value().brains;
  }
  absl::Status Remove(const std::string& id) {
    return BrainWriter(*host_).Replace({}, std::vector{id});
  }
  std::future<absl::Status> ReplaceAsync(std::vector<EncodedBrain> brains) {
    return std::async(std::launch::async, [this, given = std::move(brains)] {
      return BrainWriter(*host_).Replace(given, {});
    });
  }
  void Apply(const std::vector<std::pair<std::string, std::string>>& edits) {
    Publish(EditedVillager(edits));
  }
  static v1::Attached Join(Session& session, const std::string& id, const std::string& shared) {
    v1::AttachRequest request = AttachRequest({id});
    request.mutable_npcs(0)->set_shared_brain(shared);
    return Attach(session, request).npcs(0);
  }
  int Members(const std::string& id) {
    return BrainReader(*host_).List({.id = id}, "", 1).value().at(0).members;
  }
};

TEST_F(EditingTest, CapturesInPagesWithoutLoading) {
  Train(NumberedIds("n", 1100), 1);
  ASSERT_EQ(Open(), absl::OkStatus());
  Decide(NamedFrame(1, {"n00007", "unsaved"}));
  std::vector<EncodedBrain> all;
  std::string after;
  int pages = 0;
  do {
    const CapturedBrains page = BrainReader(*host_).Capture({}, after).value();
    all.insert(all.end(), page.brains.begin(), page.brains.end());
    after = page.next;
    ++pages;
  } while (!after.empty());
  ASSERT_EQ(all.size(), 1101);
  EXPECT_GT(pages, 1);
  EXPECT_EQ(all[7].state, LiveState("n00007"));
  EXPECT_EQ(host_->stats().resident_brains, 2);
  EXPECT_TRUE(absl::IsNotFound(BrainReader(*host_).Capture({.id = "n0000"}, "").status()));
}

TEST_F(EditingTest, AReplayingGameGetsTheSameRepliesEvenAfterARestart) {
  auto session = std::make_unique<Session>(*host_);
  Game game(AttachOne(*session, "anna").handle());
  game.Play(*session, 0, 40);
  const std::vector<EncodedBrain> snapshot = Capture("anna");
  const Game saved = game;
  const std::vector<Decision> first = game.PlayOn(*session, 60);

  ASSERT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
  EXPECT_EQ(Game(saved).PlayOn(*session, 60), first);

  ASSERT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
  session.reset();
  ASSERT_EQ(Open(), absl::OkStatus());
  Session later(*host_);
  game = saved;
  game.set_handle(AttachOne(later, "anna").handle());
  EXPECT_EQ(game.PlayOn(later, 60), first);
}

TEST_F(EditingTest, AGameThatMovedOnIsToldWhatItRunsEvenAfterTwoRestoresAndARestart) {
  for (int end = 41; end < 60; ++end) {
    const std::string id = "npc" + std::to_string(end);
    auto session = std::make_unique<Session>(*host_);
    Game game(AttachOne(*session, id).handle());
    game.Play(*session, 0, 30);
    const std::vector<EncodedBrain> snapshot = Capture(id);
    game.Play(*session, 30, end);
    ASSERT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
    if (end % 2 == 0) {
      session.reset();
      ASSERT_EQ(Open(), absl::OkStatus());
      ASSERT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
      session = std::make_unique<Session>(*host_);
      game.set_handle(AttachOne(*session, id).handle());
    }
    const std::vector<ActionRef> running(game.running().begin(), game.running().end());
    EXPECT_EQ(game.PlayOn(*session, 5).front().stopped, running);
  }
}

TEST_F(EditingTest, TheJumpInASignalEarnsNothingEvenIfItIsSentLate) {
  const auto rules_after = [&](double need) {
    Session session(*host_);
    EXPECT_EQ(Remove("anna"), absl::OkStatus());
    const uint64_t handle = AttachOne(session, "anna").handle();
    Game game(handle);
    game.Play(session, 0, 30);
    const std::vector<EncodedBrain> snapshot = Capture("anna");
    const auto send = [&](int step, bool with_need) {
      v1::PackedFrame frame;
      frame.set_time(step * 2.0);
      ObservationBuilder seen;
      seen.Begin(frame.time());
      if (with_need) seen.Signal(0, SignalField::kNeed, need);
      AppendObservation(handle, seen.View(), frame);
      game.Play(session, frame);
    };
    send(30, true);
    EXPECT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
    for (int step = 31; step < 70; ++step) send(step, step > 32);
    return BrainReader(*host_).Inspect("anna").value().brain.Rules(0);
  };
  EXPECT_EQ(rules_after(0.4), rules_after(1));
}

TEST_F(EditingTest, UndoingARestoreAtOnceLeavesNoTrace) {
  Session session(*host_);
  Game game(AttachOne(session, "anna").handle());
  game.Play(session, 0, 20);
  const std::vector<EncodedBrain> early = Capture("anna");
  game.PlayOn(session, 20);
  const std::vector<EncodedBrain> undo = Capture("anna");
  Brain expected = BrainReader(*host_).Inspect("anna").value().brain;
  ASSERT_EQ(BrainWriter(*host_).Replace(early, {}), absl::OkStatus());
  ASSERT_EQ(BrainWriter(*host_).Replace(undo, {}), absl::OkStatus());

  game.PlayOn(session, 1);
  const v1::PackedFrame frame = PackedFrame(40, {1});
  PackedFrameReader reader;
  ASSERT_EQ(reader.Open(frame), absl::OkStatus());
  Workspace workspace;
  Decision decision;
  ASSERT_EQ(expected.Decide(reader.observation(0), workspace, decision), absl::OkStatus());
  EXPECT_EQ(LiveState("anna"), EncodeBrain(expected));
}

TEST_F(EditingTest, ReplacesAllOrNothingAndOnlyOnceOnDisk) {
  Train({"anna", "bo"}, 10);
  const std::vector<EncodedBrain> snapshot = BrainReader(*host_).Capture({}, "").value().brains;
  Train({"anna", "bo"}, 20);
  const std::string live = LiveState("anna");

  std::vector<EncodedBrain> damaged = snapshot;
  damaged[1].state = "nonsense";
  EXPECT_TRUE(absl::IsDataLoss(BrainWriter(*host_).Replace(damaged, {})));
  store_.SetCommits(Health::kHanging);
  std::future<absl::Status> replaced = ReplaceAsync(snapshot);
  EXPECT_TRUE(Eventually([&] { return store_.hanging() == 1; }));
  EXPECT_EQ(Decide(NamedFrame(21, {"bo"})).npcs(0).error(), "");
  EXPECT_EQ(LiveState("anna"), live);
  store_.SetCommits(Health::kFailing);
  EXPECT_FALSE(replaced.get().ok());
  EXPECT_EQ(LiveState("anna"), live);
  EXPECT_EQ(StoredState("anna"), live);
}

TEST_F(EditingTest, ASaveOrLoadUnderWayCannotUndoAReplacement) {
  Train({"anna"}, 10);
  const std::vector<EncodedBrain> snapshot = Capture("anna");
  Decide(NamedFrame(10, {"anna"}));
  store_.SetCommits(Health::kHanging);
  std::future<absl::Status> saved =
      std::async(std::launch::async, [&] { return host_->SaveAll(); });
  EXPECT_TRUE(Eventually([&] { return store_.hanging() == 1; }));
  std::future<absl::Status> replaced = ReplaceAsync(snapshot);
  store_.SetCommits(Health::kSound);
  EXPECT_EQ(saved.get(), absl::OkStatus());
  EXPECT_EQ(replaced.get(), absl::OkStatus());
  EXPECT_EQ(StoredState("anna"), snapshot[0].state);

  // The load comes first, and then in the middle of the commit.
  for (const bool load_first : {true, false}) {
    Train({"anna"}, 20);
    ASSERT_EQ(Open(), absl::OkStatus());
    Session session(*host_);
    store_.SetReads(load_first ? Health::kHanging : Health::kSound);
    store_.SetCommits(load_first ? Health::kSound : Health::kHanging);
    if (!load_first) replaced = ReplaceAsync(snapshot);
    EXPECT_TRUE(Eventually([&] { return load_first || store_.hanging() == 1; }));
    const uint64_t handle = AttachOne(session, "anna", "villager", /*wait=*/false).handle();
    EXPECT_TRUE(Eventually([&] { return store_.hanging() == 1; }));
    if (load_first) replaced = ReplaceAsync(snapshot);
    EXPECT_EQ(ReplyKind(session, 10, handle), "loading");
    store_.SetReads(Health::kSound);
    store_.SetCommits(Health::kSound);
    EXPECT_EQ(replaced.get(), absl::OkStatus());
    EXPECT_EQ(AttachOne(session, "anna").handle(), handle);
    EXPECT_EQ(LiveState("anna"), snapshot[0].state);
  }
}

TEST_F(EditingTest, ADeletedBrainStaysGoneAndAnAttachedNpcCarriesOn) {
  Train({"bo"}, 5);
  Decide(NamedFrame(6, {"bo"}));
  ASSERT_EQ(Remove("bo"), absl::OkStatus());
  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_THAT(BrainReader(*host_).List({}, "", 10).value(), IsEmpty());

  Session session(*host_);
  Game game(AttachOne(session, "anna").handle());
  const std::string fresh = LiveState("anna");
  game.PlayUntilWorking(session);
  ASSERT_EQ(Remove("anna"), absl::OkStatus());
  EXPECT_EQ(LiveState("anna"), fresh);
  EXPECT_THAT(game.PlayOn(session, 5).front().stopped, ElementsAre(ActionRef{kWork}));
}

TEST_F(EditingTest, AnOldStreamGetsTheSameRepliesThroughTwoRenamesAndAReordering) {
  Session session(*host_);
  Game game(AttachOne(session, "anna").handle());
  game.Play(session, 0, 50);
  const std::vector<EncodedBrain> snapshot = Capture("anna");
  Game again = game;
  const std::vector<Decision> unpatched = game.PlayOn(session, 50);

  Apply({{"  raining: bool\n  place: [home, field, market]",
          "  place: [market, home, field]\n  wet: {type: bool, was: raining}"},
         {"raining: false", "wet: false"}});
  Apply({{"raining: bool", "damp: {type: bool, was: wet}"}, {"raining: false", "damp: false"}});
  ASSERT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
  EXPECT_EQ(again.PlayOn(session, 50), unpatched);
  EXPECT_EQ(AttachOne(session, "spawned").archetype_version(), 1);

  Session fresh(*host_);
  EXPECT_EQ(AttachOne(fresh, "bo").archetype_version(), 3);
  Session old(*host_);
  v1::AttachRequest request = AttachRequest({"cy"});
  v1::Archetype& known = *request.add_known_archetypes();
  known = ArchetypeToProto(*Parse(EditedVillager({{"stroll", "run"}})));
  EXPECT_EQ(CodeName(Attach(old, request).npcs(0).error()), "FAILED_PRECONDITION");
  known = ArchetypeToProto(*Parse(kVillagerYaml));
  EXPECT_EQ(Attach(old, request).npcs(0).archetype_version(), 1);
}

TEST_F(EditingTest, AnOldStreamStopsARemovedActionAndIsSentNoNewOne) {
  Session session(*host_);
  Game npc(AttachOne(session, "anna").handle());
  Game member(Join(session, "wolf", "pack").handle());
  npc.PlayUntilWorking(session);
  member.PlayUntilWorking(session);
  Apply({{"work", "dance"}, {"  raining: bool\n", ""}, {"{raining: false}", "{place: home}"}});
  for (Game* game : {&npc, &member}) {
    EXPECT_THAT(game->PlayOn(session, 1).front().stopped, Contains(ActionRef{kWork}));
    for (int step = 0; step < 100; ++step) {
      game->PlayOn(session, 1);
      EXPECT_FALSE(game->running().contains({kWork}));
    }
  }
}

TEST_F(EditingTest, AnOldStreamHasItsActionAgainOnceThePatchIsTakenBack) {
  Session session(*host_);
  Game game(AttachOne(session, "anna").handle());
  game.PlayUntilWorking(session);
  Apply({{"work", "dance"}});
  EXPECT_THAT(game.PlayOn(session, 1).front().stopped, Contains(ActionRef{kWork}));
  Apply({});
  game.PlayUntilWorking(session);
}

TEST_F(EditingTest, ANeverOnARemovedValueFailsSafeFromTheNextFrame) {
  Session session(*host_);
  Game game(AttachOne(session, "anna").handle());
  game.PlayUntilWorking(session);
  Apply({{"[home, field, market]", "[home, market]"},
         {"commit: 3", "commit: 3, never: [{place: market}]"}});
  for (int step = 60; step < 300; ++step) {
    game.Play(session, step, step + 1);
    const bool at_home = step / 2 % 3 == 0;
    EXPECT_TRUE(at_home || !game.running().contains({kWork})) << step;
  }
}

TEST_F(EditingTest, MembersWriteNoRowAndCannotBeMixedWithBrains) {
  Train({"anna"}, 1);
  Session one(*host_);
  Session two(*host_);
  const uint64_t wolf = Join(one, "wolf1", "pack").handle();
  Game(wolf).Play(one, 0, 5);
  Game(Join(two, "wolf2", "pack").handle()).Play(two, 0, 5);
  EXPECT_EQ(Members("pack"), 2);
  EXPECT_TRUE(BrainReader(*host_).Inspect("wolf1").value().member.has_value());
  EXPECT_EQ(CodeName(Join(one, "anna", "pack").error()), "INVALID_ARGUMENT");
  EXPECT_EQ(CodeName(Join(one, "wolf1", "herd").error()), "INVALID_ARGUMENT");
  EXPECT_EQ(CodeName(Join(one, "cub", "wolf1").error()), "INVALID_ARGUMENT");
  EXPECT_THAT(
      std::string(Editor(*host_).Steer({.id = "wolf1"}, {.reheat = true}).status().message()),
      HasSubstr("a member of \"pack\""));

  const std::string unsettled = LiveState("pack");
  EXPECT_EQ(Detach(one, wolf).get(), absl::OkStatus());
  EXPECT_NE(StoredState("pack"), unsettled);
  EXPECT_EQ(StoredState("pack"), LiveState("pack"));
  EXPECT_EQ(Members("pack"), 1);
  EXPECT_EQ(BrainReader(*host_).List({}, "", 10).value().size(), 2);
}

TEST_F(EditingTest, ADeadMemberStopsEverythingAndStartsAfresh) {
  Session session(*host_);
  const uint64_t handle = Join(session, "wolf", "pack").handle();
  Game game(handle);
  game.PlayUntilWorking(session);
  v1::PackedFrame last;
  last.set_time(BrainReader(*host_).Inspect("wolf").value().member.value().last_time().value() + 1);
  AppendObservation(handle, {}, last, /*died=*/true);
  EXPECT_THAT(game.Play(session, last).actions, IsEmpty());
  EXPECT_EQ(ReplyKind(session, 0, handle), "NOT_FOUND");
  EXPECT_EQ(Members("pack"), 0);
  EXPECT_EQ(Save(session.handles().ToFlush()).get(), absl::OkStatus());
  EXPECT_EQ(StoredState("pack"), LiveState("pack"));
  Game(Join(session, "wolf", "pack").handle()).Play(session, 0, 3);
}

TEST_F(EditingTest, UnaryMembersAreBoundedAndARefusedOneLeavesNothing) {
  options_.max_unary_members = 3;
  ASSERT_EQ(Open(), absl::OkStatus());
  v1::DecideRequest frame = NamedFrame(0, NumberedIds("wolf", 10));
  for (v1::NpcFrame& npc : *frame.mutable_npcs()) npc.set_shared_brain("pack");
  frame.mutable_npcs(0)->set_shared_brain("nobody");
  (*frame.mutable_npcs(0)->mutable_motivations())["hunger"].set_need(7);
  EXPECT_NE(Decide(frame).npcs(0).error(), "");
  EXPECT_EQ(Members("pack"), 3);
  EXPECT_EQ(BrainReader(*host_).List({}, "", 10).value().size(), 1);
}

TEST_F(EditingTest, GamesStayInStepWhileEverythingIsEditedAtOnce) {
  options_.save_interval = std::chrono::milliseconds(5);
  options_.memory_budget = 1;
  ASSERT_EQ(Open(), absl::OkStatus());
  Train({"anna", "bo", "cold", "pack"}, 3);
  const std::vector<EncodedBrain> snapshot = BrainReader(*host_).Capture({}, "").value().brains;
  std::atomic<bool> done = false;
  std::atomic<int> playing = 0;
  const auto play = [&](const std::string& id) {
    Session session(*host_);
    Game member(Join(session, id + "'s wolf", "pack").handle());
    ++playing;
    for (int step = 3; !done; ++step) {
      member.PlayOn(session, 1);
      EXPECT_EQ(Decide(NamedFrame(step, {id})).npcs(0).error(), "");
    }
  };
  std::future<void> first = std::async(std::launch::async, play, "anna");
  std::future<void> second = std::async(std::launch::async, play, "bo");
  EXPECT_TRUE(Eventually([&] { return playing == 2; }));
  for (int round = 0; round < 30; ++round) {
    EXPECT_EQ(BrainWriter(*host_).Replace(snapshot, {}), absl::OkStatus());
    Apply({{"commit: 3", "commit: " + std::to_string(round)}});
    EXPECT_EQ(Editor(*host_).Steer({}, {.reset = true}).value().brains, 4);
    EXPECT_EQ(Editor(*host_).Delete({}).status(), absl::OkStatus());
  }
  done = true;
  first.get();
  second.get();
  EXPECT_EQ(StoredState("cold"), "");
}

TEST_F(EditingTest, EndsARecordingThatOverflows) {
  Session session(*host_, "here");
  Game game(AttachOne(session, "anna").handle());
  const auto recording = host_->streams().Record(host_->streams().List().at(0).id(), 4000).value();
  game.Play(session, 0, 51);

  int step = 0;
  auto next = recording->Next({});
  for (; next.ok(); next = recording->Next({})) EXPECT_EQ(next->value().time, 2.0 * step++);
  EXPECT_GT(step, 0);
  EXPECT_TRUE(absl::IsResourceExhausted(next.status()));
}

}  // namespace
}  // namespace mhics::test
