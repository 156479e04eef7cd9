// A brain measures its learned play against its baseline, and falls back when it is worse.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "mhics/engine/migration.h"
#include "mhics/engine/standing.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/first_seed.h"
#include "mhics/tests/engine/small_games.h"

namespace mhics::engine_test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Gt;
using ::testing::Lt;

constexpr int kHour = 3600;

bool FollowsCue(const Bandit::Pull& pull) { return pull.arm == pull.cue; }
bool IsFirstArm(const Bandit::Pull& pull) { return pull.arm == 0; }

// The second arm pays double at once, and costs far more a minute later, which is beyond the
// horizon. So every single choice argues against the rules, which are right.
Bandit Trap(int members, uint64_t seed) {
  const auto pay = [owed = std::vector<double>(static_cast<size_t>(30) * std::max(1, members)),
                    next = size_t{0}](const Bandit::Pull& pull) mutable {
    const double due = std::exchange(owed[next++ % owed.size()], pull.arm == 1 ? 3 : 0);
    return 1 + pull.arm - due;
  };
  return Bandit({.members = members,
                 .rules = "{do: arm0, strength: 2}, {do: arm1, strength: 0.5}",
                 .pay = pay},
                seed);
}

Bandit TrapUntilFallen() {
  Bandit bandit = Trap(0, FirstSeed());
  for (int i = 0; i < 1000 && !StandingOf(bandit.brain()).value().fallen; ++i) {
    bandit.Play(150, IsFirstArm);
  }
  return bandit;
}

TEST(FloorTest, ALeadIsMeasuredInTheGamesUnits) {
  for (const int members : {0, 20}) {
    const auto trial = [&](uint64_t seed) -> std::vector<double> {
      Bandit bandit({.arms = 3, .members = members, .pay = FollowsCue}, seed);
      EXPECT_FALSE(LeadOf(bandit.brain(), 0));
      bandit.Play(6 * kHour, FollowsCue);
      const Lead lead = LeadOf(bandit.brain(), 0).value();
      const Standing standing = StandingOf(bandit.brain()).value();
      return {lead.learned, lead.baseline, standing.confidence, standing.baseline_share,
              1.0 * bandit.fallbacks()};
    };
    EXPECT_THAT(MediansOf(3, trial),
                ElementsAre(DoubleNear(1800, 100), DoubleNear(600, 300), Gt(0.99), Lt(0.02), 0))
        << members;
  }
}

TEST(FloorTest, ABrainThatItsChoicesMisleadFallsBack) {
  for (const int members : {0, 20}) {
    const auto trial = [&](uint64_t seed) -> std::vector<double> {
      Bandit bandit = Trap(members, seed);
      bandit.Play(12 * kHour, IsFirstArm);
      const double obeyed = bandit.Play(12 * kHour, IsFirstArm);
      const Standing standing = StandingOf(bandit.brain()).value();
      EXPECT_EQ(standing.fallbacks, bandit.fallbacks());
      EXPECT_EQ(standing.fell_at.has_value(), standing.fallbacks > 0);
      return {obeyed, 1.0 * standing.fallbacks};
    };
    EXPECT_THAT(MediansOf(3, trial), ElementsAre(Gt(0.9), Ge(1))) << members;
  }
}

TEST(FloorTest, ABrainThatHasFallenBackIsFrozenAndExportedAsItsBaseline) {
  Bandit bandit = TrapUntilFallen();
  ASSERT_TRUE(StandingOf(bandit.brain()).value().fallen);
  EXPECT_EQ(ExportArchetype(bandit.brain()).motivations[0].rules[0].strength, 2);
  SetMode(bandit.brain(), Mode::kFrozen);
  bandit.Play(10, IsFirstArm);
  EXPECT_GT(bandit.Play(kHour, IsFirstArm), 0.95);
}

TEST(FloorTest, ABrainWithoutABaselineHasNoneToFallBackTo) {
  Bandit bandit = TrapUntilFallen();
  ASSERT_TRUE(StandingOf(bandit.brain()).value().fallen);
  ArchetypeSpec spec = bandit.brain().archetype()->spec();
  spec.motivations[0].rules.clear();
  bandit.brain() =
      Migration(bandit.brain().archetype(), Archetype::Create(spec).value()).Apply(bandit.brain());
  bandit.Play(kHour, IsFirstArm);
  EXPECT_FALSE(ExportArchetype(bandit.brain()).motivations[0].rules.empty());
}

TEST(FloorTest, ABrainThatIsReheatedWithAnOverfullLogLearnsOn) {
  Bandit bandit({.arms = 3, .members = 3000, .pay = FollowsCue}, FirstSeed());
  bandit.Play(20, FollowsCue);
  bandit.KeepMembers(20);  // Those who leave log their choices all at once.
  Reheat(bandit.brain());
  bandit.Play(kHour, FollowsCue);
  EXPECT_GT(bandit.Play(600, FollowsCue), 0.8);
}

TEST(FloorTest, AuthoredStrengthsStayAndAPatchMovesThemByWhatItSays) {
  Bandit bandit(
      {.arms = 3, .rules = "{do: arm0, strength: 1}, {do: arm1}, {do: arm2}", .pay = FollowsCue},
      FirstSeed());
  bandit.Play(6 * kHour, FollowsCue);
  const LearnedRule before = bandit.brain().Rules(0).front();
  EXPECT_EQ(before.authored, 1);

  ArchetypeSpec spec = bandit.brain().archetype()->spec();
  spec.motivations[0].rules[0].strength = 51;
  bandit.brain() =
      Migration(bandit.brain().archetype(), Archetype::Create(spec).value()).Apply(bandit.brain());
  EXPECT_NEAR(bandit.brain().Rules(0).front().rule.strength.value(),
              before.rule.strength.value() + 50, 1e-4);
  EXPECT_EQ(StandingOf(bandit.brain()).value().stints, 0);
  EXPECT_GT(bandit.Play(kHour, IsFirstArm), 0.99);
  EXPECT_EQ(bandit.brain().Rules(0).front().authored, 51);
}

}  // namespace
}  // namespace mhics::engine_test
