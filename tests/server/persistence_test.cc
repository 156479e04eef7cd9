// When brains are loaded, saved, evicted and migrated, on a sound store and on a faulty one.

#include <gmock/gmock.h>

#include <array>
#include <tuple>

#include "mhics/server/host/editor.h"
#include "mhics/tests/server/host_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PersistenceTest : public HostFixture {
 protected:
  // Sends frames until the brain has been read.
  static std::string LoadedReplyKind(Session& session, uint64_t handle) {
    std::string kind;
    Eventually([&] { return (kind = ReplyKind(session, 50, handle)) != "loading"; });
    return kind;
  }

  std::vector<std::string> ListAll(const BrainFilter& filter, size_t page_size) {
    std::vector<std::string> ids;
    for (size_t before = 0;; before = ids.size()) {
      const auto page = BrainReader(*host_).List(filter, ids.empty() ? "" : ids.back(), page_size);
      for (const BrainSummary& brain : page.value()) ids.push_back(brain.id);
      if (ids.size() - before < page_size) return ids;
    }
  }

  // Each rule's strength, use and number of conditions, which no renaming changes.
  std::vector<std::tuple<std::optional<double>, double, size_t>> Learned(const std::string& id) {
    std::vector<std::tuple<std::optional<double>, double, size_t>> learned;
    const InspectedBrain inspected = BrainReader(*host_).Inspect(id).value();
    for (const LearnedRule& rule : inspected.brain.Rules(0)) {
      learned.emplace_back(rule.rule.strength, rule.use, rule.rule.when.size());
    }
    return learned;
  }

  const std::string guard_yaml_ = EditedVillager({{"villager", "guard"}});
};

TEST_F(PersistenceTest, OnlyTheColdNpcIsAnsweredLoadingWhileReadsHang) {
  Session session(*host_);
  const uint64_t warm = AttachOne(session, "anna").handle();
  store_.SetReads(Health::kHanging);
  const v1::Attached cold = AttachOne(session, "bert", "", /*wait=*/false);
  EXPECT_TRUE(cold.loading());
  const v1::PackedReply reply = Frame(session, 0, {cold.handle(), warm});
  EXPECT_THAT(reply.loading(), ElementsAre(0));
  EXPECT_GT(reply.action_counts(1), 0);

  store_.SetReads(Health::kSound);
  EXPECT_EQ(LoadedReplyKind(session, cold.handle()), "OK");
}

TEST_F(PersistenceTest, AnNpcOfUnknownArchetypeGetsItsHandleOnASecondAttach) {
  Train({"anna"}, 5);
  options_.memory_budget = 0;
  ASSERT_EQ(Open({guard_yaml_, kVillagerYaml}), absl::OkStatus());
  Session session(*host_);
  store_.SetReads(Health::kHanging);
  v1::Attached anna = AttachOne(session, "anna", "", /*wait=*/false);
  EXPECT_TRUE(anna.loading());
  EXPECT_EQ(anna.handle(), 0);

  store_.SetReads(Health::kSound);
  ASSERT_TRUE(Eventually([&] { return host_->stats().loaded == 1; }));
  anna = AttachOne(session, "anna", "", /*wait=*/false);
  EXPECT_EQ(anna.archetype_version(), host_->catalog().Latest("villager")->id);
  EXPECT_EQ(ReplyKind(session, 5, anna.handle()), "OK");
}

TEST_F(PersistenceTest, NpcsThatAreNeverAttachedAgainDoNotFillAStream) {
  options_.limits.max_stream_npcs = 1;
  ASSERT_EQ(Open({guard_yaml_, kVillagerYaml}), absl::OkStatus());
  Session session(*host_);
  store_.SetReads(Health::kHanging);
  ASSERT_EQ(AttachOne(session, "anna", "", /*wait=*/false).handle(), 0);
  store_.SetReads(Health::kSound);
  EXPECT_EQ(CodeName(AttachOne(session, "bert", "villager").error()), "RESOURCE_EXHAUSTED");
  for (int step = 0; step < 2048; ++step) Frame(session, step, {});
  EXPECT_NE(AttachOne(session, "bert", "villager").handle(), 0);
}

