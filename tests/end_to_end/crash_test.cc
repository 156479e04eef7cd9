// Kills a real server at random moments, while two zones play and an operator works on it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "mhics/codec/brain_codec.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/server/host/archetypes/chain.h"
#include "mhics/storage/rocksdb_store.h"
#include "mhics/tests/end_to_end/safety_fixture.h"
#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using Clock = std::chrono::steady_clock;
using Millis = std::chrono::duration<double, std::milli>;

constexpr Millis kSaveInterval(200);
constexpr Millis kFramePause(4);

// What was acknowledged, by kind.
using Tally = std::map<std::string, int>;

int StepAt(double time) { return static_cast<int>(time / PackedFrame(1, {}).time()); }

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename Response>
void RequireSaved(const Response& response) {
  if (response.has_error()) Require(ErrorFromProto(response.error()));
}

v1::AttachRequest AttachAs(const std::string& archetype, const std::vector<std::string>& ids) {
  v1::AttachRequest request = AttachRequest(ids);
  for (v1::Attachment& npc : *request.mutable_npcs()) npc.set_archetype(archetype);
  return request;
}

void PlayFrame(Stream& stream, int step, const std::vector<uint64_t>& handles) {
  const v1::PackedReply reply = stream.Frame(step, handles);
  RequireSaved(reply);
  if (!reply.npc_errors().empty()) RequireSaved(reply.npc_errors(0));
}

// A stream of villagers, each with a model that the engine alone runs. After a kill, each stored
// brain must equal its model at some step, byte for byte.
class Zone {
 public:
  Zone(const std::string& prefix, int size, bool asks_to_save, uint64_t seed)
      : ids_(NumberedIds(prefix, size)), asks_to_save_(asks_to_save), random_(seed) {
    const auto archetype = Parse(kVillagerYaml);
    for (const std::string& id : ids_) models_.emplace_back(archetype, /*seed=*/0, id);
  }

  // Until the server is lost.
  void Play(const TestServer& server) {
    Stream stream(server);
    std::vector<uint64_t> handles = Handles(stream.Attach(AttachAs("villager", ids_)));
    while (true) {
      const int step = next_step_++;
      PlayFrame(stream, step, handles);
      answered_.push_back(Clock::now());
      std::this_thread::sleep_for(kFramePause);
      if (!asks_to_save_) continue;
      const bool detach = random_() % 4 == 0;
      detach ? RequireSaved(stream.Detach(handles)) : RequireSaved(stream.Flush());
      saved_step_ = step;
      saved_at_.push_back(Clock::now());
      ++tally_[detach ? "detaches" : "flushes"];
      if (detach) handles = Handles(stream.Attach(AttachAs("villager", ids_)));
    }
  }

  // How long before the kill the oldest frame that a brain has lost was answered.
  Millis Check(Store& store, Clock::time_point killed) {
    Millis oldest_loss(0);
    for (size_t npc = 0; npc < ids_.size(); ++npc) {
      Brain& model = models_[npc];
      const std::optional<BrainRecord> record = ReadBrainRecord(store, ids_[npc]).value();
      const std::string state = record ? record->state : EncodeBrain(model);
      const std::optional<double> time = DecodeBrain(state, model.archetype()).value().last_time();
      const int kept = time ? StepAt(*time) : -1;
      EXPECT_GE(kept, saved_step_) << ids_[npc];
      for (int step = first_step_; step <= kept && step < next_step_; ++step) Advance(model, step);
      EXPECT_TRUE(state == EncodeBrain(model)) << ids_[npc] << " at step " << kept;
      const size_t lost = std::max(kept + 1 - first_step_, 0);
      if (lost < answered_.size()) {
        oldest_loss = std::max<Millis>(oldest_loss, killed - answered_[lost]);
      }
    }
    tally_["frames"] += static_cast<int>(answered_.size());
    first_step_ = next_step_;
    answered_.clear();
    return oldest_loss;
  }

  // The longest that this zone, which asks all the time, went without a save in the last life.
  Millis TakeLongestWait(Clock::time_point started, Clock::time_point killed) {
    saved_at_.push_back(killed);
    Millis longest(0);
    for (const Clock::time_point at : std::exchange(saved_at_, {})) {
      longest = std::max<Millis>(longest, at - std::exchange(started, at));
    }
    return longest;
  }

  const Tally& tally() const { return tally_; }

 private:
  void Advance(Brain& model, int step) {
    const v1::PackedFrame frame = PackedFrame(step, {1});
    PackedFrameReader reader;
    Require(reader.Open(frame));
    Decision decision;
    Require(model.Decide(reader.observation(0), workspace_, decision));
  }

