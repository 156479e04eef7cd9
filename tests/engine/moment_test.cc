// A logged moment explains its decision exactly, whatever becomes of the brain.

#include "mhics/engine/history/moment.h"

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/step.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/random_game.h"
#include "mhics/tests/engine/random_script.h"

namespace mhics::engine_test {
namespace {

// Keeps rules by their fingerprints, as the log does.
class MomentChecker {
 public:
  void Play(Brain& brain, Member* member, const Observation& observation, Decision& decision) {
    ASSERT_TRUE(Step(brain, member, observation, /*died=*/false, workspace_, decision).ok());
    if (!workspace_.activity().decided) return;
    const std::string_view moment = WriteMoment(brain, member, decision, buffer_);
    std::string& rules = rules_[RulesFingerprint(brain, member)];
    if (rules.empty()) rules = WriteRules(brain, member);
    const auto text = [&](const Explanation& why) {
      return ExplanationToProto(why, *brain.archetype(), {}).SerializeAsString();
    };
    const auto made = member != nullptr ? Explain(brain, *member) : Explain(brain);
    ASSERT_TRUE(text(ExplainMoment(brain.archetype(), moment, rules)) ==
                text(made.value_or(Explanation())))
        << "at " << observation.time;
    Outcome outcome;
    ReadOutcome(moment, outcome);
    ASSERT_EQ(outcome.decision, decision);
    ++checked_;
  }

  size_t checked() const { return checked_; }
  size_t rule_images() const { return rules_.size(); }

 private:
  Workspace workspace_;
  std::vector<char> buffer_;
  std::map<uint64_t, std::string> rules_;
  size_t checked_ = 0;
};

class MomentTest : public ::testing::TestWithParam<Learner> {};
INSTANTIATE_TEST_SUITE_P(Learners, MomentTest, ::testing::ValuesIn(AllLearners()));

TEST_P(MomentTest, ExplainsOwnBrainsAndMembersOfRandomGamesAsTheyDecided) {
  size_t images = 0;
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    MomentChecker checker;
    RandomGame game(seed, GetParam());
    Brain brain(game.archetype(), seed, "npc");
    Member member(game.archetype(), seed, "member");
    Decision decision;
    for (int frame = 0; frame < 300 && !HasFailure(); ++frame) {
      Observation seen = game.Next(decision);
      if (frame == 200) seen.skill = 0.3;
      checker.Play(brain, seed % 2 == 0 ? &member : nullptr, seen, decision);
    }
    EXPECT_GT(checker.checked(), 50) << "seed " << seed;
    images += checker.rule_images();
  }
  EXPECT_GT(images, 40);
}

TEST_P(MomentTest, ExplainsPrioritiesSequencesMemoryAndTimers) {
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    MomentChecker checker;
    RandomScript script(seed, GetParam());
    Brain brain(script.archetype(), seed, "npc");
    Decision decision;
    for (int frame = 0; frame < 300 && !HasFailure(); ++frame) {
      checker.Play(brain, nullptr, script.Next(), decision);
      script.Check(decision);
    }
    EXPECT_GT(checker.checked(), 50) << "seed " << seed;
  }
}

TEST(MomentOfAMemberTest, HasTheVotesOfItsTrials) {
  TestNpc npc(
      "{name: a, resources: [legs], actions: {hunt: {uses: [legs]}, wait: {uses: [legs]}},"
      " motivations: {food: {signal: score, rules: [{do: hunt, strength: 9}, {do: wait}]}}}");
  Brain brain = npc.brain();
  MomentChecker checker;
  for (const bool adopted : {false, true}) {
    if (adopted) {
      brain.state().MutableKnowledge().trials.all.push_back(
          {.variation = {.subject = 1, .raises = true}, .stage = internal::Trial::Stage::kAdopted});
    }
    Member member(brain.archetype(), 1, absl::StrCat("wolf-", adopted));
    Decision decision;
    checker.Play(brain, &member, {.time = 1}, decision);
    EXPECT_EQ(Text(*brain.archetype(), decision), adopted ? "+wait" : "+hunt");
  }
}

}  // namespace
}  // namespace mhics::engine_test
