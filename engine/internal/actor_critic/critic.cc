#include "mhics/engine/internal/actor_critic/critic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/actor_critic/reward_cap.h"
#include "mhics/engine/internal/actor_critic/value.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr double kDiscount = 0.99;        // A tick.
constexpr uint32_t kRewardMemory = 1200;  // Ticks.
// After a long gap, further ticks without new input teach nothing more.
constexpr int kMaxTicksAFrame = 512;
// A tick's reward is clipped to this many times Critic::peak, and raises that by at most
// kPeakGrowth. So a single wild reward counts for little, and a lasting change of scale in full.
constexpr double kRewardClip = 30;
constexpr double kPeakGrowth = 4;
constexpr uint32_t kTicksToReview = 150;

double ClipReward(double reward, const Critic& critic) {
  if (critic.peak == 0) return reward;
  return std::clamp(reward, -kRewardClip * critic.peak, kRewardClip * critic.peak);
}

double ClipAndTrackPeak(double reward, Critic& critic) {
  const double clipped = ClipReward(reward, critic);
  const double size = std::abs(reward);
  critic.peak = critic.peak == 0 ? size : std::clamp(size, critic.peak, kPeakGrowth * critic.peak);
  return clipped;
}

enum class TickEnd : uint8_t { kAsItBegan, kAsNow, kTerminal };

void Tick(const Context& context, TickEnd end, Knowledge& knowledge, NpcState& npc) {
  PrepareCritics(context, knowledge);
  if (Experience* experience = context.experience()) ++experience->ticks;
  OpenCredit& credit = npc.credit;
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const float fade = HyperparametersOf(context).trace_fade;
  for (float& trace : credit.trace) trace = trace < 1e-6F ? 0 : trace * fade;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    credit.trace[vocabulary.Literal(perception, credit.tick_perceptions[perception])] += 1;
  }
  for (size_t i = 0; i < credit.tick_targets.size(); ++i) {
    credit.trace[vocabulary.own_literals() + i] +=
        kTargetWeight * static_cast<float>(credit.tick_targets[i]);
  }
  if (end != TickEnd::kAsItBegan) CountTargets(context, npc);
  const bool period_ends = ++credit.tick % kTicksInCapPeriod == 0;
  Stint& stint = credit.stint;
  stint.ticks += stint.length > 0 ? 1 : 0;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    Critic& critic = context.CriticOf(knowledge, motivation);
    const double reward =
        ClipAndTrackPeak(std::exchange(credit.tick_rewards[motivation], 0), critic);
    uint32_t& quiet = credit.quiet_ticks[motivation];
    quiet = reward != 0 ? 0 : std::min(quiet + 1, kMaxQuietTicks);
    // Or the first players to come back would make every choice look good.
    if (quiet < kMaxQuietTicks) critic.reward.Add(reward, kRewardMemory);
    if (stint.length > 0) {
      const bool need = context.spec.motivations[motivation].signal == Signal::kNeed;
      stint.totals[motivation] += need ? -npc.last_signals[motivation].own.value_or(0) : reward;
    }
    const double before = ValueOf(vocabulary, critic, credit.tick_perceptions, credit.tick_targets);
    double after = end == TickEnd::kTerminal ? 0 : before;
    if (end == TickEnd::kAsNow) {
      after = ValueOf(vocabulary, critic, npc.perceptions, context.scratch.target_counts);
    }
    const double error = reward - critic.reward.mean + kDiscount * after - before;
    if (quiet < kMaxQuietTicks) {
      LearnValue(vocabulary, credit.tick_perceptions, credit.trace, error, critic);
      critic.ticks = (critic.ticks + 1) % kTicksToReview;
      if (critic.ticks == 0) ReviewPivot(vocabulary, critic);
    }
    if (period_ends) EndPeriod(credit.claimed[motivation], critic.reward_cap);
    if (!credit.choices.empty()) credit.errors.Push(static_cast<float>(error));
  }
  if (end == TickEnd::kAsItBegan) return;
  credit.tick_perceptions = npc.perceptions;
  credit.tick_targets = context.scratch.target_counts;
}

}  // namespace

void PrepareCritics(const Context& context, Knowledge& knowledge) {
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    context.CriticOf(knowledge, motivation).values.resize(context.layout.vocabulary.literals());
  }
}

void CountTargets(const Context& context, const NpcState& npc) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  std::vector<uint8_t>& counts = context.scratch.target_counts;
  counts.assign(vocabulary.literals() - vocabulary.own_literals(), 0);
  for (const Sensed* sensed = npc.target_perceptions.begin();
       sensed != npc.target_perceptions.end();) {
    for (int i = vocabulary.own_perceptions(); i < vocabulary.perceptions(); ++i) {
      uint8_t& count = counts[vocabulary.Literal(i, *sensed++) - vocabulary.own_literals()];
      count += count < kMostTargetsCounted ? 1 : 0;
    }
  }
}

void TakeRewards(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  if (!credit.started) {
    credit.started = true;
    credit.tick_began_at = context.now;
    credit.tick_perceptions = npc.perceptions;
    credit.tick_rewards.assign(context.layout.motivation_count, 0);
    credit.quiet_ticks.assign(context.layout.motivation_count, 0);
    credit.claimed.clear();
    for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
      credit.claimed.push_back({.began = context.CriticOf(knowledge, motivation).reward_cap.count});
    }
    credit.trace.assign(context.layout.vocabulary.literals(), 0);
    CountTargets(context, npc);
    credit.tick_targets = context.scratch.target_counts;
    return;
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    const MotivationActivity& gained = context.scratch.activity.motivations[motivation];
    double reward = gained.reward;
    if (npc.member) {
      reward = CapReward(reward, context.CriticOf(knowledge, motivation).reward_cap,
                         credit.claimed[motivation]);
      if (!credit.stint.own_totals.empty()) {
        credit.stint.own_totals[motivation] +=
            gained.own_reward * (reward == gained.reward ? 1 : reward / gained.reward);
      }
    }
    credit.tick_rewards[motivation] += reward;
  }
}

void CloseTicks(const Context& context, double time, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  const double length = HyperparametersOf(context).tick_length;
  for (int closed = 0; Reached(time, credit.tick_began_at + length); ++closed) {
    if (closed == kMaxTicksAFrame) {
      credit.tick_began_at = time;
      return;
    }
    Tick(context, closed == 0 ? TickEnd::kAsNow : TickEnd::kAsItBegan, knowledge, npc);
    credit.tick_began_at += length;
  }
}

void CloseLastTick(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  CloseTicks(context, context.now, knowledge, npc);
  Tick(context, TickEnd::kTerminal, knowledge, npc);
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    EndPeriod(credit.claimed[motivation], context.CriticOf(knowledge, motivation).reward_cap);
  }
}

float ErrorSoFar(const Context& context, const Critic& critic, const NpcState& npc,
                 int motivation) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  return static_cast<float>(
      ClipReward(npc.credit.tick_rewards[motivation], critic) +
      ValueOf(vocabulary, critic, npc.perceptions, context.scratch.target_counts) -
      ValueOf(vocabulary, critic, npc.credit.tick_perceptions, npc.credit.tick_targets));
}

}  // namespace mhics::internal::actor_critic
