#include "mhics/server/host/frames/load_watch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace mhics::test {
namespace {

class LoadWatchTest : public ::testing::Test {
 protected:
  // Each stream has ten frames a second, which take `busy_ms` and `speed` times as much game time.
  bool ShedsAfter(int seconds, int streams, int busy_ms, double speed = 1) {
    for (int frame = 0; frame < 10 * seconds; ++frame) {
      for (int stream = 0; stream < streams; ++stream) {
        watch_.Record(meters_[stream], game_time_, now_, now_ + std::chrono::milliseconds(busy_ms));
      }
      now_ += std::chrono::milliseconds(100);
      game_time_ += speed / 10;
    }
    return watch_.shedding();
  }

  std::vector<std::string> lines_;
  LoadWatch watch_{0.7, 2, [this](const std::string& line) { lines_.push_back(line); }};
  std::array<LoadWatch::Meter, 4> meters_;
  LoadWatch::Clock::time_point now_ = LoadWatch::Clock::now();
  double game_time_ = 0;
};

TEST_F(LoadWatchTest, ItShedsWhileAStreamIsStrainedAndSaysSo) {
  EXPECT_FALSE(ShedsAfter(10, 1, 60));
  EXPECT_TRUE(ShedsAfter(3, 1, 90));
  EXPECT_TRUE(ShedsAfter(20, 1, 60));
  EXPECT_TRUE(ShedsAfter(3, 1, 30));
  EXPECT_FALSE(ShedsAfter(5, 1, 30));
  EXPECT_THAT(lines_, ::testing::ElementsAre(::testing::StartsWith("overloaded: frames take "),
                                             ::testing::StartsWith("no longer overloaded")));
  EXPECT_GT(watch_.frames_shed(), 230);
}

TEST_F(LoadWatchTest, StreamsAddUpOverTheCores) {
  EXPECT_FALSE(ShedsAfter(10, 3, 40));
  EXPECT_TRUE(ShedsAfter(4, 4, 40));
  for (const LoadWatch::Meter& meter : meters_) watch_.Forget(meter);
  EXPECT_FALSE(watch_.shedding());
}

TEST_F(LoadWatchTest, ASimulationAtFullSpeedIsNoOverload) {
  EXPECT_FALSE(ShedsAfter(10, 1, 99, /*speed=*/20));
}

}  // namespace
}  // namespace mhics::test
