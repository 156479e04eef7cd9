// A world that never stops changing, on a real server. By default it runs unpaced for a moment;
// scripts/endure runs it in real time, and it then judges the server's memory.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <deque>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <thread>

#include "mhics/tests/end_to_end/safety_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

constexpr std::chrono::milliseconds kTick(50);
constexpr int kTicksPerWave = 300;  // Visitors of one wave have one prefix.
constexpr size_t kVisitors = 100;
constexpr double kBudgetBytes = 1 << 20;

// Two zones. Locals are handed from one to the other; visitors and wolves come and go under ids
// that are never used again.
class SoakWorld {
 public:
  SoakWorld(const TestServer& server, uint64_t seed)
      : server_(server), admin_(server), random_(seed) {
    for (Region& zone : zones_) zone.stream = std::make_unique<Stream>(server);
    for (const std::string& id : locals_) Enter(random_() % 2, id);
  }

  void Tick(int tick) {
    Enter(random_() % 2,
          visitors_.emplace_back(absl::StrCat("wave", tick / kTicksPerWave, "/", tick)));
    Enter(random_() % 2, visitors_.emplace_back(absl::StrCat("wolf", tick)), "pack");
    tally_["spawns"] += 2;
    for (; visitors_.size() > kVisitors; visitors_.pop_front()) Remove(visitors_.front());
    HandOver(locals_[random_() % locals_.size()]);
    for (Region& zone : zones_) {
      std::vector<uint64_t> handles;
      handles.reserve(zone.handles.size());
      for (const auto& npc : zone.handles) handles.push_back(npc.second);
      EXPECT_THAT(zone.stream->Frame(tick, handles).npc_errors(), ::testing::IsEmpty());
      tally_["NPC frames"] += handles.size();
    }
    if (tick % 100 == 99) Operate(tick / 100);
    // By the clock too, as a test's call has a deadline.
    if (tick % 300 == 199 || std::chrono::steady_clock::now() - reconnected_ > kPatience / 6) {
      Reconnect(tally_["reconnections"] % 2);
    }
  }

  const std::map<std::string, size_t>& tally() const { return tally_; }

 private:
  struct Region {
    std::unique_ptr<Stream> stream;
    std::map<std::string, uint64_t> handles;
  };

  void Enter(size_t zone, const std::string& id, const std::string& shared_brain = "") {
    v1::AttachRequest request = AttachRequest({id});
    request.mutable_npcs(0)->set_take_over(true);
    request.mutable_npcs(0)->set_shared_brain(shared_brain);
    const v1::Attached attached = zones_[zone].stream->Attach(request).npcs(0);
    EXPECT_EQ(attached.error().message(), "") << id;
    zones_[zone].handles[id] = attached.handle();
  }

  size_t ZoneOf(const std::string& id) const { return zones_[0].handles.contains(id) ? 0 : 1; }

  void Exit(size_t zone, const std::string& id) {
    const uint64_t handle = zones_[zone].handles.extract(id).mapped();
    EXPECT_EQ(zones_[zone].stream->Detach({handle}).error().message(), "");
  }

  void Remove(const std::string& id) { Exit(ZoneOf(id), id); }

  void HandOver(const std::string& id) {
    const size_t from = ZoneOf(id);
    Enter(1 - from, id);
    Exit(from, id);
    ++tally_["handovers"];
  }

  // As after a crash of the game: the old stream is cut off, with all that it had attached.
  void Reconnect(size_t zone) {
    zones_[zone].stream = std::make_unique<Stream>(server_);
    for (const auto& npc : std::exchange(zones_[zone].handles, {})) {
      Enter(zone, npc.first, npc.first.starts_with("wolf") ? "pack" : "");
    }
    ++tally_["reconnections"];
    reconnected_ = std::chrono::steady_clock::now();
  }

