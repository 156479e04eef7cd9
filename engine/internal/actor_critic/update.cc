#include "mhics/engine/internal/actor_critic/update.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/tally.h"
#include "mhics/engine/internal/random.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr uint32_t kMemory = 500;  // In choices, of the running means.
constexpr double kMostDeviations = 5;
constexpr double kMostSurprise = kMostGradient;

// A rule's step is kStep over the root of its experience, so a rule that seldom matches still
// learns in good time, and one that often does is not shaken by noise. The cap keeps it able to
// change.
constexpr float kStep = 0.7F;
constexpr float kInnateExperience = 50;
constexpr int kMostExperience = 2500;

constexpr double kLeastRestraint = 0.012;
constexpr double kEarlyRestraint = 0.32;
constexpr double kWideSpread = 0.35;
constexpr double kChoicesToCool = 5000;

// Matches the rules, and lists those of each share. Returns how much better the rules think the
// choice than its rivals.
float Expectation(const Context& context, const Lesson& lesson, const ClassifierSystem& rules) {
  Scratch& scratch = context.scratch;
  rules.Match(context.layout, lesson.situation, scratch.eligible);
  scratch.credited.clear();
  scratch.credited_ends.clear();
  float expectation = 0;
  for (const Share& share : lesson.shares) {
    rules.ForEachRuleOf(share.action(), scratch.eligible, share.slot(), [&](int rule) {
      expectation += share.value() * rules.vote(rule).strength;
      scratch.credited.push_back(rule);
    });
    scratch.credited_ends.push_back(static_cast<int>(scratch.credited.size()));
  }
  return expectation;
}

// How hard votes are pulled together. Votes that grow unchecked end exploration before the
// exceptions to a rule are found, so the pull rises with their spread. It then fades with the
// number of choices, so that small advantages decide too.
double Restraint(const Lesson& lesson, double expectation, ChannelCritic& critic) {
  double squares = 0;
  for (const Share& share : lesson.shares) squares += share.value() * share.value();
  critic.squared_expectation +=
      (expectation * expectation - critic.squared_expectation) * (1.0 / kMemory);
  critic.squared_shares += (squares - critic.squared_shares) * (1.0 / kMemory);
  const double spread = std::sqrt(critic.squared_expectation / (critic.squared_shares + 1e-9));
  const double age = critic.choices * (1 / kChoicesToCool);
  if (critic.choices < UINT32_MAX) ++critic.choices;
  return kLeastRestraint +
         kEarlyRestraint * std::min(1.0, spread * (1 / kWideSpread)) / (1 + age * age * age);
}

// Moves each eligible rule by `surprise` times its candidate's share.
void Reinforce(const Context& context, const Lesson& lesson, float surprise,
               ClassifierSystem& rules, Specialization& best) {
  Scratch& scratch = context.scratch;
  const bool discovering = context.mode == Mode::kDiscover;
  int first = 0;
  for (size_t i = 0; i < lesson.shares.size(); first = scratch.credited_ends[i++]) {
    const auto credited =
        std::span(scratch.credited).subspan(first, scratch.credited_ends[i] - first);
    if (credited.empty()) continue;
    const float share = lesson.shares[i].value();
    const float gradient = surprise * share;
    // Rules that vote together move together, so each takes a smaller step.
    const float step = kStep / std::cbrt(static_cast<float>(credited.size())) * gradient;
    const uint64_t luck = Mix((uint64_t{lesson.tick} << 32) + lesson.shares[i].units());
    const int use = RoundByLuck(std::abs(share) * kCountUnit, luck);
    const int evidence = RoundByLuck(share * share * kCountUnit, luck >> 16);
    const Column update = MakeColumn(RoundByLuck(share * share * kTallyUnit, luck >> 32),
                                     RoundByLuck(gradient * kTallyUnit, luck >> 48));
    if (discovering) {
      ListColumns(context.layout.vocabulary, lesson.situation, lesson.shares[i].slot(),
                  scratch.columns);
    }
    for (const int rule : credited) {
      rules.AddUse(rule, use);
      RuleRecord& record = rules.record(rule);
      AddUpTo(kMostCount, evidence, record.evidence);
      AddUpTo(kMostExperience * kCountUnit, evidence, record.experience);
      rules.strength(rule) +=
          step / std::sqrt(kInnateExperience + record.experience * (1.0F / kCountUnit));
      const Tally tally = rules.tally(rule);
      if (discovering && !tally.empty() && Record(tally, scratch.columns, update)) {
        FindSpecialization(context.layout, rules, rule, best);
      }
    }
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
  const double surprise = context.layout.pace.importances[motivation] * deviations -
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
