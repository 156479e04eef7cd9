// Leaving out the frames that a brain does not need changes neither what it does nor what it
// learns.

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "mhics/codec/brain_codec.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/step.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/random_game.h"
#include "mhics/tests/engine/random_script.h"

namespace mhics::engine_test {
namespace {

// Two equal NPCs. One gets every frame, and the other only those that it needs.
class QuietTwins {
 public:
  QuietTwins(const std::shared_ptr<const Archetype>& archetype, uint64_t seed)
      : random_(seed), told_(archetype, seed, "npc"), spared_(told_) {
    if (seed % 3 == 0) {
      told_member_ = std::make_unique<Member>(archetype, seed, "member");
      spared_member_ = std::make_unique<Member>(*told_member_);
    }
    if (seed % 5 == 0) {
      for (Brain* brain : {&told_, &spared_}) SetMode(*brain, Mode::kFrozen);
    }
  }

  // Plays the frame, and then for a while nothing happens.
  void Play(Observation seen) {
    seen.time += paused_;
    ASSERT_NO_FATAL_FAILURE(Send(seen, /*repeats=*/false));
    const bool had_events = !seen.finished.empty() || !seen.refused.empty() || seen.reset;
    seen.finished = seen.refused = {};
    seen.reset = false;
    const int frames = random_() % 4 == 0 ? static_cast<int>(random_() % 150) : 0;
    for (int frame = 0; frame < frames; ++frame) {
      seen.time += 0.125;
      paused_ += 0.125;
      ASSERT_NO_FATAL_FAILURE(Send(seen, /*repeats=*/frame > 0 || !had_events));
    }
  }

  void ExpectTheSameBrains() {
    if (left_out_until_) KeepStill(spared_, spared_member_.get(), *left_out_until_);
    left_out_until_.reset();
    EXPECT_TRUE(EncodeBrain(told_) == EncodeBrain(spared_));
  }

  const Decision& decision() const { return decision_; }
  int left_out() const { return left_out_; }

 private:
  void Send(Observation seen, bool repeats) {
    ASSERT_EQ(Step(told_, told_member_.get(), seen, false, workspace_, decision_),
              absl::OkStatus());
    if (repeats && seen.time < quiet_until_) {
      left_out_until_ = seen.time;
      ++left_out_;
      spared_decision_.stopped.clear();
      for (ChosenAction& chosen : spared_decision_.actions) chosen.started = false;
    } else {
      seen.still_until = std::exchange(left_out_until_, std::nullopt);
      ASSERT_EQ(Step(spared_, spared_member_.get(), seen, false, workspace_, spared_decision_),
                absl::OkStatus());
      quiet_until_ = seen.time + QuietMilliseconds(spared_, spared_member_.get()) / 1000.0;
    }
    ASSERT_EQ(spared_decision_, decision_) << "at " << seen.time;
  }

  std::mt19937_64 random_;
  Brain told_;
  Brain spared_;
  std::unique_ptr<Member> told_member_;
  std::unique_ptr<Member> spared_member_;
  Workspace workspace_;
  Decision decision_;
  Decision spared_decision_;
  double paused_ = 0;
  double quiet_until_ = 0;
  std::optional<double> left_out_until_;
  int left_out_ = 0;
};

class StillnessTest : public ::testing::TestWithParam<Learner> {};

INSTANTIATE_TEST_SUITE_P(Learners, StillnessTest, ::testing::ValuesIn(AllLearners()),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(StillnessTest, ALearningNpcMissesNothing) {
  int left_out = 0;
  for (uint64_t seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomGame game(seed, GetParam());
    QuietTwins twins(game.archetype(), seed);
    for (int frame = 1; frame <= 600 && !HasFailure(); ++frame) {
      twins.Play(game.Next(twins.decision()));
      if (frame % 50 == 0) twins.ExpectTheSameBrains();
    }
    left_out += twins.left_out();
  }
  EXPECT_GT(left_out, 50'000);
}

TEST_P(StillnessTest, TimersTimeoutsAndCooldownsWakeAnNpcInTime) {
  int left_out = 0;
  for (uint64_t seed = 0; seed < 90 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomScript game(seed, GetParam());
    QuietTwins twins(game.archetype(), seed);
    for (int frame = 1; frame <= 200 && !HasFailure(); ++frame) {
      Observation seen = game.Next();
      const std::vector<ChosenAction> running = twins.decision().actions;
      if (frame % 3 == 0 && !running.empty()) seen.finished = {&running.front().ref, 1};
      twins.Play(seen);
    }
    twins.ExpectTheSameBrains();
    left_out += twins.left_out();
  }
  EXPECT_GT(left_out, 50'000);
}

TEST_P(StillnessTest, AFrameAtRestChangesNoRuleAndNoAction) {
  int rested = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    RandomGame game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    Workspace workspace;
    Decision decision;
    Observation seen;
    for (int frame = 0; frame < 1000; ++frame) {
      ASSERT_EQ(brain.Decide(seen = game.Next(decision), workspace, decision), absl::OkStatus());
    }
    seen.finished = seen.refused = {};
    seen.reset = false;
    if (seed % 2 == 0) SetMode(brain, Mode::kFrozen);
    for (int frame = 0; frame < 3000; ++frame) {
      const Brain before = brain;
      ++seen.time;
      seen.resume = frame % 500 == 499 && frame > 600;
      ASSERT_EQ(brain.Decide(seen, workspace, decision), absl::OkStatus());
      if (!workspace.activity().at_rest) continue;
      ++rested;
      ASSERT_EQ(brain.running(), before.running());
      ASSERT_TRUE(brain.state().knowledge() == before.state().knowledge()) << seed << " " << frame;
    }
  }
  EXPECT_GT(rested, GetParam() == LearningSpec().learner ? 18'000 : 10'000);
}

TEST(Shedding, RefitsArePutOffAndThenCatchUp) {
  RandomGame game(1, LearningSpec().learner);
  Brain brain(game.archetype(), 1, "npc");
  Workspace workspace;
  Decision decision;
  const auto learned_in = [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      EXPECT_EQ(brain.Decide(game.Next(decision), workspace, decision), absl::OkStatus());
    }
    return std::ranges::any_of(brain.Rules(0),
                               [](const LearnedRule& rule) { return rule.evidence != 0; });
  };
  workspace.set_shedding(true);
  EXPECT_FALSE(learned_in(3000));
  workspace.set_shedding(false);
  EXPECT_TRUE(learned_in(30));
}

}  // namespace
}  // namespace mhics::engine_test