TEST_F(PersistenceTest, AHandleGivenForTheWrongArchetypeFailsOnceTheBrainIsRead) {
  Train({"anna"}, 5);
  ASSERT_EQ(Open({guard_yaml_, kVillagerYaml}), absl::OkStatus());
  Session session(*host_);
  store_.SetReads(Health::kHanging);
  const uint64_t handle = AttachOne(session, "anna", "guard", /*wait=*/false).handle();
  store_.SetReads(Health::kSound);
  EXPECT_EQ(LoadedReplyKind(session, handle), "INVALID_ARGUMENT");
  EXPECT_EQ(ReplyKind(session, 5, AttachOne(session, "anna", "villager").handle()), "OK");
}

TEST_F(PersistenceTest, AFailedReadIsNotTakenForANewNpc) {
  Train({"anna"}, 20);
  const std::string trained = LiveState("anna");
  ASSERT_EQ(Open(), absl::OkStatus());
  Session session(*host_);
  store_.SetReads(Health::kFailing);
  EXPECT_EQ(CodeName(AttachOne(session, "anna").error()), "UNAVAILABLE");
  store_.SetReads(Health::kSound);
  EXPECT_NE(AttachOne(session, "anna").handle(), 0);
  EXPECT_EQ(LiveState("anna"), trained);
}

TEST_F(PersistenceTest, ADamagedBrainIsReportedAndLeftAsItIs) {
  Train({"anna", "bert"}, 20);
  std::string damaged = store_.Get(Table::kBrains, "anna").value().value_or("");
  damaged[damaged.size() / 2] ^= 1;
  ASSERT_TRUE(store_.Commit(std::array{Change{Table::kBrains, "anna", damaged}}).ok());
  ASSERT_EQ(Open(), absl::OkStatus());

  const v1::DecideResponse reply = Decide(NamedFrame(20, {"anna", "bert"}));
  EXPECT_THAT(reply.npcs(0).error(), HasSubstr("\"anna\" is damaged"));
  EXPECT_EQ(reply.npcs(1).error(), "");
  EXPECT_TRUE(absl::IsDataLoss(BrainReader(*host_).Inspect("anna").status()));
  Session session(*host_);
  EXPECT_EQ(CodeName(AttachOne(session, "anna").error()), "DATA_LOSS");
  store_.SetReads(Health::kHanging);
  const uint64_t handle = AttachOne(session, "anna", "", /*wait=*/false).handle();
  store_.SetReads(Health::kSound);
  EXPECT_EQ(LoadedReplyKind(session, handle), "DATA_LOSS");

  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_EQ(store_.Get(Table::kBrains, "anna").value(), damaged);
}

TEST_F(PersistenceTest, ChangedBrainsAreSavedWithoutBeingAskedFor) {
  options_.save_interval = std::chrono::milliseconds(20);
  ASSERT_EQ(Open(), absl::OkStatus());
  Session session(*host_);
  const uint64_t handle = AttachOne(session, "anna").handle();
  for (int step = 0; step < 3; ++step) {
    Frame(session, step, {handle});
    Decide(NamedFrame(step, {"bert"}));
    ASSERT_TRUE(Eventually([&] {
      return StoredState("anna") == LiveState("anna") && StoredState("bert") == LiveState("bert");
    }));
  }
}

TEST_F(PersistenceTest, FramesGoOnWhileACommitHangsAndAreSavedAfterIt) {
  Session session(*host_);
  const uint64_t handle = AttachOne(session, "anna").handle();
  store_.SetCommits(Health::kHanging);
  std::future<absl::Status> flushed = Save(session.handles().ToFlush());
  ASSERT_TRUE(Eventually([&] { return store_.hanging() == 1; }));
  for (int step = 0; step < 50; ++step) EXPECT_EQ(ReplyKind(session, step, handle), "OK");
  EXPECT_EQ(Decide(NamedFrame(0, {"bert"})).npcs(0).error(), "");
  EXPECT_EQ(flushed.wait_for(std::chrono::seconds(0)), std::future_status::timeout);

  store_.SetCommits(Health::kSound);
  EXPECT_EQ(flushed.get(), absl::OkStatus());
  EXPECT_NE(StoredState("anna"), LiveState("anna"));
  EXPECT_EQ(Detach(session, handle).get(), absl::OkStatus());
  EXPECT_EQ(StoredState("anna"), LiveState("anna"));
}