  const std::vector<std::string> ids_;
  const bool asks_to_save_;
  std::mt19937_64 random_;
  std::vector<Brain> models_;
  Workspace workspace_;
  int first_step_ = 0;  // Of this life of the server.
  int next_step_ = 0;
  int saved_step_ = -1;
  std::vector<Clock::time_point> answered_;  // From first_step_ on.
  std::vector<Clock::time_point> saved_at_;
  Tally tally_;
};

// Plays, snapshots, restores and patches traders, one call at a time. It notes what a call may
// leave behind before making it, and what it must have left once it is answered.
class Office {
 public:
  explicit Office(uint64_t seed) : random_(seed) {}

  void Prepare(const TestServer& server) {
    Require(Operator(server).Patch(Trader(0)));
    Stream stream(server);
    PlayFrame(stream, 0, Handles(stream.Attach(AttachAs("trader", ids_))));
    Require(stream.Finish());
  }

  // Until the server is lost.
  void Work(const TestServer& server) {
    const Operator admin(server);
    Stream stream(server);
    const std::vector<uint64_t> handles = Handles(stream.Attach(AttachAs("trader", ids_)));
    while (true) {
      // Not flushed, so that a restore has a save of older brains to overtake.
      steps_.insert(++last_step_);
      PlayFrame(stream, last_step_, handles);
      std::this_thread::sleep_for(kFramePause * static_cast<int>(random_() % 8));
      const uint64_t choice = random_() % 8;
      if (choice == 0) {
        Patch(admin);
      } else if (choice < 4 && !snapshots_.empty()) {
        Restore(admin);
        // Otherwise the next frame would excuse a restore that was lost.
        std::this_thread::sleep_for(kFramePause * static_cast<int>(random_() % 16));
      } else if (snapshots_.size() < 4) {
        Snapshot(admin);
      } else {
        DeleteSnapshot(admin);
      }
      ++calls_;
    }
  }

  void Check(const TestServer& server) {
    const Operator admin(server);
    CheckPatch(admin);
    CheckSnapshots(admin);
    std::set<int> found;
    const v1::ListBrainsResponse traders = admin.Brains("trader");
    EXPECT_EQ(traders.brains_size(), ids_.size());
    for (const v1::BrainSummary& brain : traders.brains()) found.insert(StepAt(brain.last_time()));
    const bool restored = restoring_ && found == std::set{*restoring_};
    if (!restored) {
      EXPECT_THAT(found, ::testing::IsSubsetOf(steps_));
    }
    restoring_.reset();
    steps_ = found;
  }

  const Tally& tally() const { return tally_; }
  // Any thread may ask.
  uint64_t calls() const { return calls_; }

 private:
  static std::string Trader(int edition) {
    return EditedVillager({{"villager", "trader"}, {"day_job", absl::StrCat("job", edition)}});
  }

  static std::string NameOf(int step) { return absl::StrCat("at-", step); }

  void Patch(const Operator& admin) {
    patching_ = true;
    Require(admin.Patch(Trader(edition_ + 1)));
    ++edition_;
    patching_ = false;
    ++tally_["patches"];
  }

  void Snapshot(const Operator& admin) {
    unsure_snapshot_ = last_step_;
    Require(admin.Snapshot(NameOf(last_step_), "trader"));
    snapshots_.insert(last_step_);
    unsure_snapshot_.reset();
    ++tally_["snapshots"];
  }

  void DeleteSnapshot(const Operator& admin) {
    const int oldest = snapshots_.extract(snapshots_.begin()).value();
    unsure_snapshot_ = oldest;
    Require(admin.DeleteSnapshot(NameOf(oldest)));
    unsure_snapshot_.reset();
  }

  void Restore(const Operator& admin) {
    const int step = *std::next(snapshots_.begin(), random_() % snapshots_.size());
    restoring_ = step;
    Require(admin.Restore(NameOf(step)));
    steps_ = {step};
    restoring_.reset();
    ++tally_["restores"];
  }

  void CheckPatch(const Operator& admin) {
    const ArchetypeSpec found = admin.Latest("trader")->spec();
    if (std::exchange(patching_, false) && found == Parse(Trader(edition_ + 1))->spec()) ++edition_;
    EXPECT_TRUE(found == Parse(Trader(edition_))->spec()) << "edition " << edition_;
  }

  void CheckSnapshots(const Operator& admin) {
    std::set<int> found;
    const v1::ListSnapshotsResponse all = admin.Snapshots();
    for (const v1::SnapshotInfo& info : all.snapshots()) {
      EXPECT_EQ(info.brain_count(), ids_.size()) << info.name();
      if (info.name().starts_with("at-")) found.insert(std::stoi(info.name().substr(3)));
    }
    if (unsure_snapshot_ && found.contains(*unsure_snapshot_)) snapshots_.insert(*unsure_snapshot_);
    unsure_snapshot_.reset();
    EXPECT_EQ(found, snapshots_);
  }

