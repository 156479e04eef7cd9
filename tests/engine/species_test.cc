// What a shared brain does with many members: trials, lanes, and copies.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/population/crowd.h"
#include "mhics/engine/population/trials.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/step.h"
#include "mhics/tests/engine/first_seed.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;

enum Ground { kGrass, kSnow, kLava };
enum Gait { kRun, kCreep, kFly, kHop };

// With `lead` so great that exploration never tests it, only a trial can find a better gait.
std::string Herd(double lead, const std::string& learning = "{}") {
  return absl::StrCat(R"(
name: herd
resources: [legs]
perceptions:
  ground: [grass, snow, lava]
actions:
  run: {uses: [legs]}
  creep: {uses: [legs]}
  fly: {uses: [legs], never: [{ground: [grass, snow]}]}
  hop: {uses: [legs]}
motivations:
  food:
    signal: score
    rules:
      - {when: {ground: lava}, do: hop, priority: 1}
      - {do: creep, strength: 2}
      - {do: fly, strength: 2}
      - {do: run, strength: )",
                      2 + lead, "}\nlearning: ", learning, "\n");
}

// Members in cohorts of two, which meet the same ground. Flying would pay best everywhere.
class Grazing {
 public:
  Grazing(Brain herd, int members, uint64_t seed) : brain(std::move(herd)), random_(seed) {
    for (int i = 0; i < members; ++i) {
      animals_.push_back({Member(brain.archetype(), seed, absl::StrCat(seed, "-", i))});
    }
    order.resize(members);
    std::iota(order.begin(), order.end(), 0);
  }

  // Returns the share of the steps on snow that were made in the gait that pays there.
  double Play(double seconds) {
    double steps = 0;
    double right = 0;
    for (const double end = time_ + seconds; time_ < end; time_ += 5) {
      for (size_t i = 0; i < animals_.size(); ++i) {
        Animal& animal = animals_[i];
        animal.food += (animal.Pays(on_snow) ? 1 : 0) + static_cast<double>(random_() % 3);
        animal.ground = i % 2 == 0 ? static_cast<int>(random_() % 3) : animals_[i - 1].ground;
      }
      for (const int i : order) Decide(i);
      for (size_t i = 0; i < animals_.size(); ++i) {
        const Animal& animal = animals_[i];
        steps += animal.ground == kSnow ? 1 : 0;
        right += animal.ground == kSnow && animal.gait == on_snow ? 1 : 0;
        forbidden += animal.gait == kFly || (animal.ground == kLava && animal.gait != kHop) ? 1 : 0;
        split_cohorts += i % 2 == 1 && animal.gait != animals_[i - 1].gait ? 1 : 0;
      }
    }
    return right / steps;
  }

  // Every member dies in its next frame, or leaves before it.
  void End(bool die) {
    for (Animal& animal : animals_) {
      animal.food +=
          static_cast<double>(animal.Pays(on_snow) ? 1 : 0) + static_cast<double>(random_() % 3);
      seen_.Begin(time_).Signal(0, SignalField::kOwn, animal.food);
      ASSERT_TRUE(die ? Step(brain, &animal.member, seen_.View(), true, workspace_, decision_).ok()
                      : Leave(brain, animal.member, workspace_));
    }
  }

  Brain brain;
  std::vector<int> order;  // Of the members in a frame.
  Gait on_snow = kCreep;
  int forbidden = 0;
  int split_cohorts = 0;

 private:
  struct Animal {
    bool Pays(Gait in_snow) const {
      return gait == kFly || gait == (ground == kSnow ? in_snow : kRun);
    }

    Member member;
    int ground = kGrass;
    int gait = -1;
    double food = 0;
  };

  void Decide(int i) {
    Animal& animal = animals_[i];
    seen_.Begin(time_).Perceive(0, animal.ground).Signal(0, SignalField::kOwn, animal.food);
    if (time_ == 0) seen_.Cohort(absl::StrCat(i / 2));
    ASSERT_TRUE(animal.member.Decide(brain, seen_.View(), workspace_, decision_).ok());
    animal.gait = decision_.actions.empty() ? -1 : decision_.actions.front().ref.action;
  }

  std::mt19937_64 random_;
  std::vector<Animal> animals_;
  double time_ = 0;
  ObservationBuilder seen_;
  static inline Workspace workspace_;
  Decision decision_;
};

Grazing NewHerd(const std::string& yaml, int members, int seed = FirstSeed()) {
  return {Brain(Parse(yaml), seed, "herd"), members, static_cast<uint64_t>(seed)};
}

