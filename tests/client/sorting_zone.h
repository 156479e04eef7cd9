#ifndef MHICS_TESTS_CLIENT_SORTING_ZONE_H_
#define MHICS_TESTS_CLIENT_SORTING_ZONE_H_

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "mhics/client/client.h"
#include "mhics/tests/client/replies.h"

namespace mhics::test {

inline constexpr const char* kSorterFile = "tests/client/sorter.yaml";

// Sorters and a guard, in a game that sends only what changes, does only what `started` and
// `stopped` say, and checks each reply against the action contract.
class SortingZone {
 public:
  static constexpr int kSorters = 6;

  struct Tally {
    double accuracy = 0;
    int local = 0;  // NPC frames.
  };

  // The odd sorters share a brain.
  explicit SortingZone(Client& client) : client_(client), sorters_(kSorters) {}

  void SwapBins() { red_goes_left_ = !red_goes_left_; }
  const Reply& reply() const { return reply_; }

  // A frame is a game second, and each sorter has a new thing to sort in every other one.
  Tally Play(int frames, bool lockstep = false) {
    Tally tally;
    int sorted = 0;
    for (int left = frames; left > 0 && !::testing::Test::HasFailure(); --left) {
      const bool judging = ++frames_ % 2 == 1;
      frame_.Begin(frames_);
      for (int npc = 0; npc < kSorters; ++npc) {
        frame_.AddNpc("sorter-" + std::to_string(npc), "sorter");
        if (frames_ == 1 && npc % 2 == 1) frame_.ShareBrain("guild");
        if (judging) tally.accuracy += Judge(sorters_[npc]);
        sorted += judging ? 1 : 0;
      }
      frame_.AddNpc("guard", "guard");
      if (frames_ == 1) frame_.Perceive("shift", "day");
      lockstep ? client_.Decide(frame_, reply_).IgnoreError()
               : SubmitAndPoll(client_, frame_, reply_);
      tally.local += Obey();
    }
    tally.accuracy /= sorted;
    return tally;
  }

 private:
  struct Sorter {
    bool red = false;
    double score = 0;
    std::map<std::string, int> running;  // With the frames that they started in.
    int sang_until = -100;
  };

  double Judge(Sorter& sorter) {
    const double pay = sorter.running.contains(sorter.red == red_goes_left_ ? "left" : "right");
    frame_.Score("pay", sorter.score += pay);
    for (const char* bin : {"left", "right"}) {
      if (sorter.running.erase(bin) > 0) frame_.Finished(bin);
    }
    const bool red = random_() % 2 == 0;
    if (std::exchange(sorter.red, red) != red || frames_ == 1) frame_.Perceive("red", red);
    return pay;
  }

  int Obey() {
    SCOPED_TRACE(absl::StrCat("frame ", frames_, ": ", absl::StrJoin(Summary(reply_), ", ")));
    EXPECT_EQ(reply_.time(), frames_);
    EXPECT_EQ(reply_.npcs().size(), kSorters + 1);
    if (reply_.npcs().size() != kSorters + 1) return 0;
    EXPECT_EQ(Summary(reply_).back(), frames_ == 1 ? "+patrol" : "patrol");
    for (int npc = 0; npc < kSorters; ++npc) Obey(reply_.npcs()[npc], sorters_[npc]);
    const auto local = std::ranges::count_if(reply_.npcs(), &Reply::Npc::local);
    EXPECT_EQ(reply_.local_cause().ok(), local == 0);
    return static_cast<int>(local);
  }

  void Obey(const Reply::Npc& npc, Sorter& sorter) const {
    EXPECT_TRUE(npc.status.ok() && !npc.loading) << npc.status;
    for (const Reply::Action& action : npc.stopped) {
      const auto stopped = sorter.running.extract(std::string(action.name));
      ASSERT_TRUE(stopped) << action.name << " was not running";
      const int commit = action.name == "hum" ? 3 : action.name == "sing" && !sorter.red ? 4 : 0;
      EXPECT_GE(frames_ - stopped.mapped(), commit) << action.name << " was committed";
      if (action.name == "sing") sorter.sang_until = frames_;
      for (const Reply::Action& next : npc.actions)
        EXPECT_NE(next.name, action.name) << "restarted";
    }
    for (const Reply::Action& action : npc.actions) {
      EXPECT_EQ(sorter.running.try_emplace(std::string(action.name), frames_).second,
                action.started);
      if (action.name != "sing") continue;
      EXPECT_FALSE(sorter.red) << "it must never sing at red";
      EXPECT_GE(frames_ - sorter.sang_until, 9) << "it sings within its cooldown";
    }
    EXPECT_EQ(sorter.running.size(), npc.actions.size()) << "a stop was lost";
  }

  Client& client_;
  std::vector<Sorter> sorters_;
  std::minstd_rand random_{7};
  bool red_goes_left_ = true;
  int frames_ = 0;
  Frame frame_;
  Reply reply_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_CLIENT_SORTING_ZONE_H_
