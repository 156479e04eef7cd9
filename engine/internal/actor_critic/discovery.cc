#include "mhics/engine/internal/actor_critic/discovery.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mhics/engine/internal/actor_critic/tally.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr int kMostConditions = 6;
constexpr float kLeastWeight = 5;
constexpr float kLeastSignificance = 2.5F;
constexpr uint32_t kUpdatesBetweenRankings = 200;

int MostTallies(const Layout& layout) { return std::max(32, 64 / layout.motivation_count); }

// The first `count` rules by descending merit, in ascending order.
template <typename Merit>
std::vector<int> Best(const ClassifierSystem& rules, int count, Merit merit) {
  std::vector<int> order(rules.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return merit(a) > merit(b); });
  order.resize(std::min(count, rules.size()));
  std::sort(order.begin(), order.end());
  return order;
}

void RankTallies(const Layout& layout, ClassifierSystem& rules) {
  const std::vector<int> busiest = Best(rules, MostTallies(layout), [&](int rule) {
    return rules.record(rule).evidence * (rules.tally(rule).empty() ? 1.0F : 1.5F);
  });
  for (int rule = 0; rule < rules.size(); ++rule) {
    if (!std::binary_search(busiest.begin(), busiest.end(), rule)) rules.CloseTally(rule);
    rules.record(rule).evidence *= 0.8F;
  }
  for (const int rule : busiest) {
    if (rules.tally(rule).empty()) rules.OpenTally(rule);
  }
}

void Delete(ClassifierSystem& rules, int count) {
  rules.Keep(Best(rules, rules.size() - count, [&](int rule) {
    if (rules.IsPermanent(rule)) return INFINITY;
    return rules.record(rule).use * std::abs(rules.vote(rule).strength);
  }));
  for (int rule = 0; rule < rules.size(); ++rule) rules.record(rule).use *= 0.8F;
}

}  // namespace

void Cover(const Context& context, Knowledge& knowledge) {
  if (knowledge.covered) return;
  knowledge.covered = true;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    ClassifierSystem& rules = knowledge.motivations[motivation].rules;
    std::vector<bool> covered(context.layout.action_count);
    for (int rule = 0; rule < rules.size(); ++rule) {
      if (rules.record(rule).conditions == 0) covered[rules.vote(rule).action] = true;
    }
    for (int action = 0; action < context.layout.action_count; ++action) {
      if (covered[action]) continue;
      rules.Add(context.layout,
                {.action = action, .origin = Origin::kDiscovered, .fallback = true});
      ++context.scratch.activity.motivations[motivation].rules_made;
    }
  }
}

void FindSpecialization(const Layout& layout, const ClassifierSystem& rules, int rule,
                        Specialization& best) {
  const Vocabulary& vocabulary = layout.vocabulary;
  const std::span<const float> tally = rules.tally(rule);
  const float weight = tally[kWeight];
  if (rules.record(rule).conditions >= kMostConditions || weight < 2 * kLeastWeight) return;
  const float variance = tally[kSquares] / weight + 1e-12F;
  const int perceptions = layout.actions[rules.vote(rule).action].takes_target
                              ? vocabulary.perceptions()
                              : vocabulary.own_perceptions();
  for (int perception = 0; perception < perceptions; ++perception) {
    for (int value = 1; value <= vocabulary.values(perception); ++value) {
      const Evidence with = EvidenceFor(vocabulary, tally, perception, value);
      const Evidence without = {weight - with.weight, tally[kGradient] - with.gradient};
      if (with.weight < kLeastWeight || without.weight < kLeastWeight) continue;
      const float difference = with.gradient / with.weight - without.gradient / without.weight;
      float significance =
          std::abs(difference) / std::sqrt(variance * (1 / with.weight + 1 / without.weight));
      // The two values of a bool tie; the rule that votes for its action reads better.
      if (difference < 0) significance *= 0.999F;
      const auto sensed = static_cast<Sensed>(value);
      if (significance <= std::max(kLeastSignificance, best.significance) ||
          !rules.conditions().Accepts(rule, vocabulary.Literal(perception, value)) ||
          rules.FindSpecialization(layout, rule, perception, sensed) >= 0) {
        continue;
      }
      const float excess = with.gradient - tally[kGradient] * with.weight / weight;
      best = {rule,       perception, sensed, significance, std::clamp(0.03F * excess, -1.0F, 1.0F),
              with.weight};
    }
  }
}

void Discover(const Context& context, const Specialization& best, MotivationKnowledge& known,
              MotivationActivity& activity) {
  ClassifierSystem& rules = known.rules;
  if (best.parent >= 0) {
    const std::span<float> tally = rules.tally(best.parent);
    std::fill(tally.begin(), tally.end(), 0.0F);
    const int child =
        rules.Specialize(context.layout, best.parent, best.perception, best.value, best.strength);
    rules.record(child).use = 2 * best.weight;
    if (rules.tally_count() < MostTallies(context.layout)) rules.OpenTally(child);
    ++activity.rules_made;
    if (rules.size() >= RuleLimit(context.spec.learning, rules)) {
      const int count = context.spec.learning.max_rules / 10;
      Delete(rules, count);
      activity.rules_deleted += count;
    }
  }
  if (known.critic.updates++ % kUpdatesBetweenRankings == 0) RankTallies(context.layout, rules);
}

}  // namespace mhics::internal::actor_critic
