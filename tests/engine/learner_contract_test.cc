// What must hold for every learner in engine/learners.cc, on seeded random archetypes and frames.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "mhics/codec/brain_codec.h"
#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/migration.h"
#include "mhics/engine/steering.h"
#include "mhics/tests/engine/harness.h"
#include "mhics/tests/engine/random_game.h"

namespace mhics::engine_test {
namespace {

bool Names(std::span<const ActionRef> entries, const ActionRef& ref) {
  return std::any_of(entries.begin(), entries.end(), [&](const ActionRef& entry) {
    return entry == ref || entry == ActionRef{ref.action};
  });
}

// Follows a game from outside, as its programmer would, and checks each reply against the contract.
class ContractChecker {
 public:
  explicit ContractChecker(const RandomGame& game) : game_(game), spec_(game.archetype()->spec()) {}

  void Check(const Observation& frame, const Decision& decision) {
    std::erase_if(started_at_, [&](const auto& entry) {
      const bool refused = Names(frame.refused, entry.first);
      if (!refused && Names(frame.finished, entry.first))
        ended_at_[entry.first.action] = frame.time;
      return refused || Names(frame.finished, entry.first);
    });
    for (const ActionRef& ref : decision.stopped) {
      ASSERT_TRUE(started_at_.contains(ref)) << "stopped what was not running";
      if (!frame.reset && Allowed(frame, ref)) {
        EXPECT_GE(frame.time, started_at_[ref] + spec_.actions[ref.action].commit);
      }
      started_at_.erase(ref);
      ended_at_[ref.action] = frame.time;
    }
    if (frame.reset) ended_at_.clear();

    std::set<int> held;
    for (const auto& [ref, started] : decision.actions) {
      const ActionSpec& action = spec_.actions[ref.action];
      EXPECT_EQ(ref.target.has_value(), action.takes_target);
      EXPECT_TRUE(Allowed(frame, ref));
      for (const int resource : action.uses) EXPECT_TRUE(held.insert(resource).second);
      EXPECT_EQ(started_at_.emplace(ref, frame.time).second, started);
      if (started && ended_at_.contains(ref.action)) {
        EXPECT_GE(frame.time, ended_at_[ref.action] + action.cooldown);
      }
      starts_ += started ? 1 : 0;
    }
    EXPECT_EQ(started_at_.size(), decision.actions.size()) << "an action vanished untold";
  }

  int starts() const { return starts_; }

 private:
  bool Allowed(const Observation& frame, const ActionRef& ref) const {
    const auto target = std::find_if(game_.targets().begin(), game_.targets().end(),
                                     [&](const auto& one) { return one.id == ref.target; });
    if (ref.target && target == game_.targets().end()) return false;
    const std::vector<Conditions>& never = spec_.actions[ref.action].never;
    return !Names(frame.unavailable, ref) &&
           std::none_of(never.begin(), never.end(), [&](const Conditions& clause) {
             return Holds(clause, game_.own(), ref.target ? target->values : Values(), true);
           });
  }

  const RandomGame& game_;
  const ArchetypeSpec& spec_;
  std::map<ActionRef, double> started_at_;
  std::map<int, double> ended_at_;
  int starts_ = 0;
};

// A brain in a random game.
struct Player {
  Player(uint64_t seed, Learner learner, Sizes sizes = {})
      : game(seed, learner, sizes), brain(game.archetype(), seed, "npc") {}

  Observation Step() {
    const Observation frame = game.Next(decision);
    EXPECT_TRUE(brain.Decide(frame, workspace, decision).ok());
    return frame;
  }

  void Run(int frames) {
    for (int frame = 0; frame < frames; ++frame) Step();
  }

