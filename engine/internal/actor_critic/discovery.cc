#include "mhics/engine/internal/actor_critic/discovery.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mhics/engine/internal/actor_critic/tally.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr int kMostConditions = 6;
constexpr float kLeastEvidence = 6;  // Of the evidence on either side of a split.
// In standard errors. It rises with the number of rules, each of which gives noise a chance to
// pass.
constexpr float kLeastSignificance = 2.2F;
constexpr float kSignificancePerRule = 0.003F;
constexpr float kChildStep = 0.09F;
constexpr float kMostChildStrength = 0.4F;
constexpr float kParentYield = 0.6F;

constexpr uint32_t kUpdatesBetweenReviews = 200;
constexpr uint8_t kReviewsOfGrace = 2;
constexpr float kMostWear = 0.045F;
constexpr float kWeakStrength = 0.25F;  // Here the wear is half the most.
constexpr float kSpentStrength = 0.06F;

constexpr int kTalliesInABrain = 64;
constexpr int kLeastTallies = 24;  // For one motivation.

int MostTallies(const Layout& layout) {
  return std::max(kLeastTallies, kTalliesInABrain / layout.motivation_count);
}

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

// A rule and its specialization for one value of a bool say all that one for the other could.
bool AlreadySplit(const Layout& layout, const ClassifierSystem& rules, int rule, int perception,
                  Sensed value) {
  return rules.FindSpecialization(layout, rule, perception, value) >= 0 ||
         (layout.vocabulary.values(perception) == 2 &&
          rules.FindSpecialization(layout, rule, perception, value == 1 ? 2 : 1) >= 0);
}

void Specialize(const Layout& layout, const Specialization& best, ClassifierSystem& rules) {
  const std::span<float> tally = rules.tally(best.parent);
  // The parent gives way, so that the two together vote on average much as it did alone.
  rules.strength(best.parent) -= kParentYield * best.strength * best.weight / tally[kWeight];
  // Its evidence on other perceptions still holds, and may soon give another rule.
  ForgetPerception(layout.vocabulary, best.perception, tally);
  const int child =
      rules.Specialize(layout, best.parent, best.perception, best.value, best.strength);
  rules.record(child).use = 2 * best.weight;
  if (rules.tally_count() < MostTallies(layout)) rules.OpenTally(child);
}

// Wears the weak discovered rules down, and deletes those of which nothing is left. A rule that
// matters is built up again by its credit, and one that repeats another hands its part over. The
// wear falls off with strength, so that it does not blunt the rules that matter most.
void Prune(ClassifierSystem& rules) {
  std::vector<int> kept;
  kept.reserve(rules.size());
  for (int rule = 0; rule < rules.size(); ++rule) {
    float& strength = rules.strength(rule);
    uint8_t& reviews = rules.record(rule).reviews;
    if (reviews < kReviewsOfGrace) {
      ++reviews;
    } else if (!rules.IsPermanent(rule)) {
      const float relative = strength / kWeakStrength;
      const float wear = kMostWear / (1 + relative * relative);
      strength -= std::clamp(strength, -wear, wear);
      if (std::abs(strength) < kSpentStrength) continue;
    }
    kept.push_back(rule);
  }
  if (std::ssize(kept) < rules.size()) rules.Keep(kept);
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
  if (rules.record(rule).conditions >= kMostConditions || weight < 2 * kLeastEvidence) return;
  const float variance = tally[kSquares] / weight + 1e-12F;
  const float least = kLeastSignificance + kSignificancePerRule * static_cast<float>(rules.size());
  const int perceptions = layout.actions[rules.vote(rule).action].takes_target
                              ? vocabulary.perceptions()
                              : vocabulary.own_perceptions();
  for (int perception = 0; perception < perceptions; ++perception) {
    for (int value = 1; value <= vocabulary.values(perception); ++value) {
      const Evidence with = EvidenceFor(vocabulary, tally, perception, value);
      const Evidence without = {weight - with.weight, tally[kGradient] - with.gradient};
      if (with.weight < kLeastEvidence || without.weight < kLeastEvidence) continue;
      const float difference = with.gradient / with.weight - without.gradient / without.weight;
      float significance =
          std::abs(difference) / std::sqrt(variance * (1 / with.weight + 1 / without.weight));
      // The two values of a bool tie; the rule that votes for its action reads better.
      if (difference < 0) significance *= 0.999F;
      const auto sensed = static_cast<Sensed>(value);
      if (significance <= std::max(least, best.significance) ||
          !rules.conditions().Accepts(rule, vocabulary.Literal(perception, value)) ||
          AlreadySplit(layout, rules, rule, perception, sensed)) {
        continue;
      }
      const float excess = with.gradient - tally[kGradient] * with.weight / weight;
      best = {rule,
              perception,
              sensed,
              significance,
              std::clamp(kChildStep * excess, -kMostChildStrength, kMostChildStrength),
              with.weight};
    }
  }
}

void Discover(const Context& context, const Specialization& best, MotivationKnowledge& known,
              MotivationActivity& activity) {
  ClassifierSystem& rules = known.rules;
  if (best.parent >= 0) {
    Specialize(context.layout, best, rules);
    ++activity.rules_made;
  }
  const int before = rules.size();
  const LearningSpec& learning = context.spec.learning;
  if (before >= learning.max_rules) {
    const int excess = before - RuleLimit(learning, rules);
    if (excess >= 0) Delete(rules, excess + learning.max_rules / 10);
  }
  if (known.critic.updates++ % kUpdatesBetweenReviews == 0) {
    Prune(rules);
    RankTallies(context.layout, rules);
  }
  activity.rules_deleted += before - rules.size();
}

}  // namespace mhics::internal::actor_critic