TEST_F(PersistenceTest, ABrainThatCannotBeSavedStaysInMemoryUntilItCan) {
  options_.memory_budget = 0;
  ASSERT_EQ(Open(), absl::OkStatus());
  Session session(*host_);
  const uint64_t handle = AttachOne(session, "anna").handle();
  store_.SetCommits(Health::kFailing);
  EXPECT_TRUE(absl::IsUnavailable(Save(session.handles().ToFlush()).get()));
  for (int step = 0; step < 50; ++step) EXPECT_EQ(ReplyKind(session, step, handle), "OK");
  const std::string trained = LiveState("anna");
  EXPECT_THAT(Detach(session, handle).get().ToString(), HasSubstr("disk on fire"));
  EXPECT_FALSE(host_->SaveAll().ok());
  EXPECT_EQ(host_->stats().resident_brains, 1);

  store_.SetCommits(Health::kSound);
  ASSERT_TRUE(Eventually([&] { return host_->stats().resident_brains == 0; }));
  EXPECT_EQ(StoredState("anna"), trained);
  EXPECT_EQ(host_->stats().resident_bytes, 0);
}

TEST_F(PersistenceTest, TheOldestUnsavedChangeAgesWhileCommitsFail) {
  using Clock = std::chrono::steady_clock;
  options_.save_interval = std::chrono::milliseconds(20);
  ASSERT_EQ(Open(), absl::OkStatus());
  const HostStats& stats = host_->stats();
  Session session(*host_);
  store_.SetCommits(Health::kFailing);
  EXPECT_EQ(ReplyKind(session, 0, AttachOne(session, "anna").handle()), "OK");
  const Clock::time_point changed = Clock::now();
  ASSERT_TRUE(Eventually([&] { return stats.commit_failures >= 3; }));
  EXPECT_LT(stats.saved_until.load(), changed);

  store_.SetCommits(Health::kSound);
  ASSERT_TRUE(Eventually([&] { return stats.saved_until.load() > changed; }));
  EXPECT_EQ(StoredState("anna"), LiveState("anna"));
}

TEST_F(PersistenceTest, AnUnchangedBrainIsNotWrittenAgain) {
  Train({"anna"}, 5);
  Session session(*host_);
  store_.SetCommits(Health::kFailing);
  EXPECT_EQ(Detach(session, AttachOne(session, "anna").handle()).get(), absl::OkStatus());
}

TEST_F(PersistenceTest, TheLongestIdleBrainIsEvictedFirstAndAnAttachedOneNever) {
  const auto visit = [this](const std::string& id) {
    Session session(*host_);
    ASSERT_EQ(Detach(session, AttachOne(session, id).handle()).get(), absl::OkStatus());
    // Once the only loader has moved on to another id, it has let go of this one.
    AttachOne(session, "after " + id, "no such archetype");
  };
  visit("z");
  options_.memory_budget = host_->stats().resident_bytes * 7 / 2;
  options_.load_threads = 1;
  ASSERT_EQ(Open(), absl::OkStatus());
  Session session(*host_);
  AttachOne(session, "a");
  for (const char* id : {"b", "c", "b", "d"}) visit(id);
  ASSERT_TRUE(Eventually([&] { return host_->stats().evicted == 1; }));
  EXPECT_FALSE(BrainReader(*host_).Inspect("c").value().summary.resident);
  for (const char* id : {"a", "b", "d"})
    EXPECT_TRUE(BrainReader(*host_).Inspect(id).value().summary.resident);
}

TEST_F(PersistenceTest, ListingMergesStoredAndUnsavedBrainsAndReadsNone) {
  const std::vector<std::string> ids = NumberedIds("npc", 2500);
  std::array<std::vector<std::string>, 2> halves;
  for (size_t i = 0; i < ids.size(); ++i) halves[i % 2].push_back(ids[i]);
  Train(halves[0], 1);
  ASSERT_EQ(Open({kVillagerYaml, guard_yaml_}), absl::OkStatus());
  v1::DecideRequest guards = NamedFrame(0, halves[1]);
  for (v1::NpcFrame& npc : *guards.mutable_npcs()) npc.set_archetype("guard");
  Decide(guards);

  const int reads = store_.brain_reads();
  EXPECT_EQ(ListAll({}, 700), ids);
  EXPECT_EQ(ListAll({.archetype = "villager"}, 1100), halves[0]);
  EXPECT_EQ(ListAll({.archetype = "guard"}, 5000), halves[1]);
  EXPECT_THAT(ListAll({.prefix = "npc0001", .archetype = "guard"}, 2),
              ElementsAre("npc00011", "npc00013", "npc00015", "npc00017", "npc00019"));
  EXPECT_EQ(store_.brain_reads(), reads);
  EXPECT_THAT(BrainReader(*host_).List({.archetype = "gaurd"}, "", 1).status().ToString(),
              HasSubstr("guard"));
}

