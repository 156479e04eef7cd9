#include "mhics/engine/internal/actor_critic/floor.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "mhics/engine/internal/actor_critic/slump.h"
#include "mhics/engine/internal/trials/race.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr uint32_t kTicksInStint = 150;
constexpr uint32_t kMinStints = 5;
// The comparison remembers half of the stints so far, within these.
constexpr double kMinMemory = 24;
constexpr double kMaxMemory = 4000;
// Leads in standard errors: the most that one motivation counts for, where trust in a migrated
// brain ends, and where a brain falls back.
constexpr double kMaxLead = 4;
constexpr double kDistrustedLead = -1;
constexpr double kFallenLead = -2.5;
// The odds of a stint going to the baseline while neither leads, and their logarithm's fall with
// each standard error of lead.
constexpr double kEvenOdds = 0.27;
constexpr double kOddsSlope = 2.2;
// The baseline's shares of the stints. Neither side's reaches 0, or its measure would go stale.
constexpr double kLeastShare = 0.005;
constexpr double kTrustedShare = 0.04;
constexpr double kFirstShare = 0.2;
constexpr double kSilentShare = 0.5;
constexpr double kFallenShare = 0.9;
constexpr double kMostShare = 0.95;

bool AnyIsSilent(const Knowledge& knowledge) {
  return std::ranges::any_of(knowledge.motivations, [](const MotivationKnowledge& known) {
    return IsSilent(known.critic.slump);
  });
}

double FullnessOf(const Stint& stint) {
  return static_cast<double>(stint.ticks) / std::max(stint.ticks, stint.length);
}

// A life that ends early has earned that much less. A need is a level, and has no total.
double OutcomeOf(const Context& context, const Stint& stint, int motivation) {
  const bool need = context.spec.motivations[motivation].signal == Signal::kNeed;
  return stint.totals[motivation] / (need ? stint.ticks : std::max(stint.ticks, stint.length));
}

// Recursive least squares on whether a stint was the learned play's, less the chance of that. This
// has no bias when the game grows richer or poorer over time, as two plain means would.
void Compare(const Context& context, const Stint& stint, Floor& floor) {
  floor.comparisons.resize(context.layout.motivation_count);
  floor.stints += floor.stints < UINT32_MAX ? 1 : 0;
  const double memory = std::clamp(floor.stints / 2.0, kMinMemory, kMaxMemory);
  const double surprise = stint.baseline ? stint.share - 1 : stint.share;
  floor.weight = floor.weight * (1 - 1 / memory) + surprise * surprise;
  floor.fullness.Add(FullnessOf(stint), 256);
  for (int m = 0; m < context.layout.motivation_count; ++m) {
    Comparison& comparison = floor.comparisons[m];
    const double outcome = OutcomeOf(context, stint, m);
    const auto as_learned = [&] { return stint.baseline ? outcome + comparison.lead : outcome; };
    if (comparison.level.samples > 0) {
      const double error = as_learned() - comparison.level.mean;
      comparison.lead += surprise * error / std::max(floor.weight, 0.5);
      const double left = as_learned() - comparison.level.mean;
      comparison.variance.Add(error * left, static_cast<uint32_t>(memory));
    }
    comparison.level.Add(as_learned(), static_cast<uint32_t>(memory / 4));
  }
}

bool IsOver(const Context& context, const Stint& stint) {
  if (std::isinf(stint.ends_at)) return stint.ticks >= stint.length;
  // The count of ticks ends it if the clock has gone back.
  return Reached(context.now, stint.ends_at) || stint.ticks > stint.length;
}

void BeginStint(const Context& context, const Knowledge& knowledge, NpcState& npc) {
  Stint& stint = npc.credit.stint;
  stint.had_choice = false;
  stint.length = kTicksInStint;
  stint.round = knowledge.floor.round;
  stint.share =
      HasBaseline(context.spec) ? static_cast<float>(BaselineShare(context.spec, knowledge)) : 0;
  stint.totals.assign(context.layout.motivation_count, 0);
  if (npc.member) {
    stint.baseline = Uniform(~npc.generator) < stint.share;
    return EnrolStint(context, knowledge.trials, npc);
  }
  // NPCs with their own brains go by the game's clock, so that a team changes together. One of
  // them alone would make too little difference to a score that they share.
  const double tick_length = context.layout.traits.tick_length;
  const double period = kTicksInStint * tick_length;
  const double periods = std::round(context.now / period);
  if (periods >= stint.number) {
    stint.number = periods;
    stint.length = static_cast<uint32_t>(((periods + 1) * period - context.now) / tick_length);
  }
  // Multiples of the golden ratio fall evenly, so that a share holds over few stints too.
  const double turns = std::fmod(stint.number++, 0x1p20) * std::numbers::phi + 0.9;
  stint.baseline = turns - std::floor(turns) < stint.share;
}

}  // namespace