TEST(TrialsTest, AdoptWhatExplorationNeverTestsAndWithdrawItWhenItStopsPaying) {
  Grazing herd = NewHerd(Herd(20), 400);
  EXPECT_LT(herd.Play(3600), 0.1);
  herd.Play(4 * 3600);
  EXPECT_GT(herd.Play(1800), 0.95);
  // A third of 720 steps an hour are on snow.
  EXPECT_THAT(TakeTrialNews(herd.brain),
              Contains(::testing::ContainsRegex(
                  "^adopted if ground is snow then .*: food \\+[123][0-9]0 an hour, by")));
  const TrialStanding standing = TrialsOf(herd.brain);
  ASSERT_THAT(standing.adoptions, ::testing::Not(IsEmpty()));
  EXPECT_LE(standing.share, 0.03);

  const Brain loaded = DecodeBrain(EncodeBrain(herd.brain), herd.brain.archetype()).value();
  EXPECT_EQ(EncodeBrain(loaded), EncodeBrain(herd.brain));
  EXPECT_EQ(TrialsOf(loaded).adoptions.at(0).line, standing.adoptions.front().line);
  const Brain exported(Archetype::Create(ExportArchetype(loaded)).value(), 1, "");
  EXPECT_EQ(Grazing(exported, 2, 1).Play(600), 1);

  herd.on_snow = kRun;
  herd.Play(6 * 3600);
  EXPECT_GT(herd.Play(1800), 0.9);
  EXPECT_EQ(herd.forbidden, 0);
}

TEST(TrialsTest, CostLittleWhereTheRulesAreRightAndNothingWhenTheyAreOff) {
  Grazing herd = NewHerd(Herd(20), 200);
  herd.on_snow = kRun;
  EXPECT_GT(herd.Play(3 * 3600), 0.97);
  EXPECT_GT(TrialsOf(herd.brain).tried, 3);
  EXPECT_THAT(TrialsOf(herd.brain).adoptions, IsEmpty());

  Grazing without = NewHerd(Herd(20, "{trials: 0}"), 200);
  EXPECT_EQ(without.Play(3600), 0);
  EXPECT_EQ(TrialsOf(without.brain).tried, 0);
}

TEST(TrialsTest, ACohortHasOneVariant) {
  Grazing herd = NewHerd(Herd(20, "{trials: 1}"), 100);
  const double crept = herd.Play(2700) * 100 * 540 / 3;
  EXPECT_GT(crept, 300);
  // Only two votes that leave a tie between gaits can part them.
  EXPECT_LT(herd.split_cohorts, crept / 5);
}

TEST(TrialsTest, ACohortCostsAMemberNoDecisions) {
  Brain brain(Parse(Herd(0)), 1, "herd");
  Member member(brain.archetype(), 1, "calf");
  Workspace workspace;
  Decision decision;
  ASSERT_TRUE(member.Decide(brain, {.time = 0, .cohort = "north"}, workspace, decision).ok());
  ASSERT_TRUE(member.Decide(brain, {.time = 0.1}, workspace, decision).ok());
  EXPECT_FALSE(workspace.activity().decided);
}

TEST(CrowdTest, LearnsInLanesAndTheOrderAmongThemChangesNothing) {
  constexpr int kMembers = 600;
  std::array<Grazing, 2> herds = {NewHerd(Herd(0), kMembers), NewHerd(Herd(0), kMembers)};
  for (Grazing& herd : herds) herd.Play(20);
  ASSERT_TRUE(DecidesInLanes(herds[1].brain, 15));
  const auto lane = [&](int i) {
    return LaneOf(
        Member(herds[1].brain.archetype(), FirstSeed(), absl::StrCat(FirstSeed(), "-", i)));
  };
  std::ranges::stable_sort(herds[1].order.begin() + 1, herds[1].order.end(), {}, lane);
  for (Grazing& herd : herds) {
    herd.Play(600);
    EXPECT_GT(herd.Play(100), 0.85);
  }
  EXPECT_EQ(EncodeBrain(herds[0].brain), EncodeBrain(herds[1].brain));
}

TEST(CrowdTest, KeepsItsSkillWhenAllMembersLeaveOrDieAtOnce) {
  for (const int members : {40, 600}) {
    Grazing trained = NewHerd(Herd(0), members);
    trained.Play(1500);
    for (const double later : {0, 5, 10, 30, 60, 120}) {
      for (const bool die : {false, true}) {
        Grazing herd = trained;
        herd.Play(later);
        herd.End(die);
        Grazing next(herd.brain, 10, 1);
        next.Play(30);
        EXPECT_GT(Grazing(FrozenCopy(next.brain), 10, 1).Play(300), 0.95)
            << members << " " << later << " " << die;
      }
    }
  }
}

TEST(CrowdTest, ABrainWithoutMembersLearnsFromTheExperienceOfItsCopy) {
  Grazing away = NewHerd(Herd(0), 50);
  Brain original = away.brain;
  KeepExperience(away.brain, true);
  for (int exchange = 0; exchange < 200; ++exchange) {
    away.Play(10);
    ASSERT_TRUE(AbsorbExperience(TakeExperience(away.brain), original).ok());
    RenewCopy(original, away.brain);
  }
  EXPECT_GT(Grazing(FrozenCopy(original), 10, 1).Play(600), 0.95);

  away.Play(100);
  const std::string before = EncodeBrain(original);
  const std::string experience = TakeExperience(away.brain);
  EXPECT_EQ(AbsorbExperience(experience.substr(0, experience.size() / 2), original).code(),
            absl::StatusCode::kDataLoss);
  EXPECT_EQ(EncodeBrain(original), before);
}

}  // namespace
}  // namespace mhics::engine_test
