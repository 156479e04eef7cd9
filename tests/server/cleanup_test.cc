// What a deletion or a patch leaves behind in a host, and for how long.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "mhics/server/host/editor.h"
#include "mhics/tests/server/host_fixture.h"

namespace mhics::test {
namespace {

using ::testing::IsEmpty;
using ::testing::Not;

class CleanupTest : public HostFixture {
 protected:
  v1::NpcReply Step(int step) { return Decide(NamedFrame(step, {"anna"})).npcs(0); }
  void Delete() { ASSERT_EQ(Editor(*host_).Delete({.id = "anna"}).status(), absl::OkStatus()); }
};

TEST_F(CleanupTest, AUnaryCallerIsToldToStopWhatADeletedBrainRan) {
  const v1::NpcReply running = Step(0);
  ASSERT_THAT(running.actions(), Not(IsEmpty()));
  Delete();
  v1::DecideRequest bad = NamedFrame(1, {"anna"});
  (*bad.mutable_npcs(0)->mutable_motivations())["hunger"].set_need(7);
  EXPECT_NE(Decide(bad).npcs(0).error(), "");
  EXPECT_THAT(BrainReader(*host_).List({}, "", 10).value(), IsEmpty());

  const v1::NpcReply next = Step(1);
  ASSERT_EQ(next.stopped_size(), running.actions_size());
  EXPECT_EQ(next.stopped(0).action(), running.actions(0).action());
}

TEST_F(CleanupTest, AGameThatStartsOverAfterADeletionGetsANewBrainsReplies) {
  const std::string first = Step(0).DebugString();
  Train({"anna"}, 20);
  Delete();
  EXPECT_EQ(Step(0).DebugString(), first);
}

TEST_F(CleanupTest, WhatADeletedBrainRanIsNotKeptForEver) {
  options_.max_unary_members = 0;
  ASSERT_EQ(Open(), absl::OkStatus());
  ASSERT_THAT(Step(0).actions(), Not(IsEmpty()));
  Delete();
  EXPECT_THAT(Step(1).stopped(), IsEmpty());
}

TEST_F(CleanupTest, AFileThatCaughtUpWithAPatchCanGoBack) {
  const std::string patched = EditedVillager({{"commit: 3", "commit: 4"}});
  Publish(patched);
  const auto started_with = [&](const std::string& yaml) {
    EXPECT_EQ(Open({yaml}), absl::OkStatus());
    return host_->catalog().Latest("villager")->archetype->spec();
  };
  EXPECT_TRUE(started_with(kVillagerYaml) == Parse(patched)->spec());
  EXPECT_TRUE(started_with(patched) == Parse(patched)->spec());
  EXPECT_TRUE(started_with(kVillagerYaml) == Parse(kVillagerYaml)->spec());
}

TEST_F(CleanupTest, VersionsThatNothingUsesAreFreedAndEveryBrainMigratesAsBefore) {
  const auto version = [](int number) {
    const std::string commit = "commit: " + std::to_string(3 + number);
    if (number < 20) return EditedVillager({{"commit: 3", commit}});
    return EditedVillager(
        {{"commit: 3", commit + ", was: work"}, {"  work:", "  toil:"}, {"do: work", "do: toil"}});
  };
  Train({"anna"}, 300);
  uint64_t berts = 0;
  for (int number = 1; number <= 60; ++number) {
    Publish(version(number));
    if (number % 10 != 0) continue;
    ASSERT_EQ(Open({version(number)}), absl::OkStatus());
    if (number != 10) continue;
    Train({"bert"}, 300);
    berts = host_->catalog().Latest("villager")->id;
  }
  const std::pair before = {LiveState("anna"), LiveState("bert")};
  EXPECT_EQ(host_->catalog().All().size(), 61);

  options_.frees_versions = true;
  for (int start = 0; start < 2; ++start) {
    ASSERT_EQ(Open({version(60)}), absl::OkStatus());
    EXPECT_LT(host_->catalog().All().size(), 30);
    EXPECT_NE(host_->catalog().Find(berts), nullptr);
    EXPECT_TRUE(before == std::pair(LiveState("anna"), LiveState("bert")));
  }
  Publish(version(61));
  EXPECT_EQ(host_->catalog().Latest("villager")->id, 62);
}

TEST_F(CleanupTest, ABurstOfSpawnsWaitsForItsSavesRatherThanPassTheBudget) {
  options_.memory_budget = 4 << 20;
  ASSERT_EQ(Open(), absl::OkStatus());
  int64_t most = 0;
  for (int wave = 0; wave < 100; ++wave) {
    Decide(NamedFrame(0, NumberedIds(std::to_string(wave) + "/", 100)));
    most = std::max<int64_t>(most, host_->stats().resident_bytes);
  }
  EXPECT_GT(most, options_.memory_budget / 2);
  EXPECT_LT(most, options_.memory_budget * 1.3);
}

}  // namespace
}  // namespace mhics::test