  void Operate(int round) {
    const auto name = [](int of_round) { return absl::StrCat("round", of_round); };
    Done(admin_.Snapshot(name(round)), "snapshots");
    if (round >= 3) Done(admin_.DeleteSnapshot(name(round - 3)), "deleted snapshots");
    if (round % 3 == 0) {
      Done(admin_.Patch(EditedVillager({{"day_job", name(round)}})), "patches");
    } else if (round % 3 == 1) {
      Done(admin_.Restore(name(round - 1), "local"), "restores");
    } else if (round >= 9) {
      Done(admin_.DeleteBrains(absl::StrCat("wave", round / 3 - 3, "/")), "deleted waves");
    }
  }

  void Done(const absl::Status& status, const char* what) {
    EXPECT_EQ(status, absl::OkStatus()) << what;
    ++tally_[what];
  }

  const TestServer& server_;
  const Operator admin_;
  std::mt19937_64 random_;
  const std::vector<std::string> locals_ = NumberedIds("local", 150);
  std::deque<std::string> visitors_;
  std::array<Region, 2> zones_;
  std::chrono::steady_clock::time_point reconnected_ = std::chrono::steady_clock::now();
  std::map<std::string, size_t> tally_;
};

double MeanOf(std::span<const double> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

// Plays in real time, or as fast as a busy machine allows. Returns the server's memory each second.
std::vector<double> PlayFor(size_t minutes, SoakWorld& world, Village& village) {
  using Time = std::chrono::steady_clock;
  std::vector<double> memory;
  const Time::time_point start = Time::now();
  for (int tick = 0; memory.size() < 60 * minutes && !::testing::Test::HasFailure(); ++tick) {
    const Time::time_point next = Time::now() + kTick;
    world.Tick(tick);
    std::this_thread::sleep_until(next);
    while (start + std::chrono::seconds(memory.size() + 1) <= Time::now()) {
      memory.push_back(MemoryOf(village.server(), "VmRSS"));
      if (memory.size() % 60 != 0) continue;
      std::cout << "minute " << memory.size() / 60 << ", frame " << tick << ": "
                << MeanOf(std::span(memory).last(60)) << " MiB, "
                << village.Metric("mhics_resident_brains") << " resident brains, store of "
                << village.Metric("mhics_store_size_bytes") / (1 << 20) << " MiB" << std::endl;
    }
  }
  return memory;
}

TEST(SoakTest, SpawnsHandoversSnapshotsAndPatchesLeaveNothingBehind) {
  const size_t minutes = Setting("MHICS_SOAK_MINUTES", 0);
  Village village({"--save-interval", "2", "--decision-log", "1MiB", "--memory-budget",
                   absl::StrCat(kBudgetBytes / 1024, "KiB")});
  std::vector<double> memory;
  {
    SoakWorld world(village.server(), Setting("MHICS_TEST_SEED", 1));
    for (int tick = 0; minutes == 0 && tick < 300 && !HasFailure(); ++tick) world.Tick(tick);
    memory = PlayFor(minutes, world, village);
    ASSERT_FALSE(HasFailure());
    for (const auto& [what, count] : world.tally()) std::cout << what << ": " << count << '\n';
  }
  EXPECT_TRUE(Eventually([&] {
    return village.Metric("mhics_open_streams") == 0 &&
           village.Metric("mhics_attached_brains") == 0 &&
           village.Metric("mhics_resident_bytes") <= kBudgetBytes;
  }));
  EXPECT_GT(village.Metric("mhics_brain_evictions_total"), 0);
  if (minutes == 0) return;

  // The first third is left for caches and write buffers to fill.
  const size_t third = memory.size() / 3;
  const double middle = MeanOf(std::span(memory).subspan(third, third));
  const double last = MeanOf(std::span(memory).last(third));
  std::cout << "mean memory: " << middle << " MiB in the second third, " << last
            << " MiB in the last\n";
  EXPECT_LE(last, 1.05 * middle);
}

}  // namespace
}  // namespace mhics::test
