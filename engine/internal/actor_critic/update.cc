#include "mhics/engine/internal/actor_critic/update.h"

#include <cmath>

#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/tally.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr float kLearningRate = 0.03F;
// Pulls the votes together, so that some exploration remains.
constexpr float kEntropyWeight = 0.02F;

}  // namespace

void Update(const Context& context, const Lesson& lesson, float advantage,
            MotivationKnowledge& known, MotivationActivity& activity) {
  Scratch& scratch = context.scratch;
  ClassifierSystem& rules = known.rules;
  const Eligibility& eligible = scratch.eligible;
  rules.Match(context.layout, lesson.situation, scratch.eligible);
  const int actions = context.layout.action_count;
  const size_t cells = static_cast<size_t>(eligible.slots()) * actions;
  scratch.cell_shares.assign(cells, 0);
  scratch.cell_rules.assign(cells, 0);
  for (const Share& share : lesson.shares) {
    scratch.cell_shares[share.slot * actions + share.action] = share.share;
  }

  float preference = 0;
  for (int slot = 0; slot < eligible.slots(); ++slot) {
    eligible.ForEachRule(slot, [&](int rule) {
      const int cell = slot * actions + rules.vote(rule).action;
      preference += scratch.cell_shares[cell] * rules.vote(rule).strength;
      scratch.cell_rules[cell] += 1;
    });
  }
  const float surprise = advantage - kEntropyWeight * preference;

  const bool discovering = context.mode == Mode::kDiscover;
  Specialization best;
  for (int slot = 0; slot < eligible.slots(); ++slot) {
    if (discovering) {
      ListColumns(context.layout.vocabulary, lesson.situation, slot, scratch.columns);
    }
    eligible.ForEachRule(slot, [&](int rule) {
      const int cell = slot * actions + rules.vote(rule).action;
      const float share = scratch.cell_shares[cell];
      if (share == 0) return;
      const float gradient = surprise * share;
      rules.strength(rule) += kLearningRate * gradient / std::sqrt(scratch.cell_rules[cell]);
      rules.record(rule).use += std::abs(share);
      rules.record(rule).evidence += share * share;
      const std::span<float> tally = rules.tally(rule);
      if (discovering && !tally.empty() && Record(tally, scratch.columns, share, gradient)) {
        FindSpecialization(context.layout, rules, rule, best);
      }
    });
  }
  if (discovering) Discover(context, best, known, activity);
}

}  // namespace mhics::internal::actor_critic
