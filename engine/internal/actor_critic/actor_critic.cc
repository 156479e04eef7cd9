#include "mhics/engine/internal/actor_critic/actor_critic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/actor_critic/credit.h"
#include "mhics/engine/internal/actor_critic/critic.h"
#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/floor.h"
#include "mhics/engine/internal/actor_critic/refit.h"
#include "mhics/engine/internal/actor_critic/slump.h"
#include "mhics/engine/internal/trials/ideas.h"
#include "mhics/engine/internal/trials/race.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr double kTicksPerHorizon = 15;
constexpr double kHorizonsWaited = 3;
constexpr uint32_t kRoundsInWait = 8;
// A choice's errors, and the critic's trace, fade by a factor of e in so many horizons.
constexpr double kHorizonsToFade = 2.3;
constexpr double kHorizonsOfTrace = 0.73;
constexpr double kMinImportance = 0.1;
// After a reheat, discovered rules stay for so many logged choices, whatever their evidence.
constexpr uint32_t kGrace = 700;

bool HasBeenRewarded(const Knowledge& knowledge) {
  return std::ranges::any_of(knowledge.motivations, [](const MotivationKnowledge& known) {
    return known.critic.peak > 0;
  });
}

class ActorCritic final : public LearningAlgorithm {
 public:
  explicit ActorCritic(const ArchetypeSpec& spec) : parameters_(spec) {}

  const Hyperparameters& parameters() const { return parameters_; }

  // One unit of a bonus is a factor of e in the odds at exploration 1.
  LearnerTraits Traits(const ArchetypeSpec& /*spec*/,
                       const Vocabulary& /*vocabulary*/) const override {
    return {.exception_strength = 3,  // Overturned once in 400 choices, so still learnable.
            .fits = true,
            .normalizes_weights = true,  // Or a satisfied NPC would choose by noise alone.
            .adds_gap_sum = true,
            .authored_bonus = 8,
            .idle_bonus = 3.7,  // Against an authored rule, tried one time in seventy.
            .incumbent_bonus = 2,
            .intensity_bonus = 6,
            .prior_experience = 30,  // About 150 close choices.
            .backs_off = true,
            .noise_hold = 10,
            .hold_scatter = 0.5,
            .redraws_on_change = true,
            .keeps_focus = true,
            .tick_length = parameters_.tick_length};
  }

  // Only while it is learning, and once it has had a reward to learn from.
  bool Explores(const Context& context, const Knowledge& knowledge) const override {
    return context.learning() && HasBeenRewarded(knowledge);
  }

  Idling IdlingIn(const Context& context, const Knowledge& knowledge) const override {
    return Explores(context, knowledge) ? Idling::kAlways : Idling::kIfAllWorse;
  }

  // The first reward changes the noise and the odds of idling, which must explain what runs. So the
  // end of its tick is a decision point.
  double NextDue(const Knowledge& knowledge, const NpcState& npc) const override {
    const OpenCredit& credit = npc.credit;
    if (!credit.started) return -INFINITY;
    const double end = npc.member ? credit.stint.ends_at : INFINITY;
    const bool first_reward =
        std::ranges::any_of(credit.tick_rewards, [](double reward) { return reward != 0; }) &&
        !HasBeenRewarded(knowledge);
    return first_reward ? std::min(end, credit.tick_began_at + parameters_.tick_length) : end;
  }

  bool IsDormant(const NpcState& npc) const override {
    const OpenCredit& credit = npc.credit;
    return credit.started &&
           std::ranges::count(credit.quiet_ticks, kMaxQuietTicks) ==
               std::ssize(credit.quiet_ticks) &&
           std::ranges::count(credit.tick_rewards, 0) == std::ssize(credit.tick_rewards);
  }

  void StayDormant(NpcState& npc) const override {
    std::ranges::fill(npc.credit.quiet_ticks, kMaxQuietTicks);
  }

  bool PassTime(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    const double time = context.now - 2 * kTimeSlack;
    return ClosesTick(time, npc) && EndTicks(context, time, knowledge, npc);
  }

  bool Observe(const Context& context, bool /*first_signal*/, Knowledge& knowledge,
               NpcState& npc) const override {
    TakeRewards(context, knowledge, npc);
    return (ClosesTick(context.now, npc) && EndTicks(context, context.now, knowledge, npc)) ||
           (npc.member && Reached(context.now, npc.credit.stint.ends_at));
  }

  // Rules change only here, so they always explain the actions that are running.
  void BeforeMatching(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    SettleDueCredit(context, knowledge, npc);
    if (context.lane == nullptr) {
      Tend(context, knowledge);
      RefitIfDue(context, knowledge);
    }
    ChangeStint(context, knowledge, npc);
  }

