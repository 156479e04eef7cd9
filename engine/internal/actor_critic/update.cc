#include "mhics/engine/internal/actor_critic/update.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/tally.h"
#include "mhics/engine/internal/base/random.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr uint32_t kMemory = 500;  // In choices, of the running means.
constexpr double kMaxDeviations = 5;
constexpr double kMaxSignal = kMaxGradient;

// A rule's step is kStep over the root of its experience, so a rule that seldom matches still
// learns in good time, and one that often does is not shaken by noise. The cap keeps it able to
// change.
constexpr float kStep = 0.7F;
constexpr float kInitialExperience = 50;
constexpr int kMaxExperience = 2500;

constexpr double kMinRegularization = 0.012;
constexpr double kEarlyRegularization = 0.32;
constexpr double kWideSpread = 0.35;
constexpr double kAnnealingChoices = 5000;

// Matches the rules, and lists those of each share.
std::span<CreditedRule> ListCredited(const Context& context, const Sample& sample,
                                     const ClassifierSystem& rules) {
  Scratch& scratch = context.scratch;
  rules.Match(context.layout, sample.situation, scratch.eligible);
  const int words = rules.conditions().words();
  int count = 0;
  for (int i = 0; i < std::ssize(scratch.credits); ++i) {
    Credit& credit = scratch.credits[i];
    CreditedRule* const credited = AtLeast(count + rules.size() + 1, scratch.credited);
    const int before = count;
    for (int word = 0; word < words; ++word) {
      uint64_t bits = rules.RulesOf(credit.action, scratch.eligible, credit.slot, word);
      // Several at a time, whether they are there or not: the processor cannot guess how many are.
      do {
        for (int k = 0; k < 4; ++k, bits &= bits - 1) {
          credited[count] = {word * 64 + std::countr_zero(bits | uint64_t{1} << 63), i};
          count += bits != 0 ? 1 : 0;
        }
      } while (bits != 0);
    }
    credit.rules = count - before;
  }
  return std::span(scratch.credited).first(count);
}

// How much better the rules think the choice than its rivals.
float Expectation(const Scratch& scratch, std::span<const CreditedRule> credited,
                  const ClassifierSystem& rules) {
  float expectation = 0;
  for (const auto& [rule, credit] : credited) {
    expectation += scratch.credits[credit].share * rules.vote(rule).strength;
  }
  return expectation;
}

// The weight decay on the votes. Votes that grow unchecked end exploration before the
// exceptions to a rule are found, so it rises with their spread. It is then annealed with the
// number of choices, so that small advantages decide too.
double Regularization(const Sample& sample, double expectation, ChannelCritic& critic) {
  double squares = 0;
  for (const Share& share : sample.shares) squares += share.value() * share.value();
  critic.squared_expectation +=
      (expectation * expectation - critic.squared_expectation) * (1.0 / kMemory);
  critic.squared_shares += (squares - critic.squared_shares) * (1.0 / kMemory);
  const double spread = std::sqrt(critic.squared_expectation / (critic.squared_shares + 1e-9));
  const double age = critic.choices * (1 / kAnnealingChoices);
  if (critic.choices < UINT32_MAX) ++critic.choices;
  return kMinRegularization +
         kEarlyRegularization * std::min(1.0, spread * (1 / kWideSpread)) / (1 + age * age * age);
}

// Moves each credited rule by `signal` times its candidate's share.
void Reinforce(const Context& context, std::span<const CreditedRule> credited, float signal,
               ClassifierSystem& rules) {
  const std::vector<float>& roots = HyperparametersOf(context).cube_roots;
  for (Credit& credit : context.scratch.credits) {
    const float gradient = signal * credit.share;
    // Rules that vote together move together, so each takes a smaller step.
    const int together = std::max(1, credit.rules);
    const float root =
        together < std::ssize(roots) ? roots[together] : std::cbrt(static_cast<float>(together));
    credit.step = kStep / root * gradient;
    credit.update =
        MakeColumn(credit.weight, RoundStochastically(gradient * kTallyUnit, credit.random_bits));
  }
  for (const auto& [rule, position] : credited) {
    const Credit& credit = context.scratch.credits[position];
    rules.AddUse(rule, credit.use);
    RuleRecord& record = rules.record(rule);
    AddUpTo(kMaxCount, credit.evidence, record.evidence);
    AddUpTo(kMaxExperience * kCountUnit, credit.evidence, record.experience);
    rules.strength(rule) +=
        credit.step / std::sqrt(kInitialExperience + record.experience * (1.0F / kCountUnit));
  }
}

