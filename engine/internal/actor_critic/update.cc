#include "mhics/engine/internal/actor_critic/update.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/tally.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr uint32_t kMemory = 500;  // In choices, of the running means.
constexpr double kMostDeviations = 5;
constexpr double kMostSurprise = 10;
constexpr double kLeastImportance = 0.1;

// A rule's step is kStep over the root of its experience, so a rule that seldom matches still
// learns in good time, and one that often does is not shaken by noise. The cap keeps it able to
// change.
constexpr float kStep = 0.7F;
constexpr float kInnateExperience = 50;
constexpr float kMostExperience = 2500;

constexpr double kLeastRestraint = 0.012;
constexpr double kEarlyRestraint = 0.32;
constexpr double kWideSpread = 0.35;
constexpr double kChoicesToCool = 5000;

// Matches the rules and spreads the lesson's shares over the cells. Returns how much better the
// rules think the choice than its rivals.
float Expectation(const Context& context, const Lesson& lesson, const ClassifierSystem& rules) {
  Scratch& scratch = context.scratch;
  rules.Match(context.layout, lesson.situation, scratch.eligible);
  const int actions = context.layout.action_count;
  const size_t cells = static_cast<size_t>(scratch.eligible.slots()) * actions;
  scratch.cell_shares.assign(cells, 0);
  scratch.cell_rules.assign(cells, 0);
  for (const Share& share : lesson.shares) {
    scratch.cell_shares[share.slot * actions + share.action] = share.share;
  }
  float expectation = 0;
  for (int slot = 0; slot < scratch.eligible.slots(); ++slot) {
    scratch.eligible.ForEachRule(slot, [&](int rule) {
      const int cell = slot * actions + rules.vote(rule).action;
      expectation += scratch.cell_shares[cell] * rules.vote(rule).strength;
      scratch.cell_rules[cell] += 1;
    });
  }
  return expectation;
}

// A minor motivation with a clear signal would otherwise outgrow, and so outvote, the major ones.
double Importance(const ArchetypeSpec& spec, int motivation) {
  double greatest = 0;
  for (const MotivationSpec& other : spec.motivations) {
    greatest = std::max(greatest, other.personality);
  }
  if (greatest == 0) return 1;
  const double relative = spec.motivations[motivation].personality / greatest;
  return std::max(kLeastImportance, relative * std::sqrt(relative));
}

// How hard votes are pulled together. Votes that grow unchecked end exploration before the
// exceptions to a rule are found, so the pull rises with their spread. It then fades with the
// number of choices, so that small advantages decide too.
double Restraint(const Lesson& lesson, double expectation, ChannelCritic& critic) {
  double squares = 0;
  for (const Share& share : lesson.shares) squares += share.share * share.share;
  critic.squared_expectation += (expectation * expectation - critic.squared_expectation) / kMemory;
  critic.squared_shares += (squares - critic.squared_shares) / kMemory;
  const double spread = std::sqrt(critic.squared_expectation / (critic.squared_shares + 1e-9));
  const double age = critic.choices / kChoicesToCool;
  if (critic.choices < UINT32_MAX) ++critic.choices;
  return kLeastRestraint +
         kEarlyRestraint * std::min(1.0, spread / kWideSpread) / (1 + age * age * age);
}

// Moves each eligible rule by `surprise` times its candidate's share.
void Reinforce(const Context& context, const Lesson& lesson, float surprise,
               ClassifierSystem& rules, Specialization& best) {
  Scratch& scratch = context.scratch;
  const int actions = context.layout.action_count;
  // Rules that vote together move together, so each takes a smaller step.
  std::vector<float>& steps = scratch.cell_rules;
  for (const Share& share : lesson.shares) {
    float& step = steps[share.slot * actions + share.action];
    if (step > 0) step = kStep / std::cbrt(step);
  }
  const bool discovering = context.mode == Mode::kDiscover;
  for (int slot = 0; slot < scratch.eligible.slots(); ++slot) {
    if (discovering) {
      ListColumns(context.layout.vocabulary, lesson.situation, slot, scratch.columns);
    }
    scratch.eligible.ForEachRule(slot, [&](int rule) {
      const int cell = slot * actions + rules.vote(rule).action;
      const float share = scratch.cell_shares[cell];
      if (share == 0) return;
      const float gradient = surprise * share;
      RuleRecord& record = rules.record(rule);
      record.use += std::abs(share);
      record.evidence += share * share;
      record.experience = std::min(kMostExperience, record.experience + share * share);
      rules.strength(rule) +=
          steps[cell] * gradient / std::sqrt(kInnateExperience + record.experience);
      const std::span<float> tally = rules.tally(rule);
      if (discovering && !tally.empty() && Record(tally, scratch.columns, share, gradient)) {
        FindSpecialization(context.layout, rules, rule, best);
      }
    });
  }
}

}  // namespace

void Update(const Context& context, const Lesson& lesson, int motivation, const Phases& phases,
            MotivationKnowledge& known) {
  ChannelCritic& critic = known.critic.channels[lesson.channel];
  const Phases weights = PhaseWeights(critic);
  const double advantage = std::inner_product(phases.begin(), phases.end(), weights.begin(), 0.0);
  if (advantage == 0 && critic.variance.samples == 0) return;
  critic.variance.Add(advantage * advantage, kMemory);
  if (critic.variance.mean == 0) return;
  // Measured in its own deviations, the advantage is free of the game's units.
  const double deviations =
      std::clamp(advantage / std::sqrt(critic.variance.mean), -kMostDeviations, kMostDeviations);

  const float expectation = Expectation(context, lesson, known.rules);
  LearnTiming(phases, expectation, critic);
  const double surprise = Importance(context.spec, motivation) * deviations -
                          Restraint(lesson, expectation, critic) * expectation;
  Specialization best;
  Reinforce(context, lesson,
            static_cast<float>(std::clamp(surprise, -kMostSurprise, kMostSurprise)), known.rules,
            best);
  if (context.mode == Mode::kDiscover) {
    Discover(context, best, known, context.scratch.activity.motivations[motivation]);
  }
}

}  // namespace mhics::internal::actor_critic
