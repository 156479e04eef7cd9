// Small games that mislead a learner.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "mhics/tests/engine/small_games.h"

namespace mhics::engine_test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Gt;
using ::testing::Le;
using Figures = std::vector<double>;
using Pull = Bandit::Pull;

TEST(HardCases, AMageWhoseRulesAreTheBestKeepsItsDamage) {
  constexpr size_t kQuarter = 1500;
  const auto trial = [](uint64_t seed) {
    const Figures frozen = PlayMage(Mode::kFrozen, seed, 4 * kQuarter);
    const Figures learning = PlayMage(Mode::kDiscover, seed, 4 * kQuarter);
    Figures shares;
    for (size_t first = 0; first < frozen.size(); first += kQuarter) {
      const auto sum = [&](std::span<const double> all) {
        const std::span quarter = all.subspan(first, kQuarter);
        return std::accumulate(quarter.begin(), quarter.end(), 0.0);
      };
      shares.push_back(sum(learning) / sum(frozen));
    }
    return shares;
  };
  EXPECT_THAT(MediansOf(3, trial), Each(Ge(0.99)));
}

TEST(HardCases, AFewMembersUnlearnWhatACrowdTaught) {
  const auto right = [](const Pull& pull) {
    return pull.arm == (pull.cue + (pull.time < 150 ? 0 : 1)) % 3;
  };
  for (const int crowd : {500, 2000}) {
    const auto trial = [&](uint64_t seed) -> Figures {
      Bandit bandit({.arms = 3, .members = crowd, .pay = right}, seed);
      bandit.Play(120, right);
      const double before = bandit.Play(30, right);
      bandit.KeepMembers(20);
      bandit.Play(1500, right);
      return {before, bandit.Play(300, right)};
    };
    EXPECT_THAT(MediansOf(3, trial), ElementsAre(Gt(0.75), Gt(0.9))) << crowd;
  }
}

TEST(HardCases, AnActionThatStopsPayingIsGivenUp) {
  const auto right = [](const Pull& pull) { return pull.arm == (pull.time < 3600 ? 0 : 1); };
  const auto trial = [&](uint64_t seed) -> Figures {
    Bandit bandit({.pay = right}, seed);
    bandit.Play(3600 + 1500, right);
    return {bandit.Play(300, right)};
  };
  EXPECT_THAT(MediansOf(5, trial), ElementsAre(Gt(0.6)));
}

TEST(HardCases, ARareJackpotBeatsASureButSmallerMean) {
  const auto gambles = [](const Pull& pull) { return pull.arm == 1; };
  const auto pay = [](const Pull& pull) { return pull.arm == 0 ? 1 : pull.luck < 0.02 ? 250 : 0; };
  for (const int members : {0, 20}) {
    const auto trial = [&](uint64_t seed) -> Figures {
      Bandit bandit({.members = members, .pay = pay}, seed);
      bandit.Play(5400, gambles);
      return {bandit.Play(1800, gambles)};
    };
    EXPECT_THAT(MediansOf(members == 0 ? 45 : 5, trial), ElementsAre(Gt(0.6))) << members;
  }
}

TEST(HardCases, ARewardThatComesAtTheTimeOfItsMoveAndOfDeathTeaches) {
  const auto trial = [](uint64_t seed) -> Figures {
    return {PlayOneMoveGames(0, seed, 1000), PlayOneMoveGames(0.1, seed, 1000)};
  };
  EXPECT_THAT(MediansOf(3, trial), Each(Gt(0.9)));
}

TEST(HardCases, ADayOfPureNoiseMakesNoRules) {
  const auto trial = [](uint64_t seed) -> Figures {
    Bandit bandit({.arms = 3, .pay = [](const Pull& pull) { return pull.luck; }}, seed);
    bandit.Play(86'400, [](const Pull&) { return true; });
    return {bandit.brain().rule_count(0) - 3.0};
  };
  EXPECT_THAT(MediansOf(5, trial), ElementsAre(Le(1)));
}

TEST(HardCases, ASharedBrainIsAsGoodWithOneMemberAsWithThousands) {
  const auto right = [](const Pull& pull) { return pull.arm == pull.cue; };
  const auto pay = [&](const Pull& pull) { return pull.luck < (right(pull) ? 0.8 : 0.2); };
  for (const int members : {1, 20, 20'000}) {
    const auto trial = [&](uint64_t seed) -> Figures {
      Bandit bandit({.arms = 3, .members = members, .pay = pay}, seed);
      const int seconds = std::max(450, 28'800 / members);
      bandit.Play(seconds, right);
      return {bandit.Play(seconds / 3, right)};
    };
    EXPECT_THAT(MediansOf(members > 20 ? 1 : 3, trial), ElementsAre(Gt(0.95))) << members;
  }
}

}  // namespace
}  // namespace mhics::engine_test
