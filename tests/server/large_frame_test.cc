// Frames that several threads share.

#include <gmock/gmock.h>

#include <algorithm>
#include <latch>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "mhics/server/host/frames/frame_pool.h"
#include "mhics/tests/server/host_fixture.h"

namespace mhics::test {
namespace {

TEST(FramePoolTest, RunsEachLaneOnAThreadOfItsOwn) {
  FramePool pool(4);
  for (const int workers : {1, 3, 4}) {
    std::latch all_here(workers);
    std::mutex mutex;
    std::set<std::thread::id> threads;
    std::set<int> numbers;
    pool.Run(workers, [&](int worker) {
      all_here.arrive_and_wait();
      const std::lock_guard lock(mutex);
      threads.insert(std::this_thread::get_id());
      numbers.insert(worker);
    });
    EXPECT_EQ(std::ssize(threads), workers);
    EXPECT_EQ(std::ssize(numbers), workers);
    EXPECT_EQ(*numbers.rbegin(), workers - 1);
  }
}

TEST(FramePoolTest, DoesNotWaitForThreadsThatAnotherFrameHas) {
  FramePool pool(2);
  std::latch taken(3);
  std::latch released(1);
  std::thread other([&] {
    pool.Run(2, [&](int) {
      taken.count_down();
      released.wait();
    });
  });
  taken.arrive_and_wait();
  std::vector<int> workers;
  pool.Run(2, [&](int worker) { workers.push_back(worker); });
  released.count_down();
  other.join();
  EXPECT_THAT(workers, ::testing::ElementsAre(0));
}

class LargeFrameTest : public HostFixture {
 protected:
  // All that came of a game.
  struct Trace {
    std::vector<std::string> replies;
    std::vector<std::string> brains;
    std::vector<std::string> recorded;
    std::vector<uint64_t> counts;
    uint64_t errors = 0;
  };

  // 400 loners and 400 members of five brains, one of which also plays itself, in a new order each
  // frame. Members die and are replaced, and some input is bad. As a `crowd`, nine members in ten
  // are of one brain.
  static Trace PlayWith(int threads, bool crowd) {
    FaultyStore store;
    const auto host =
        Host::Open(store, std::array{Parse(kVillagerYaml)},
                   {.save_interval = std::chrono::hours(24), .frame_threads = threads})
            .value();
    const std::shared_ptr<Recording> recording = host->streams().RecordNext();
    Session session(*host);
    std::vector<std::string> brains = NumberedIds("loner", 400);
    brains.emplace_back("pack0");
    std::vector<uint64_t> handles = Handles(Attach(session, AttachRequest(brains)));
    const auto first_member = static_cast<uint32_t>(handles.size()) + 1;
    for (int pack = 1; pack < 5; ++pack) brains.push_back(absl::StrCat("pack", pack));

    Trace trace;
    std::minstd_rand random(1);
    FrameRunner runner;
    for (int step = 0, born = 0; step < 40; ++step) {
      v1::AttachRequest births = AttachRequest({});
      for (size_t npcs = handles.size(); npcs < 801; ++npcs, ++born) {
        births.add_npcs()->set_id(absl::StrCat("wolf", born));
        births.mutable_npcs()->rbegin()->set_shared_brain(
            absl::StrCat("pack", crowd && born % 11 != 0 ? 1 : born % 5));
      }
      const v1::AttachResponse attached = Attach(session, births);
      trace.replies.push_back(attached.SerializeAsString());
      for (const uint64_t handle : Handles(attached)) handles.push_back(handle);
      std::ranges::shuffle(handles, random);

      v1::PackedFrame frame;
      frame.set_time(step * 2);
      ObservationBuilder seen;
      std::vector<uint64_t> alive;
      for (const uint64_t handle : handles) {
        const bool dies = static_cast<uint32_t>(handle) >= first_member && random() % 20 == 0;
        const bool bad = !dies && random() % 100 == 0;
        seen.Begin(frame.time()).Perceive(1, bad ? 7 : static_cast<double>(random() % 3));
        seen.Signal(0, SignalField::kNeed, static_cast<double>(random() % 100) / 100);
        AppendObservation(handle, seen.View(), frame, dies);
        if (!dies) alive.push_back(handle);
      }
      AppendObservation(handles.front(), seen.View(), frame);
      AppendObservation(0, seen.View(), frame);
      handles = alive;

      v1::PackedReply reply;
      session.frames().Decide(frame, runner, reply);
      trace.replies.push_back(reply.SerializeAsString());
      trace.errors += reply.npc_errors_size();
      const GroupCounts& counts = runner.tally().versions.back().groups[kLearningGroup];
      EXPECT_EQ(counts.npc_frames + reply.npc_errors_size(), frame.handles_size());
      trace.counts.insert(trace.counts.end(), {counts.decisions, counts.actions[1].starts,
                                               counts.motivations[0].rules_made});
      const RecordedFrame recorded = recording->Next({}).value().value();
      for (const RecordedNpc& npc : recorded.npcs) trace.recorded.push_back(npc.id);
    }
    for (const std::string& id : brains) {
      trace.brains.push_back(EncodeBrain(BrainReader(*host).Inspect(id).value().brain));
    }
    return trace;
  }
};

TEST_F(LargeFrameTest, TheNumberOfThreadsChangesNoReplyBrainCountOrRecording) {
  for (const bool crowd : {false, true}) {
    const Trace alone = PlayWith(1, crowd);
    EXPECT_GT(alone.errors, 2 * 40);
    for (const int threads : {2, 6}) {
      SCOPED_TRACE(absl::StrCat(threads, crowd ? " threads, for a crowd" : " threads"));
      const Trace shared = PlayWith(threads, crowd);
      EXPECT_TRUE(shared.replies == alone.replies);
      EXPECT_TRUE(shared.brains == alone.brains);
      EXPECT_TRUE(shared.recorded == alone.recorded);
      EXPECT_EQ(shared.counts, alone.counts);
    }
  }
}

TEST_F(LargeFrameTest, SampledLevelsAverageToThoseOfAllNpcs) {
  options_.frame_threads = 1;
  ASSERT_EQ(Open(), absl::OkStatus());
  Session session(*host_);
  const std::vector<uint64_t> handles =
      Handles(Attach(session, AttachRequest(NumberedIds("n", 800))));
  FrameRunner runner;
  ObservationBuilder seen;
  double level = 0;
  double weight = 0;
  for (int step = 0; step < 100; ++step) {
    v1::PackedFrame frame;
    for (size_t npc = 0; npc < handles.size(); ++npc) {
      seen.Begin(0).Signal(0, SignalField::kNeed, npc < 200 && npc % 2 == 0 ? 1 : 0);
      AppendObservation(handles[npc], seen.View(), frame);
    }
    v1::PackedReply reply;
    session.frames().Decide(frame, runner, reply);
    const GroupCounts& counts = runner.tally().versions.back().groups[kLearningGroup];
    level += counts.motivations[0].means.level;
    weight += static_cast<double>(counts.sampled);
  }
  EXPECT_NEAR(level / weight, 0.125, 0.03);
}

}  // namespace
}  // namespace mhics::test
