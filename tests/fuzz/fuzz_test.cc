// A short, seeded pass over each fuzz target, which needs neither Clang nor libFuzzer.

#include <gtest/gtest.h>

#include <exception>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/tests/fuzz/game.h"
#include "mhics/tests/fuzz/target.h"
#include "mhics/v1/brain.pb.h"

namespace mhics::fuzz {
namespace {

void Fuzz(const Target& target, int rounds) {
  std::vector<std::string> corpus = target.seeds();
  for (const std::string& seed : corpus) ASSERT_TRUE(target.run(seed)) << absl::CEscape(seed);
  Mutator mutator(/*seed=*/1);
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string input = corpus[mutator.Below(corpus.size())];
    target.mutate(input, mutator);
    try {
      if (!target.run(input)) continue;
    } catch (const std::exception& finding) {
      FAIL() << finding.what() << "\nround " << round << ": " << absl::CEscape(input);
    }
    ++accepted;
    corpus.push_back(input);
  }
  EXPECT_GT(accepted, rounds / 10) << "the mutations hardly get past the first checks";
  EXPECT_LT(accepted, rounds * 9 / 10) << "the mutations hardly do damage";
}

TEST(FuzzTest, AForgedRunningActionIsStoppedEvenInAFrameWithoutNews) {
  const auto& villager = SampleArchetypes().at(0);
  Brain brain(villager, /*seed=*/1, "npc");
  ObservationBuilder seen;
  seen.Begin(0).Perceive(villager->FindPerception("place").value(), /*value=*/1);
  Workspace workspace;
  Decision decision;
  ASSERT_TRUE(brain.Decide(seen.View(), workspace, decision).ok());
  v1::BrainState forged;
  ASSERT_TRUE(forged.ParseFromString(EncodeBrain(brain)));
  const int eat = villager->FindAction("eat").value();  // Never in the field.
  forged.mutable_npc()->clear_running();
  forged.mutable_npc()->add_running()->mutable_ref()->set_action(eat);
  brain = DecodeBrain(forged.SerializeAsString(), villager).value();
  ASSERT_TRUE(brain.Decide(seen.View(), workspace, decision).ok());
  EXPECT_EQ(decision.stopped, std::vector{ActionRef{.action = eat}});

  forged.mutable_npc()->mutable_credit()->set_tick_began_at(1e18);
  EXPECT_TRUE(absl::IsDataLoss(DecodeBrain(forged.SerializeAsString(), villager).status()));
}

TEST(FuzzTest, Archetypes) { Fuzz(ArchetypeTarget(), 400); }
TEST(FuzzTest, PackedFrames) { Fuzz(FrameTarget(), 1000); }
TEST(FuzzTest, Brains) { Fuzz(BrainTarget(), 600); }
TEST(FuzzTest, Snapshots) { Fuzz(SnapshotTarget(), 150); }

}  // namespace
}  // namespace mhics::fuzz