  RandomGame game;
  Brain brain;
  Workspace workspace;
  Decision decision;
};

class LearnerContract : public ::testing::TestWithParam<Learner> {};

INSTANTIATE_TEST_SUITE_P(Learners, LearnerContract, ::testing::ValuesIn(AllLearners()),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(LearnerContract, RepliesKeepTheContractAndStrengthsStayFinite) {
  uint64_t made = 0;
  for (uint64_t seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Player player(seed, GetParam());
    ContractChecker checker(player.game);
    for (int frame = 0; frame < 3000 && !HasFailure(); ++frame) {
      const Observation observation = player.Step();
      checker.Check(observation, player.decision);
      made += player.workspace.activity().motivations[0].rules_made;
    }
    EXPECT_GT(checker.starts(), 100);
    for (int motivation = 0; motivation < 3; ++motivation) {
      EXPECT_LE(player.brain.rule_count(motivation), 40);
      for (const LearnedRule& learned : player.brain.Rules(motivation)) {
        EXPECT_TRUE(std::isfinite(learned.rule.strength.value_or(NAN)));
      }
    }
  }
  EXPECT_GT(made, 100);
}

TEST_P(LearnerContract, ALargeArchetypeKeepsTheContractAndSurvivesEncoding) {
  Player player(7, GetParam(),
                {.resources = 32,
                 .perceptions = 256,
                 .target_perceptions = 32,
                 .actions = 256,
                 .motivations = 16,
                 .rules = 100,
                 .targets = 64});
  ContractChecker checker(player.game);
  size_t most_targets = 0;
  for (int frame = 0; frame < 70; ++frame) {
    const Observation observation = player.Step();
    checker.Check(observation, player.decision);
    most_targets = std::max(most_targets, observation.targets.size());
  }
  EXPECT_EQ(most_targets, 64);
  const std::string bytes = EncodeBrain(player.brain);
  EXPECT_EQ(EncodeBrain(DecodeBrain(bytes, player.game.archetype()).value()), bytes);
}

TEST_P(LearnerContract, TheFastMatcherAgreesWithAPlainOne) {
  size_t matched = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    // From well within one word of bits to several.
    Player player(seed, GetParam(), {.motivations = 1, .rules = static_cast<int>(4 + 15 * seed)});
    const ArchetypeSpec& spec = player.game.archetype()->spec();
    const std::vector<LearnedRule> initial = player.brain.Rules(0);
    for (size_t i = 0; i < initial.size(); ++i)
      ASSERT_EQ(initial[i].rule, spec.motivations[0].rules[i]);

    for (int frame = 0; frame < 1500; ++frame) {
      player.Step();
      if (frame % 10 != 0) continue;
      const internal::BrainState& state = player.brain.state();
      internal::Eligibility eligible;
      state.knowledge().motivations[0].rules.Match(state.archetype->layout(), state.npc.situation(),
                                                   eligible);
      const std::vector<LearnedRule> rules = player.brain.Rules(0);
      const auto check = [&](int slot, const Values* target) {
        std::vector<int> fast;
        eligible.ForEachRule(slot, [&](int rule) { fast.push_back(rule); });
        ASSERT_EQ(fast, PlainlyEligible(spec, rules, player.game.own(), target)) << seed;
        matched += fast.size();
      };
      check(0, nullptr);
      for (const RandomGame::Target& target : player.game.targets()) {
        check(state.npc.SlotOf({0, target.id}), &target.values);
      }
    }
  }
  EXPECT_GT(matched, 10'000);
}

TEST_P(LearnerContract, CopiesAndDecodedBrainsBehaveAsTheOriginal) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Player player(seed, GetParam());
    Brain twin = player.brain;
    Decision decision;
    for (int frame = 0; frame < 3000; ++frame) {
      if (frame % 97 == 0) twin = DecodeBrain(EncodeBrain(twin), twin.archetype()).value();
      if (frame % 101 == 0) twin = Brain(twin);
      twin.whereabouts().Prefetch();
      twin.Prefetch();
      // One workspace serves both, so it must carry nothing over.
      ASSERT_TRUE(twin.Decide(player.Step(), player.workspace, decision).ok());
      ASSERT_EQ(decision, player.decision) << "seed " << seed << ", frame " << frame;
    }
    EXPECT_EQ(EncodeBrain(twin), EncodeBrain(player.brain));
  }
}

TEST_P(LearnerContract, DamagedBytesAreRefusedOrGiveABrainThatStillRuns) {
  Player player(3, GetParam());
  player.Run(600);
  const std::string bytes = EncodeBrain(player.brain);
  std::mt19937 random(11);
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    if (trial % 10 == 0) damaged.resize(random() % damaged.size());
    absl::StatusOr<Brain> brain = DecodeBrain(damaged, player.game.archetype());
    if (!brain.ok()) {
      EXPECT_EQ(brain.status().code(), absl::StatusCode::kDataLoss);
      ++refused;
      continue;
    }
    RandomGame game = player.game;
    Decision decision;
    for (int frame = 0; frame < 10; ++frame) {
      ASSERT_TRUE(brain->Decide(game.Next(decision), player.workspace, decision).ok());
    }
  }
  EXPECT_GT(refused, 200);
}

