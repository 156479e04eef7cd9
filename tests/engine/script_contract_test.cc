// What must hold for every learner on seeded archetypes that use all that a designer can write.

#include <gtest/gtest.h>

#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/explanation.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/random_script.h"

namespace mhics::engine_test {
namespace {

class ScriptContract : public ::testing::TestWithParam<Learner> {
 protected:
  void Play(RandomScript& game, Brain& brain, int frames) {
    for (int frame = 0; frame < frames && !HasFailure(); ++frame) {
      ASSERT_EQ(brain.Decide(game.Next(), workspace_, decision_), absl::OkStatus());
      game.Check(decision_);
    }
  }

  Workspace workspace_;
  Decision decision_;
};

INSTANTIATE_TEST_SUITE_P(Learners, ScriptContract, ::testing::ValuesIn(AllLearners()),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(ScriptContract, HostileRewardsCrossNoTierReorderNoSequenceAndLeaveNoRule) {
  RandomScript::Checks all;
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    RandomScript game(seed, GetParam());
    SCOPED_TRACE(ArchetypeToYaml(game.archetype()->spec()));
    Brain brain(game.archetype(), seed, "npc");
    Play(game, brain, 3000);
    all.tiers += game.checks().tiers;
    all.steps += game.checks().steps;
    all.starts += game.checks().starts;
    all.timeouts += game.checks().timeouts;
  }
  EXPECT_GT(all.tiers, 100'000);
  EXPECT_GT(all.steps, 20'000);
  EXPECT_GT(all.starts, 50'000);
  EXPECT_GT(all.timeouts, 1000);
}

TEST_P(ScriptContract, ABrainThatIsStoredAndPatchedInAnyFrameGoesOnAsTheOriginal) {
  for (uint64_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
    RandomScript game(seed, GetParam());
    const auto from_yaml = Parse(ArchetypeToYaml(game.archetype()->spec()));
    ASSERT_EQ(from_yaml->spec(), game.archetype()->spec());
    ASSERT_EQ(ArchetypeFromProto(ArchetypeToProto(*from_yaml)).value()->spec(), from_yaml->spec());
    const Migration patch(game.archetype(), from_yaml);
    Brain brain(game.archetype(), seed, "npc");
    Brain twin = brain;
    Decision decision;
    for (int frame = 0; frame < 600; ++frame) {
      twin = DecodeBrain(EncodeBrain(patch.Apply(twin)), game.archetype()).value();
      const Observation seen = game.Next();
      ASSERT_TRUE(brain.Decide(seen, workspace_, decision_).ok());
      ASSERT_TRUE(twin.Decide(seen, workspace_, decision).ok());
      ASSERT_EQ(decision, decision_) << "seed " << seed << ", frame " << frame;
      game.Check(decision_);
    }
  }
}

TEST_P(ScriptContract, AnExplanationShowsWhatRuns) {
  for (uint64_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
    RandomScript game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    for (int frame = 0; frame < 500; ++frame) {
      Play(game, brain, 1);
      std::vector<ActionRef> chosen;
      for (const Explanation::Option& option : Explain(brain).value_or(Explanation()).options) {
        if (option.verdict != Explanation::Verdict::kChosen || !option.action) continue;
        chosen.push_back(option.step.value_or(*option.action));
      }
      std::ranges::sort(chosen);
      ASSERT_EQ(chosen, brain.running()) << "seed " << seed << ", frame " << frame;
    }
  }
}

TEST_P(ScriptContract, ATrainedBrainsExportLoadsAndKeepsThePromises) {
  for (uint64_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
    RandomScript game(seed, GetParam());
    RandomScript again = game;
    Brain brain(game.archetype(), seed, "npc");
    Play(game, brain, 3000);
    Brain heir(Parse(ArchetypeToYaml(ExportArchetype(brain))), seed, "heir");
    Play(again, heir, 500);
  }
}

TEST_P(ScriptContract, DamagedBytesAndUnrelatedPatchesGiveNoBrainThatCannotRun) {
  int opened = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    RandomScript game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    SetMode(brain, Mode::kFrozen);
    Play(game, brain, 50);
    // It has the same names, for other things.
    const RandomScript other(seed + 100, GetParam());
    Brain patched = Migration(game.archetype(), other.archetype()).Apply(brain);
    for (int frame = 0; frame < 3; ++frame) {
      ASSERT_TRUE(DecodeBrain(EncodeBrain(patched), other.archetype()).ok()) << seed;
      ASSERT_TRUE(patched.Decide({.time = 60.0 + frame}, workspace_, decision_).ok());
    }
    const std::string bytes = EncodeBrain(brain);
    std::mt19937 random(seed);
    for (int trial = 0; trial < 300; ++trial) {
      std::string damaged = bytes;
      damaged[random() % damaged.size()] = static_cast<char>(random() % 8);
      absl::StatusOr<Brain> read = DecodeBrain(damaged, game.archetype());
      if (!read.ok()) continue;
      ++opened;
      RandomScript copy = game;
      for (int frame = 0; frame < 5; ++frame) {
        ASSERT_TRUE(read->Decide(copy.Next(), workspace_, decision_).ok());
      }
    }
  }
  EXPECT_GT(opened, 1000);
}

}  // namespace
}  // namespace mhics::engine_test