void JudgeStint(const Context& context, const Stint& stint, Knowledge& knowledge) {
  const bool rewarded = std::ranges::any_of(stint.totals, [](double total) { return total != 0; });
  if (stint.ticks == 0 || !(rewarded || stint.had_choice)) return;
  Experience* const experience = context.experience();
  if (experience != nullptr) experience->Add(stint);
  if (context.lane != nullptr || stint.round != knowledge.floor.round) return;
  for (int m = 0; m < context.layout.motivation_count && !stint.atypical; ++m) {
    WatchForSlump(stint.totals[m] / stint.ticks, FullnessOf(stint), stint.baseline,
                  knowledge.motivations[m].critic.slump);
  }
  if (!rewarded && AnyIsSilent(knowledge)) return;
  if (stint.share > 0) Compare(context, stint, knowledge.floor);
  // A copy leaves the race to the brain itself, so that all nodes try the same variations.
  if (!stint.own_totals.empty() && !stint.atypical && experience == nullptr) {
    Race(context, stint, knowledge);
  }
}

void ReviewLead(const Context& context, Floor& floor) {
  const double lead = Lead(context.spec, floor);
  if (lead > 0) floor.fallen = false;
  if (lead < kDistrustedLead) floor.trusted = false;
  if (lead > kFallenLead || std::exchange(floor.fallen, true)) return;
  ++floor.fallbacks;
  floor.fell_at = context.now;
  context.scratch.activity.fell_back = true;
}

bool HasBaseline(const ArchetypeSpec& spec) {
  return std::ranges::any_of(
      spec.motivations, [](const MotivationSpec& motivation) { return !motivation.rules.empty(); });
}

void EndStint(const Context& context, Knowledge& knowledge, NpcState& npc) {
  Stint& stint = npc.credit.stint;
  JudgeStint(context, stint, knowledge);
  stint.totals.clear();
  stint = {.number = stint.number, .totals = std::move(stint.totals)};
}

void ChangeStint(const Context& context, Knowledge& knowledge, NpcState& npc) {
  const Stint& stint = npc.credit.stint;
  const bool compares =
      context.exploration > 0 && context.layout.learner->Explores(context, knowledge);
  if (compares && !IsOver(context, stint)) return;
  if (stint.length > 0) EndStint(context, knowledge, npc);
  if (!compares) return;
  if (context.lane == nullptr) ReviewLead(context, knowledge.floor);
  BeginStint(context, knowledge, npc);
}

void RestartComparison(Floor& floor) {
  floor = {.round = floor.round + 1,
           .fallen = floor.fallen,
           .fallbacks = floor.fallbacks,
           .fell_at = floor.fell_at};
}

double LeadError(const Floor& floor, int motivation) {
  if (floor.stints < kMinStints || floor.weight == 0) return INFINITY;
  const RunningMean& variance = floor.comparisons[motivation].variance;
  if (variance.samples < kMinStints - 1) return INFINITY;
  // A variance from few stints may well be too low.
  return std::sqrt(std::abs(variance.mean) * variance.samples / (variance.samples - 3) /
                   floor.weight);
}

double Lead(const ArchetypeSpec& spec, const Floor& floor) {
  double sum = 0;
  double weights = 0;
  for (int m = 0; m < std::ssize(floor.comparisons); ++m) {
    const double lead = floor.comparisons[m].lead;
    if (lead == 0) continue;
    // A mean, which holds however much the motivations' signals have in common.
    sum += spec.motivations[m].personality * lead /
           std::max(LeadError(floor, m), std::abs(lead) / kMaxLead);
    weights += spec.motivations[m].personality;
  }
  return weights > 0 ? sum / weights : 0;
}

double BaselineShare(const ArchetypeSpec& spec, const Knowledge& knowledge) {
  const Floor& floor = knowledge.floor;
  const double odds = kEvenOdds * std::exp(-kOddsSlope * Lead(spec, floor));
  const double least = std::clamp(1 / (floor.stints + 1.0), kLeastShare, kFirstShare);
  const double share =
      std::min(std::max(odds / (1 + odds), least), floor.trusted ? kTrustedShare : kMostShare);
  if (floor.fallen) return std::max(share, kFallenShare);
  return AnyIsSilent(knowledge) ? std::max(share, kSilentShare) : share;
}

}  // namespace mhics::internal::actor_critic