// Adds the credit to the tallies, and returns the best specialization that any now shows.
// Overwrites `credited`.
Specialization RecordInTallies(const Context& context, std::span<CreditedRule> credited,
                               ClassifierSystem& rules) {
  size_t tallied = 0;
  for (const CreditedRule one : credited) {
    credited[tallied] = one;
    tallied += rules.vote(one.rule).tally >= 0 ? 1 : 0;
  }
  Specialization best;
  for (const auto& [rule, position] : credited.first(tallied)) {
    const Credit& credit = context.scratch.credits[position];
    const auto columns =
        std::span(context.scratch.columns).subspan(credit.first_column, credit.column_count);
    if (Record(rules.tally(rule), columns, credit.update)) {
      FindSpecialization(context.layout, rules, rule, best);
    }
  }
  return best;
}

}  // namespace

void PrepareSample(const Context& context, const Sample& sample) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  Scratch& scratch = context.scratch;
  scratch.credits.clear();
  int listed_slot = -1;
  int first_column = 0;
  int column_count = 0;
  for (const Share& share : sample.shares) {
    if (context.mode == Mode::kDiscover && share.slot() != listed_slot) {
      listed_slot = share.slot();
      first_column += column_count;
      int* const columns = AtLeast(first_column + vocabulary.perceptions(), scratch.columns);
      column_count = ListColumns(vocabulary, sample.situation, listed_slot, columns + first_column);
    }
    const float value = share.value();
    const uint64_t random_bits = Mix((uint64_t{sample.tick} << 32) + share.units());
    scratch.credits.push_back(
        {.action = share.action(),
         .slot = share.slot(),
         .share = value,
         .use = RoundStochastically(std::abs(value) * kCountUnit, random_bits),
         .evidence = RoundStochastically(value * value * kCountUnit, random_bits >> 16),
         .weight = RoundStochastically(value * value * kTallyUnit, random_bits >> 32),
         .random_bits = static_cast<uint16_t>(random_bits >> 48),
         .first_column = first_column,
         .column_count = column_count});
  }
}

void Update(const Context& context, const Sample& sample, int motivation, const Phases& phases,
            MotivationKnowledge& known) {
  ChannelCritic& critic = known.critic.channels[sample.channel];
  const Phases weights = PhaseWeights(critic);
  const double advantage = std::inner_product(phases.begin(), phases.end(), weights.begin(), 0.0);
  if (advantage == 0 && critic.variance.samples == 0) return;
  critic.variance.Add(advantage * advantage, kMemory);
  if (critic.variance.mean == 0) return;
  // Measured in its own deviations, the advantage is free of the game's units.
  const double deviations =
      std::clamp(advantage / std::sqrt(critic.variance.mean), -kMaxDeviations, kMaxDeviations);

  const std::span<CreditedRule> credited = ListCredited(context, sample, known.rules);
  const float expectation = Expectation(context.scratch, credited, known.rules);
  LearnTiming(phases, expectation, critic);
  const double signal = HyperparametersOf(context).importances[motivation] * deviations -
                        Regularization(sample, expectation, critic) * expectation;
  Reinforce(context, credited, static_cast<float>(std::clamp(signal, -kMaxSignal, kMaxSignal)),
            known.rules);
  if (context.mode == Mode::kDiscover) {
    const Specialization best = RecordInTallies(context, credited, known.rules);
    Discover(context, best, known, context.scratch.activity.motivations[motivation]);
  }
}

}  // namespace mhics::internal::actor_critic