  const std::vector<std::string> ids_ = NumberedIds("trader", 12);
  std::mt19937_64 random_;
  int last_step_ = 0;
  std::set<int> steps_ = {0};  // That a stored trader may be at.
  std::set<int> snapshots_;    // By the step that they hold.
  int edition_ = 0;
  // Of a call that was not answered.
  std::optional<int> restoring_;
  std::optional<int> unsure_snapshot_;
  bool patching_ = false;
  std::atomic<uint64_t> calls_ = 0;
  Tally tally_;
};

// Runs the jobs, each on a thread, and kills the server under them once `wait` has returned.
// Returns when it did.
Clock::time_point KillUnder(TestServer& server, const std::function<void()>& wait,
                            const std::vector<std::function<void()>>& jobs) {
  std::atomic<bool> killing = false;
  std::vector<std::jthread> threads;
  threads.reserve(jobs.size());
  for (const std::function<void()>& job : jobs) {
    threads.emplace_back([&job, &killing] {
      try {
        job();
      } catch (const std::runtime_error& error) {
        EXPECT_TRUE(killing) << error.what();
      }
    });
  }
  wait();
  killing = true;
  const Clock::time_point killed = Clock::now();
  server.Kill();
  return killed;
}

TEST(CrashTest, KillsUnderLoadLoseNothingAcknowledgedAndNothingOlderThanTheInterval) {
  const uint64_t wanted_kills = Setting("MHICS_KILLS", 30);
  std::mt19937_64 random(Setting("MHICS_TEST_SEED", 1));
  const auto up_to = [&random](Millis most) { return most * (random() % 1000) / 1000; };
  Village village({"--save-interval", absl::StrCat(kSaveInterval.count() / 1000)});
  TestServer& server = village.server();
  Zone asking("asking", 8, /*asks_to_save=*/true, random());
  Zone silent("silent", 32, /*asks_to_save=*/false, random());
  Office office(random());
  office.Prepare(server);

  Tally tally;
  Millis oldest_loss(0);
  // A slow machine may need more lives to have done everything once.
  for (uint64_t kills = 0; kills < wanted_kills || office.tally().size() < 3; ++kills) {
    SCOPED_TRACE(absl::StrCat("kill ", kills));
    const Clock::time_point started = Clock::now();
    // Counting calls keeps a busy machine from killing a server that has done nothing.
    const auto wait = [&, calls = office.calls() + random() % 4] {
      EXPECT_TRUE(Eventually([&] { return office.calls() >= calls; }));
      std::this_thread::sleep_for(up_to(2 * kSaveInterval));
    };
    const Clock::time_point killed = KillUnder(
        server, wait,
        {[&] { asking.Play(server); }, [&] { silent.Play(server); }, [&] { office.Work(server); }});
    ++tally["kills under load"];
    server.ForgetAddress();
    if (random() % 4 == 0) {
      const Process starting(MhicsCommand(server.Arguments()));
      std::this_thread::sleep_for(up_to(Millis(80)));
      ++tally["further kills around start-up"];
    }
    {
      const auto store = OpenRocksDbStoreToRead(server.data()).value();
      asking.Check(*store, killed);
      const Millis loss = silent.Check(*store, killed);
      // A save that is due is on disk before the third flush after it is answered, so the flushes
      // measure what a busy machine or a slow disk adds.
      const Millis delay = 3 * asking.TakeLongestWait(started, killed);
      EXPECT_LE(loss.count(), (kSaveInterval + delay).count());
      tally["kills that lost a frame older than the interval"] += loss > kSaveInterval ? 1 : 0;
      oldest_loss = std::max(oldest_loss, loss);
    }
    server.Start();
    office.Check(server);
    ASSERT_FALSE(HasFailure());
  }

  EXPECT_EQ(server.Stop().exit_code, 0);
  const Outcome verdict = RunMhics({"store", "verify", "--data", server.data()});
  EXPECT_EQ(verdict.exit_code, 0) << verdict.out << verdict.err;
  for (const Tally& part : {asking.tally(), silent.tally(), office.tally()}) {
    for (const auto& [what, count] : part) tally[what] += count;
  }
  EXPECT_GT(tally["flushes"], 0);
  EXPECT_GT(tally["detaches"], 0);
  for (const auto& [what, count] : tally) std::cout << what << ": " << count << '\n';
  std::cout << "oldest lost frame: " << oldest_loss.count() << " ms, with a save interval of "
            << kSaveInterval.count() << " ms\n";
}

}  // namespace
}  // namespace mhics::test
