#include "mhics/engine/internal/actor_critic/discovery.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/actor_critic/tally.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr int kMaxConditions = 6;
constexpr int kMinEvidence = 6 * kTallyUnit;  // The weight on either side of a split.
// In standard errors. It rises with the number of rules, each of which gives noise a chance to
// pass.
constexpr float kMinSignificance = 2.2F;
constexpr float kSignificancePerRule = 0.003F;
constexpr float kChildStep = 0.09F;
constexpr float kMaxChildStrength = 0.4F;
constexpr float kParentYield = 0.6F;

constexpr uint32_t kUpdatesBetweenReviews = 200;
constexpr uint8_t kReviewsOfGrace = 2;
constexpr float kMaxDecay = 0.045F;
constexpr float kWeakStrength = 0.25F;  // Here the decay is half the most.
constexpr float kPruneBelow = 0.06F;

constexpr int kTalliesInABrain = 64;
constexpr int kMinTallies = 24;  // For one motivation.

int MostTallies(const Layout& layout) {
  return std::max(kMinTallies, kTalliesInABrain / layout.motivation_count);
}

void Fade(Count& count) { count = static_cast<Count>(count * 4 / 5); }

// The first `count` rules by descending merit, in ascending order. Ties go to the oldest.
template <typename Merit>
std::vector<int> Best(const ClassifierSystem& rules, int count, Merit merit) {
  std::vector<std::pair<float, int>> ranked(rules.size());
  for (int rule = 0; rule < rules.size(); ++rule)
    ranked[rule] = {-static_cast<float>(merit(rule)), rule};
  std::vector<int> order(std::min(count, rules.size()));
  std::nth_element(ranked.begin(), ranked.begin() + std::ssize(order), ranked.end());
  for (size_t i = 0; i < order.size(); ++i) order[i] = ranked[i].second;
  std::sort(order.begin(), order.end());
  return order;
}

void RankTallies(const Layout& layout, ClassifierSystem& rules) {
  const std::vector<int> busiest = Best(rules, MostTallies(layout), [&](int rule) {
    return rules.record(rule).evidence * (rules.tally(rule).empty() ? 2 : 3);
  });
  for (int rule = 0; rule < rules.size(); ++rule) {
    if (!rules.tally(rule).empty() && !std::binary_search(busiest.begin(), busiest.end(), rule)) {
      rules.CloseTally(rule);
    }
    Fade(rules.record(rule).evidence);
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
  const Tally tally = rules.tally(best.parent);
  // The parent gives way, so that the two together vote on average much as it did alone.
  const float part =
      static_cast<float>(best.weight) / std::max(best.weight, WeightOf(tally[kTotal]));
  rules.strength(best.parent) -= kParentYield * best.strength * part;
  // Its evidence on other perceptions still holds, and may soon give another rule.
  ForgetPerception(layout.vocabulary, best.perception, tally);
  const int child =
      rules.Specialize(layout, best.parent, best.perception, best.value, best.strength);
  rules.AddUse(child, 2 * best.weight * kCountUnit / kTallyUnit);
  if (rules.tally_count() < MostTallies(layout)) rules.OpenTally(child);
}

// Decays the weak discovered rules, and deletes those that reach about zero. A rule that
// matters is built up again by its credit, and one that repeats another hands its part over. The
// decay falls off with strength, so that it does not blunt the rules that matter most.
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
      const float decay = kMaxDecay / (1 + relative * relative);
      strength -= std::clamp(strength, -decay, decay);
      if (std::abs(strength) < kPruneBelow) continue;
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
  for (int rule = 0; rule < rules.size(); ++rule) Fade(rules.record(rule).use);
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
  const TallyView tally = rules.tally(rule);
  const int weight = WeightOf(tally[kTotal]);
  if (rules.record(rule).conditions >= kMaxConditions || weight < 2 * kMinEvidence) return;
  const float mean = static_cast<float>(GradientOf(tally[kTotal])) / weight;
  const float variance = static_cast<float>(tally[kSquares]) / weight + 1e-6F;
  const float least = kMinSignificance + kSignificancePerRule * static_cast<float>(rules.size());
  const int perceptions = layout.actions[rules.vote(rule).action].takes_target
                              ? vocabulary.perceptions()
                              : vocabulary.own_perceptions();
  for (int perception = 0; perception < perceptions; ++perception) {
    if (!vocabulary.IsDiscoverable(perception)) continue;
    // The first value's figures are worked out here, where they cannot overflow.
    int rest = weight;
    float rest_excess = 0;
    for (int value = vocabulary.values(perception); value >= 1; --value) {
      const Column column = value > 1 ? tally[ColumnOf(vocabulary, perception, value)] : 0;
      const int with = value > 1 ? WeightOf(column) : rest;
      // How much more credit the value had than its part of the weight would give it.
      const float excess = value > 1 ? GradientOf(column) - mean * with : rest_excess;
      rest -= with;
      rest_excess -= excess;
      const int without = weight - with;
      // Worked out before any test, as the processor can guess only that most values will fail.
      const int evidence = std::min(with, without);
      const float spread = variance * with * without;
      float significance = evidence < kMinEvidence ? 0 : excess * excess * weight / spread;
      if (significance <= least * least) continue;
      // The two values of a bool tie; the rule that votes for its action reads better.
      if (excess < 0) significance *= 0.998F;
      const auto sensed = static_cast<Sensed>(value);
      if (significance <= std::max(least * least, best.significance) ||
          !rules.conditions().Accepts(rule, vocabulary.Literal(perception, value)) ||
          AlreadySplit(layout, rules, rule, perception, sensed)) {
        continue;
      }
      const float strength =
          std::clamp(kChildStep / kTallyUnit * excess, -kMaxChildStrength, kMaxChildStrength);
      best = {rule, perception, sensed, significance, strength, with};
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