TEST_P(LearnerContract, TuneMakesNoRulesAndFrozenChangesNothing) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Player player(seed, GetParam());
    const std::vector<LearnedRule> initial = player.brain.Rules(0);
    SetMode(player.brain, Mode::kTune);
    player.Run(500);
    const std::vector<LearnedRule> tuned = player.brain.Rules(0);
    EXPECT_EQ(tuned.size(), initial.size());
    EXPECT_NE(tuned, initial);
    SetMode(player.brain, Mode::kFrozen);
    player.Run(500);
    EXPECT_EQ(player.brain.Rules(0), tuned);
  }
}

TEST_P(LearnerContract, MigratingToAnEqualArchetypeKeepsEveryByte) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Player player(seed, GetParam());
    player.Run(1000);
    const auto equal = Archetype::Create(player.brain.archetype()->spec()).value();
    const Brain migrated = Migration(player.brain.archetype(), equal).Apply(player.brain);
    EXPECT_EQ(EncodeBrain(migrated), EncodeBrain(player.brain)) << "seed " << seed;
  }
}

TEST_P(LearnerContract, ReheatingWeakensWhatWasLearnedAndDeletesNoRule) {
  Player player(1, GetParam());
  player.Run(1000);
  const std::vector<LearnedRule> before = player.brain.Rules(0);
  Reheat(player.brain);
  const std::vector<LearnedRule> after = player.brain.Rules(0);
  ASSERT_EQ(after.size(), before.size());
  for (size_t i = 0; i < after.size(); ++i) {
    // The paper has no authored part.
    const double kept = GetParam() == Learner::kPaper ? 0 : before[i].authored;
    EXPECT_LE(std::abs(after[i].rule.strength.value_or(NAN) - kept),
              std::abs(before[i].rule.strength.value_or(NAN) - kept) / 2);
  }
}

TEST(Learners, OneThatIsNotInTheTableIsRefused) {
  ArchetypeSpec spec = RandomGame(1, Learner()).archetype()->spec();
  spec.learning.learner = static_cast<Learner>(AllLearners().size());
  EXPECT_EQ(Archetype::Create(spec).status().message(),
            "learning: refers to a learner that does not exist");
}

TEST(Memory, AFrozenBrainSharesItsArchetypesRules) {
  RandomGame game(1, Learner::kActorCritic, {.rules = 200});
  ArchetypeSpec spec = game.archetype()->spec();
  spec.learning.mode = Mode::kFrozen;
  const auto archetype = Archetype::Create(spec).value();
  Brain brain(archetype, 1, "npc");
  Workspace workspace;
  Decision decision;
  for (int frame = 0; frame < 200; ++frame) {
    ASSERT_TRUE(brain.Decide(game.Next(decision), workspace, decision).ok());
  }
  const Brain reloaded = DecodeBrain(EncodeBrain(brain), archetype).value();
  EXPECT_EQ(&brain.state().knowledge(), &reloaded.state().knowledge());
}

}  // namespace
}  // namespace mhics::engine_test
