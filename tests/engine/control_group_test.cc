// The control group, and the counts by which it is compared with the rest.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/engine/explanation.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using ::testing::ElementsAre;

std::shared_ptr<const Archetype> Miner(const std::string& learning) {
  return Parse(absl::StrCat(R"(
name: miner
resources: [hands]
perceptions: {tired: bool}
actions: {dig: {uses: [hands]}, nap: {uses: [hands]}}
motivations:
  gold:
    signal: score
    rules:
      - {when: {tired: false}, do: dig}
      - {when: {tired: true}, do: nap}
learning: {)",
                            learning, "}"));
}

// Plays a game that pays for digging, tired or not, and returns every decision.
std::vector<Decision> Play(Brain& brain, Member* member = nullptr) {
  Workspace workspace;
  ObservationBuilder seen;
  std::vector<Decision> decisions(1000);
  double gold = 0;
  for (int frame = 0; frame < std::ssize(decisions); ++frame) {
    const int tired = frame / 7 % 2;
    seen.Begin(frame).Perceive(0, tired).Signal(0, SignalField::kOwn, gold);
    Decision& decision = decisions[frame];
    EXPECT_TRUE((member != nullptr ? member->Decide(brain, seen.View(), workspace, decision)
                                   : brain.Decide(seen.View(), workspace, decision))
                    .ok());
    for (const ChosenAction& chosen : decision.actions) gold += chosen.ref.action == 0 ? 1 : 0;
  }
  return decisions;
}

std::string Why(const Brain& brain, const Member* member = nullptr) {
  return ExplainByName(brain, member).value().DebugString();
}

// A brain that learned, and whose archetype then put everyone in the control group.
Brain DraftedVeteran() {
  Brain brain(Miner(""), 1, "veteran");
  Play(brain);
  return Migration(brain.archetype(), Miner("control_group: 1")).Apply(brain);
}

TEST(ControlGroup, IsAStableShareThatOnlyGrows) {
  const auto none = Miner("");
  const auto tenth = Miner("control_group: 0.1");
  const auto half = Miner("control_group: 0.5");
  const Migration raise(tenth, half);
  int in_tenth = 0;
  int in_half = 0;
  for (int npc = 0; npc < 4000; ++npc) {
    const std::string id = absl::StrCat("miner-", npc);
    const Brain brain(tenth, npc, id);
    const bool control = brain.in_control_group();
    const bool later = raise.Apply(brain).in_control_group();
    EXPECT_FALSE(Brain(none, npc, id).in_control_group());
    EXPECT_EQ(Member(tenth, 0, id).in_control_group(), control);
    EXPECT_EQ(DecodeBrain(EncodeBrain(brain), tenth)->in_control_group(), control);
    EXPECT_EQ(Brain(half, 0, id).in_control_group(), later);
    EXPECT_TRUE(later || !control);
    in_tenth += control ? 1 : 0;
    in_half += later ? 1 : 0;
  }
  EXPECT_NEAR(in_tenth, 400, 60);
  EXPECT_NEAR(in_half, 2000, 100);
}

TEST(ControlGroup, PlaysAsAFrozenNewBrainWhateverItInheritsOrShares) {
  Brain frozen(Miner("mode: frozen"), 5, "anna");
  const std::vector<Decision> expected = Play(frozen);
  Brain veteran = DraftedVeteran();
  const std::vector<LearnedRule> learned = veteran.Rules(0);
  ASSERT_NE(learned, frozen.Rules(0));

  Brain heir = StartingBrain(veteran).Spawn(5, "anna");
  SetMode(heir, Mode::kDiscover);
  EXPECT_EQ(Play(heir), expected);
  EXPECT_EQ(heir.Rules(0), learned);
  const std::string why =
      Why(frozen) +
      "notes: \"It is in the control group, and plays frozen by the archetype\\'s rules.\"\n";
  EXPECT_EQ(Why(heir), why);

  Member member(veteran.archetype(), 5, "anna");
  EXPECT_EQ(Play(veteran, &member), expected);
  Workspace workspace;
  ASSERT_TRUE(member.Settle(veteran, workspace).ok());
  EXPECT_EQ(veteran.Rules(0), learned);
  EXPECT_EQ(Why(veteran, &member), why);
}

TEST(ControlGroup, KeepsWhatABrainLearnedForWhenItLeaves) {
  Brain brain = DraftedVeteran();
  const std::vector<LearnedRule> learned = brain.Rules(0);
  Play(brain);
  brain = Migration(brain.archetype(), Miner("")).Apply(brain);
  EXPECT_EQ(brain.Rules(0), learned);
  Play(brain);
  EXPECT_NE(brain.Rules(0), learned);
}

TEST(ControlGroup, ASharedBrainLearnsWhateverItsOwnId) {
  const auto archetype = Miner("control_group: 0.5");
  const auto first_id = [&](bool control) {
    std::string id = "a";
    while (Brain(archetype, 1, id).in_control_group() != control) id += "a";
    return id;
  };
  Brain shared(archetype, 1, first_id(true));
  const std::vector<LearnedRule> initial = shared.Rules(0);
  Member member(archetype, 1, first_id(false));
  Play(shared, &member);
  EXPECT_NE(shared.Rules(0), initial);
}

TEST(Activity, CountsDisplacementsButNotEnds) {
  TestNpc npc(Brain(Miner("mode: frozen, exploration: 0"), 1, "anna"));
  const Activity& activity = npc.workspace().activity();
  EXPECT_EQ(npc.See("tired", 0).At(0), "+dig");
  EXPECT_EQ(npc.See("tired", 1).At(1), "+nap -dig");
  EXPECT_EQ(activity.displaced, 1);
  EXPECT_THAT(activity.ran, ElementsAre(0));
  EXPECT_EQ(npc.See("tired", 0).Finished("nap").At(2), "+dig");
  EXPECT_EQ(activity.displaced, 0);
  EXPECT_THAT(activity.ran, ElementsAre(1));
  EXPECT_EQ(npc.Unavailable("dig").At(3), "-dig");
  EXPECT_EQ(activity.displaced, 0);
}

TEST(Activity, SaysWhenNoiseChangedTheChoice) {
  TestNpc npc(Brain(Miner("exploration: 3, explore: anywhere"), 1, "anna"));
  int explored = 0;
  for (int frame = 0; frame < 200; ++frame) {
    npc.See("tired", frame % 2).At(frame * 2);
    const std::optional<Explanation> why = Explain(npc.brain());
    ASSERT_TRUE(why.has_value());
    const std::vector<Explanation::Option> options = why.value_or(Explanation()).options;
    const bool overtook = std::ranges::any_of(options, [&](const Explanation::Option& option) {
      return option.verdict == Explanation::Verdict::kOutbid &&
             option.executable_intensity < options.front().executable_intensity;
    });
    EXPECT_EQ(npc.workspace().activity().explored, overtook);
    explored += overtook ? 1 : 0;
  }
  EXPECT_GT(explored, 0);
  EXPECT_LT(explored, 200);
}

}  // namespace
}  // namespace mhics::engine_test
