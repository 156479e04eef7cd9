// Everything that a host does, at once, for ThreadSanitizer to watch.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "mhics/server/host/editor.h"
#include "mhics/server/host/storage_watch.h"
#include "mhics/tests/server/host_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

class RacingTest : public HostFixture {
 protected:
  using Random = std::mt19937_64;

  // Takes some NPCs over, two of them members, plays them, and lets them go in one of three ways.
  void PlayAZone(Random& random) {
    Session session(*host_);
    v1::AttachRequest request;
    request.set_wait(random() % 2 == 0);
    for (int i = 0; i < 6; ++i) {
      v1::Attachment& npc = *request.add_npcs();
      npc.set_id(i < 4 ? ids_[random() % ids_.size()] : "wolf" + std::to_string(random() % 4));
      npc.set_shared_brain(i < 4 ? "" : "pack");
      npc.set_take_over(true);
    }
    // Enough for the frames to be shared among threads.
    const bool crowded = random() % 64 == 0;
    for (size_t i = 0; crowded && i < crowd_.size(); ++i) {
      *request.add_npcs() = request.npcs(0);
      request.mutable_npcs()->rbegin()->set_id(crowd_[i]);
    }
    // An id that is named twice may be lost and taken again in between, which ends its first
    // handle.
    std::map<std::string, uint64_t> last_handles;
    const std::vector<uint64_t> given = Handles(Attach(session, request));
    for (int i = 0; i < request.npcs_size(); ++i) {
      if (given[i] != 0) last_handles[request.npcs(i).id()] = given[i];
    }
    std::vector<uint64_t> handles;
    handles.reserve(last_handles.size());
    for (const auto& [id, handle] : last_handles) handles.push_back(handle);
    for (int frame = 0; frame < 10; ++frame) {
      const v1::PackedReply reply = Frame(session, ++step_, handles);
      for (const auto& failed : reply.npc_errors()) {
        EXPECT_EQ(CodeName(failed.error()), "ABORTED") << failed.error().message();
        ++fenced_;
      }
      std::this_thread::yield();
    }
    const uint64_t way = random() % 3;
    if (way == 0) return;
    EXPECT_EQ(Save(way == 1 ? session.handles().ToFlush() : session.DetachAll()).get(),
              absl::OkStatus());
  }

  void CallAndLook(Random& random) {
    const std::string& id = ids_[random() % ids_.size()];
    const std::string error = Decide(NamedFrame(++step_, {id})).npcs(0).error();
    EXPECT_THAT(error, ::testing::AnyOf("", ::testing::HasSubstr("a stream drives")));
    EXPECT_EQ(BrainReader(*host_).Inspect(id).status(), absl::OkStatus());
    EXPECT_EQ(host_->decision_log().Keep(ids_[0], random() % 3), absl::OkStatus());
    EXPECT_FALSE(host_->decision_log().Find({}).empty());
    EXPECT_FALSE(host_->StorageFailing());
  }

  void CaptureAndRestore(Random& random) {
    CapturedBrains page = BrainReader(*host_).Capture({.prefix = "npc"}, "").value();
    EXPECT_EQ(page.brains.size(), ids_.size());
    page.brains.resize(random() % 4);
    EXPECT_EQ(BrainWriter(*host_).Replace(std::move(page.brains), {}), absl::OkStatus());
    ++restores_;
  }

  void PatchAndSteer(Random& random) {
    // Every third goes back to an earlier version.
    const int patch = ++patches_;
    const int job = patch % 3 == 0 ? 1 : patch;
    Publish(EditedVillager({{"day_job", "job" + std::to_string(job)}}));
    EXPECT_EQ(Editor(*host_).Steer({.prefix = "npc"}, {.reheat = true}).status(), absl::OkStatus());
    Promote(ids_[random() % ids_.size()]);
    // Versions are never freed, so they keep pace with the frames.
    const int step = step_;
    EXPECT_TRUE(Eventually([&] { return step_ > step + 20 || done_; }));
  }

  const std::vector<std::string> ids_ = NumberedIds("npc", 16);
  const std::vector<std::string> crowd_ = NumberedIds("crowd", 300);
  std::atomic<int> step_ = 0;
  std::atomic<int> fenced_ = 0;
  std::atomic<int> restores_ = 0;
  std::atomic<int> patches_ = 0;
  std::atomic<bool> done_ = false;
};

TEST_F(RacingTest, FramesSavesEvictionsCapturesPatchesAndTakeoversLoseNoBrain) {
  options_.memory_budget = 0;
  options_.frame_threads = 2;
  options_.save_interval = std::chrono::milliseconds(5);
  options_.overdue_after = std::chrono::hours(1);
  ASSERT_EQ(Open(), absl::OkStatus());
  Train(ids_, 1);
  Train(crowd_, 1);
  Train({"pack"}, 1);
  const HostStats& stats = host_->stats();
  {
    std::vector<std::jthread> threads;
    const auto keep = [&](auto job) {
      threads.emplace_back([this, job, seed = threads.size()] {
        for (Random random(seed); !done_;) job(random);
      });
    };
    for (int zone = 0; zone < 3; ++zone) keep([this](Random& random) { PlayAZone(random); });
    keep([this](Random& random) { CallAndLook(random); });
    keep([this](Random& random) { CaptureAndRestore(random); });
    keep([this](Random& random) { PatchAndSteer(random); });
    EXPECT_TRUE(Eventually([&] {
      return step_ > 5000 && fenced_ > 200 && stats.evicted > 200 && stats.saved > 200 &&
             restores_ > 50 && patches_ > 30;
    }));
    done_ = true;
  }
  ASSERT_EQ(host_->SaveAll(), absl::OkStatus());
  EXPECT_EQ(stats.created, ids_.size() + crowd_.size() + 1);
  EXPECT_EQ(stats.attached_brains, 0);
  EXPECT_TRUE(Eventually([&] { return stats.resident_brains == 0; }));
  EXPECT_EQ(stats.resident_bytes, 0);
  for (const std::string& id : ids_) EXPECT_NE(StoredState(id), "");
}

TEST_F(RacingTest, AHangingDiskCountsAsFailingOnceSavesAreOverdue) {
  options_.save_interval = std::chrono::milliseconds(5);
  options_.overdue_after = std::chrono::milliseconds(500);
  ASSERT_EQ(Open(), absl::OkStatus());
  std::atomic<bool> failing = false;
  const StorageWatch watch(*host_, [&failing](bool now) { failing = now; });
  store_.SetCommits(Health::kHanging);
  Decide(NamedFrame(0, {"anna"}));
  EXPECT_TRUE(Eventually([&] { return failing.load(); }));
  store_.SetCommits(Health::kSound);
  EXPECT_TRUE(Eventually([&] { return !failing; }));
}

}  // namespace
}  // namespace mhics::test
