// A brain that is put together from its deltas has the bytes of one that is encoded whole.

#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "mhics/codec/brain_codec.h"
#include "mhics/codec/brain_delta.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/random_game.h"
#include "mhics/tests/engine/random_script.h"

namespace mhics::engine_test {
namespace {

class DeltaTest : public ::testing::TestWithParam<Learner> {
 protected:
  // Returns the size of the delta.
  size_t SaveAndCompare(const Brain& brain, uint64_t version = 1) {
    EncodeDelta(brain, version, index_, deltas_.emplace_back());
    EXPECT_EQ(pieces_.Apply(deltas_.back()), absl::OkStatus());
    EXPECT_TRUE(pieces_.Assemble().value() == EncodeBrain(brain));
    return deltas_.back().ByteSizeLong();
  }

  void Play(RandomGame& game, Brain& brain, int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      ASSERT_EQ(brain.Decide(game.Next(decision_), workspace_, decision_), absl::OkStatus());
    }
  }

  PieceIndex index_;
  std::deque<v1::BrainDelta> deltas_;
  BrainPieces pieces_;
  Workspace workspace_;
  Decision decision_;
};

INSTANTIATE_TEST_SUITE_P(Learners, DeltaTest, ::testing::ValuesIn(AllLearners()),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(DeltaTest, OneChainFollowsBrainsThroughLearningSteeringReloadsAndPatches) {
  std::mt19937 random(1);
  for (uint64_t seed = 1; seed <= 10 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomGame game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    decision_ = {};
    for (int save = 0; save < 120 && !HasFailure(); ++save) {
      SaveAndCompare(brain, seed);
      if (random() % 10 == 0) {
        brain = DecodeBrain(pieces_.Assemble().value(), game.archetype()).value();
        index_ = pieces_.Index();
      }
      if (random() % 40 == 0) Reheat(brain);
      if (random() % 20 == 0) SetMode(brain, random() % 3 == 0 ? Mode::kFrozen : Mode::kDiscover);
      if (random() % 90 == 0) {
        ASSERT_TRUE(StartingBrain(game.archetype()).Overwrite(brain).ok());
      }
      Play(game, brain, static_cast<int>(random() % 100));
    }
    const RandomGame other(seed + 100, GetParam());
    SaveAndCompare(Migration(game.archetype(), other.archetype()).Apply(brain), seed + 100);
  }
}

TEST_P(DeltaTest, SequencesMemoryAndTimersComeBack) {
  for (uint64_t seed = 1; seed <= 20 && !HasFailure(); ++seed) {
    RandomScript game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    for (int frame = 0; frame < 600; ++frame) {
      ASSERT_EQ(brain.Decide(game.Next(), workspace_, decision_), absl::OkStatus());
      game.Check(decision_);
      if (frame % 13 == 0) SaveAndCompare(brain, seed);
    }
  }
}

TEST_P(DeltaTest, AnUnchangedBrainHasNoNewPiece) {
  RandomGame game(1, GetParam());
  Brain brain(game.archetype(), 1, "npc");
  Play(game, brain, 2000);
  v1::BrainDelta delta;
  EXPECT_TRUE(EncodeDelta(brain, 1, index_, delta));
  EXPECT_FALSE(EncodeDelta(Brain(brain), 1, index_, delta));
  EXPECT_EQ(delta.pieces(), "");
}

TEST_P(DeltaTest, ADamagedDeltaIsRefusedOrGivesBytesThatAreChecked) {
  RandomGame game(3, GetParam());
  Brain brain(game.archetype(), 3, "npc");
  for (const int frames : {600, 30}) {
    Play(game, brain, frames);
    SaveAndCompare(brain);
  }
  std::mt19937 random(11);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::deque<v1::BrainDelta> damaged = deltas_;
    v1::BrainDelta& delta = damaged[random() % 2];
    auto& numbers = random() % 2 == 0 ? *delta.mutable_runs() : *delta.mutable_sizes();
    std::string& bytes = *delta.mutable_pieces();
    if (trial % 4 == 0)
      numbers[static_cast<int>(random() % numbers.size())] = random() >> trial % 32;
    if (trial % 4 > 0) bytes[random() % bytes.size()] = static_cast<char>(random());
    BrainPieces pieces;
    absl::Status status = pieces.Apply(damaged[0]);
    if (status.ok()) status = pieces.Apply(damaged[1]);
    const absl::StatusOr<std::string> whole = status.ok() ? pieces.Assemble() : status;
    status = whole.ok() ? DecodeBrain(*whole, game.archetype()).status() : whole.status();
    ASSERT_TRUE(status.ok() || absl::IsDataLoss(status)) << status;
    refused += status.ok() ? 0 : 1;
  }
  EXPECT_GT(refused, 600);
}

TEST_F(DeltaTest, AFewFramesOfAGrownBrainTakeAFractionOfItsBytes) {
  size_t deltas = 0;
  size_t wholes = 0;
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    RandomGame game(seed, LearningSpec().learner);
    Brain brain(game.archetype(), seed, "npc");
    decision_ = {};
    Play(game, brain, 5000);
    SaveAndCompare(brain, seed);
    for (int save = 0; save < 50; ++save) {
      Play(game, brain, 10);
      deltas += SaveAndCompare(brain, seed);
      wholes += EncodeBrain(brain).size();
    }
  }
  EXPECT_LT(deltas, wholes / 5);
}

}  // namespace
}  // namespace mhics::engine_test