  void AfterDecision(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    Stint& stint = npc.credit.stint;
    stint.had_choice |= !context.scratch.picks.empty();
    stint.atypical |= context.skill < 1;
    EndWashout(stint);
    if (!context.scratch.shedding) NoteIdea(context, npc);
    OpenCreditForPicks(context, knowledge, npc);
  }

  void Absorb(const Context& context, std::span<const Experience* const> all, uint32_t most_choices,
              Knowledge& knowledge) const override {
    for (const Experience* experience : all) {
      for (size_t m = 0; m < experience->peaks.size(); ++m) {
        double& peak = knowledge.motivations[m].critic.peak;
        peak = std::max(peak, experience->peaks[m]);
      }
      for (const Stint& stint : experience->stints) JudgeStint(context, stint, knowledge);
    }
    ReviewLead(context, knowledge.floor);
    Tend(context, knowledge);
    for (int group = 0; group < context.layout.group_count; ++group) {
      LogSample(context, all, group, most_choices, knowledge);
    }
  }

  void SettleCredit(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    SettleAllCredit(context, knowledge, npc);
    if (npc.member) EndStint(context, knowledge, npc);
  }

  void WithdrawCredit(const Running& refused, NpcState& npc) const override {
    MarkRefused(refused, npc.credit);
  }

  void Reheat(const Layout& layout, int motivation, Knowledge& knowledge) const override {
    for (int group = 0; group < layout.group_count; ++group) {
      DropEvidence(layout, motivation, group, knowledge);
    }
    MotivationKnowledge& known = knowledge.motivations[motivation];
    // Of a skill from another learner, a hint is left: too little to stop exploration.
    float scale = 0.2F;
    for (const Estimate& estimate : known.rules.estimates()) {
      if (estimate.carried != 0) scale = std::min(scale, 0.5F / std::abs(estimate.carried));
    }
    for (int rule = 0; rule < known.rules.size(); ++rule) {
      RuleRecord& record = known.rules.record(rule);
      known.rules.strength(rule) = AuthoredStrength(layout, motivation, record) +
                                   scale * std::exchange(known.rules.estimate(rule).carried, 0);
      record.significance = record.experience = 0;
    }
    for (Fit& fit : known.fits) fit = {.used_up = fit.used_up, .grace = kGrace};
    // A critic that expects the old rewards would drown the new ones, if those are much smaller.
    known.critic = {.peak = known.critic.peak, .reward_cap = known.critic.reward_cap};
    RestartComparison(knowledge.floor);
    RestartTrials(knowledge.trials);
    // Another motivation's strengths may be what it fell for.
    knowledge.floor.fallen &= std::ranges::any_of(knowledge.motivations, [](const auto& other) {
      return std::ranges::any_of(other.fits, [](const Fit& fit) { return fit.logged > 0; });
    });
  }

 private:
  bool ClosesTick(double time, const NpcState& npc) const {
    return npc.credit.started && Reached(time, npc.credit.tick_began_at + parameters_.tick_length);
  }

  // Returns whether they brought the brain's first reward.
  static bool EndTicks(const Context& context, double time, Knowledge& knowledge, NpcState& npc) {
    const bool rewarded = HasBeenRewarded(knowledge);
    CloseTicks(context, time, knowledge, npc);
    return !rewarded && HasBeenRewarded(knowledge);
  }

  static void Tend(const Context& context, Knowledge& knowledge) {
    ReheatAfterSlump(context, knowledge);
    if (context.mode == Mode::kDiscover) Cover(context, knowledge);
    PrepareCritics(context, knowledge);
  }

  Hyperparameters parameters_;
};

}  // namespace

Hyperparameters::Hyperparameters(const ArchetypeSpec& spec) {
  const double horizon = spec.learning.horizon;
  tick_length = std::max(1.0, horizon / kTicksPerHorizon);
  ticks_waited =
      static_cast<uint32_t>(std::max(2.0, std::ceil(kHorizonsWaited * horizon / tick_length)));
  ticks_in_round = 1 + ticks_waited / kRoundsInWait;
  trace_fade = static_cast<float>(std::exp(-tick_length / (kHorizonsOfTrace * horizon)));
  error_fade = static_cast<float>(std::exp(-tick_length / (kHorizonsToFade * horizon)));

  double greatest = 0;
  for (const MotivationSpec& motivation : spec.motivations) {
    greatest = std::max(greatest, motivation.personality);
  }
  for (const MotivationSpec& motivation : spec.motivations) {
    const double relative = greatest == 0 ? 1 : motivation.personality / greatest;
    importances.push_back(std::max(kMinImportance, relative * std::sqrt(relative)));
  }
}

std::unique_ptr<const LearningAlgorithm> Make(const ArchetypeSpec& spec) {
  return std::make_unique<ActorCritic>(spec);
}

const Hyperparameters& HyperparametersOf(const Context& context) {
  return static_cast<const ActorCritic&>(*context.layout.learner).parameters();
}

}  // namespace mhics::internal::actor_critic