TEST_F(PersistenceTest, LookingNeitherMakesNorLoadsABrain) {
  Train({"anna"}, 5);
  ASSERT_EQ(Open(), absl::OkStatus());
  EXPECT_TRUE(BrainReader(*host_).Inspect("anna").ok());
  EXPECT_TRUE(absl::IsNotFound(BrainReader(*host_).Inspect("bert").status()));
  EXPECT_EQ(host_->stats().resident_brains, 0);
}

TEST_F(PersistenceTest, RenamesChainThroughVersionsThatABrainSleptThrough) {
  Train({"anna"}, 300);
  const auto learned = Learned("anna");
  const auto renamed = [](const std::string& name, const std::string& was) {
    return EditedVillager({{"eat: {", name + ": {was: " + was + ", "}, {"do: eat", "do: " + name}});
  };
  ASSERT_EQ(Open({renamed("snack", "eat")}), absl::OkStatus());
  ASSERT_EQ(Open({renamed("dine", "snack")}), absl::OkStatus());
  ASSERT_EQ(Open({renamed("dine", "snack")}), absl::OkStatus());
  EXPECT_EQ(BrainReader(*host_).Inspect("anna").value().summary.archetype_version, 3);
  EXPECT_EQ(Learned("anna"), learned);
}

TEST_F(PersistenceTest, AChangeThatDiscardsLearningNeedsConsent) {
  Train({"anna"}, 300);
  const auto learned = Learned("anna");
  const std::string dry =
      EditedVillager({{"  raining: bool\n", ""}, {"when: {raining: false}, ", ""}});
  ASSERT_EQ(Open({guard_yaml_, kVillagerYaml}), absl::OkStatus());
  EXPECT_THAT(Open({guard_yaml_ + "learning: {horizon: 5}\n", dry}).ToString(),
              AllOf(HasSubstr("raining"), HasSubstr("--discard-learning")));
  ASSERT_EQ(Open(), absl::OkStatus());
  EXPECT_EQ(host_->catalog().Find(3), nullptr);
  EXPECT_EQ(Learned("anna"), learned);

  options_.discard_learning = true;
  ASSERT_EQ(Open({dry}), absl::OkStatus());
  EXPECT_NE(Learned("anna"), learned);
}

TEST_F(PersistenceTest, AFrozenNpcSharesThePromotedRulesAgainAfterARestart) {
  Train({"veteran", "other"}, 300);
  Promote("veteran");
  ASSERT_TRUE(Editor(*host_).Steer({}, {.mode = Mode::kFrozen}).ok());
  Train({"recruit"}, 5);
  const size_t spawned_bytes = BrainReader(*host_).Inspect("recruit").value().brain.MemoryBytes();
  const std::string recruit = LiveState("recruit");
  const std::string other = LiveState("other");

  ASSERT_EQ(Open(), absl::OkStatus());
  Session session(*host_);
  Attach(session, AttachRequest({"recruit", "other"}));
  EXPECT_LE(BrainReader(*host_).Inspect("recruit").value().brain.MemoryBytes(), spawned_bytes);
  EXPECT_EQ(LiveState("recruit"), recruit);
  EXPECT_EQ(LiveState("other"), other);
}

TEST_F(PersistenceTest, BrainsOutliveTheirArchetypesFile) {
  Train({"anna"}, 5);
  ASSERT_EQ(Open({guard_yaml_}), absl::OkStatus());
  v1::DecideRequest frame = NamedFrame(5, {"anna", "bert", "cleo"});
  frame.mutable_npcs(2)->set_archetype("villager");
  EXPECT_THAT(Decide(frame).npcs(2).error(), HasSubstr("no longer"));
  EXPECT_EQ(BrainReader(*host_).Inspect("anna").value().summary.last_time, frame.time());
  EXPECT_THAT(ListAll({.archetype = "villager"}, 9), ElementsAre("anna"));
  EXPECT_THAT(ListAll({.archetype = "guard"}, 9), ElementsAre("bert"));
}

}  // namespace
}  // namespace mhics::test
