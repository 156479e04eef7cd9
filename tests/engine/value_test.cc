// What the critic can learn of a situation's value, and what becomes of that in a patch.

#include "mhics/engine/internal/actor_critic/value.h"

#include <gtest/gtest.h>

#include <random>

#include "mhics/engine/internal/actor_critic/critic.h"
#include "mhics/engine/internal/migration/migrate.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

std::shared_ptr<const Archetype> Courier(const std::string& perceptions) {
  return Parse("name: courier\nactions: {walk: {}}\nperceptions: {" + perceptions +
               "}\nmotivations: {pay: {signal: score, rules: [{do: walk}]}}");
}

// A courier is better off far from home when empty-handed, and near home with a parcel.
class CourierValueTest : public ::testing::Test {
 protected:
  static constexpr internal::Sensed kEmpty = 1, kLaden = 2, kHome = 1, kDepot = 3;

  static double Worth(int parcel, int place) { return parcel == kLaden ? 9 - place : place; }

  CourierValueTest() {
    const internal::Vocabulary& vocabulary = archetype_->layout().vocabulary;
    internal::Critic& critic = knowledge_.motivations[0].critic;
    critic.values.resize(vocabulary.literals());
    std::mt19937 random(1);
    for (int tick = 1; tick <= 20'000; ++tick) {
      const std::vector seen = {static_cast<internal::Sensed>(1 + random() % 3),
                                random() % 4 == 0 ? kLaden : kEmpty};
      std::vector<float> trace(vocabulary.own_literals());
      for (int i = 0; i < 2; ++i) trace[vocabulary.Literal(i, seen[i])] = 1;
      const double error = Worth(seen[1], seen[0]) - Value(*archetype_, knowledge_, seen);
      internal::actor_critic::LearnValue(vocabulary, seen, trace, error, critic);
      if (tick % 300 == 0) internal::actor_critic::ReviewPivot(vocabulary, critic);
    }
  }

  static double Value(const Archetype& archetype, const internal::Knowledge& knowledge,
                      const std::vector<internal::Sensed>& seen) {
    return internal::actor_critic::ValueOf(archetype.layout().vocabulary,
                                           knowledge.motivations[0].critic, seen, /*targets=*/{});
  }

  internal::Knowledge Patched(const std::shared_ptr<const Archetype>& to) const {
    MigrationCounts counts;
    return internal::MigrateKnowledge(Migration(archetype_, to), knowledge_, counts);
  }

  std::shared_ptr<const Archetype> archetype_ = Courier("place: [home, road, depot], parcel: bool");
  internal::Knowledge knowledge_ =
      internal::InitialKnowledge(archetype_->spec(), archetype_->layout());
};

TEST_F(CourierValueTest, APlacesWorthDependsOnThePivot) {
  EXPECT_EQ(knowledge_.motivations[0].critic.pivot, (internal::Pivot{1, kLaden}));
  for (const internal::Sensed parcel : {kEmpty, kLaden}) {
    for (internal::Sensed place = kHome; place <= kDepot; ++place) {
      EXPECT_NEAR(Value(*archetype_, knowledge_, {place, parcel}), Worth(parcel, place), 0.05);
    }
  }
}

TEST_F(CourierValueTest, ThePivotFollowsItsName) {
  const auto renamed = Courier("load: {type: bool, was: parcel}, place: [depot, road, home]");
  EXPECT_EQ(Value(*renamed, Patched(renamed), {kLaden, 3}),
            Value(*archetype_, knowledge_, {kHome, kLaden}));
}

TEST_F(CourierValueTest, WithoutItsPerceptionThePivotsPartsAreForgotten) {
  const internal::Critic critic =
      Patched(Courier("place: [home, road, depot], rain: bool")).motivations[0].critic;
  EXPECT_EQ(critic.pivot, internal::Pivot());
  for (const internal::LiteralValue& parts : critic.values) EXPECT_EQ(parts.with_pivot, 0);
}

}  // namespace
}  // namespace mhics::engine_test
