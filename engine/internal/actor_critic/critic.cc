#include "mhics/engine/internal/actor_critic/critic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/actor_critic/reward_cap.h"
#include "mhics/engine/internal/actor_critic/value.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr double kDiscount = 0.995;
constexpr uint32_t kRewardMemory = 3000;
// After a long gap, further ticks without new input teach nothing more.
constexpr double kMaxTicksAFrame = 512;
// A tick's reward is clipped to this many times Critic::peak.
constexpr double kRewardClip = 10;

constexpr uint32_t kBlockTicks = 300;
constexpr uint32_t kBlockMemory = 48;
constexpr uint32_t kMinBlocks = 6;
// It takes four bad blocks or more. A false alarm costs hours of learning, and in a team it comes
// to every brain at once; a true one loses only minutes by waiting.
constexpr double kAlarmLevel = 11;

double ClipReward(double reward, const Critic& critic) {
  if (critic.peak == 0) return reward;
  return std::clamp(reward, -kRewardClip * critic.peak, kRewardClip * critic.peak);
}

double ClipAndTrackPeak(double reward, Critic& critic) {
  const double clipped = ClipReward(reward, critic);
  const double size = std::abs(reward);
  critic.peak = critic.peak == 0 ? size : std::clamp(size, critic.peak, 2 * critic.peak);
  return clipped;
}

// A one-sided CUSUM test on blocks of ticks. A block without any reward says nothing about the
// rules: the players may just have gone home.
void WatchForDrop(double reward, DropDetector& drop) {
  drop.block += reward;
  drop.eventful |= reward != 0;
  if (++drop.block_ticks < kBlockTicks) return;
  drop.block_ticks = 0;
  const double block = std::exchange(drop.block, 0);
  if (!std::exchange(drop.eventful, false)) return;
  const double fall = drop.level.mean - block;
  if (drop.level.samples >= kMinBlocks && fall != 0) {
    // No single block can pass the threshold.
    const double deviation = std::max(std::sqrt(drop.variance.mean), std::abs(fall) / 4);
    drop.alarm = std::max(0.0, drop.alarm + fall / deviation - 1);
  }
  if (drop.level.samples > 0) drop.variance.Add(fall * fall, kBlockMemory);
  drop.level.Add(block, kBlockMemory);
}

// Closes a tick that ends with `perceptions`.
void Tick(const Context& context, const Perceptions& perceptions, Knowledge& knowledge,
          OpenCredit& credit) {
  PrepareCritics(context.layout, knowledge);
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const float fade = HyperparametersOf(context).trace_fade;
  for (float& trace : credit.trace) trace = trace < 1e-6F ? 0 : trace * fade;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    credit.trace[vocabulary.Literal(perception, credit.tick_perceptions[perception])] += 1;
  }
  const bool period_ends = ++credit.tick % kTicksInCapPeriod == 0;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    Critic& critic = knowledge.motivations[motivation].critic;
    const double reward =
        ClipAndTrackPeak(std::exchange(credit.tick_rewards[motivation], 0), critic);
    uint32_t& quiet = credit.quiet_ticks[motivation];
    quiet = reward != 0 ? 0 : std::min(quiet + 1, kMaxQuietTicks);
    // Or the first players to come back would make every choice look good.
    if (quiet < kMaxQuietTicks) critic.reward.Add(reward, kRewardMemory);
    WatchForDrop(reward, critic.drop);
    const double error = reward - critic.reward.mean +
                         kDiscount * ValueOf(vocabulary, critic, perceptions) -
                         ValueOf(vocabulary, critic, credit.tick_perceptions);
    if (quiet < kMaxQuietTicks) {
      LearnValue(vocabulary, credit.tick_perceptions, credit.trace, error, critic);
      if (critic.drop.block_ticks == 0) ReviewPivot(vocabulary, critic);
    }
    if (period_ends) EndPeriod(credit.claimed[motivation], critic.reward_cap);
    if (!credit.choices.empty()) credit.errors.Push(static_cast<float>(error));
  }
  credit.tick_perceptions = perceptions;
}

}  // namespace

void PrepareCritics(const Layout& layout, Knowledge& knowledge) {
  for (MotivationKnowledge& known : knowledge.motivations) {
    if (!known.critic.channels.empty()) continue;
    known.critic.values.resize(layout.vocabulary.own_literals());
    known.critic.channels.resize(layout.channel_count());
  }
}

void UpdateCritic(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  if (!credit.started) {
    credit.started = true;
    credit.tick_began_at = context.now;
    credit.tick_perceptions = npc.perceptions;
    credit.tick_rewards.assign(context.layout.motivation_count, 0);
    credit.quiet_ticks.assign(context.layout.motivation_count, 0);
    credit.claimed.assign(context.layout.motivation_count, 0);
    credit.trace.assign(context.layout.vocabulary.own_literals(), 0);
    return;
  }
  const double length = HyperparametersOf(context).tick_length;
  const double ticks = std::floor((context.now + kTimeSlack - credit.tick_began_at) / length);
  // The frame's input belongs to the last of them.
  for (int i = static_cast<int>(std::min(ticks, kMaxTicksAFrame)); i > 1; --i) {
    Tick(context, credit.tick_perceptions, knowledge, credit);
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    double reward = context.scratch.activity.motivations[motivation].reward;
    if (npc.member) {
      reward = CapReward(reward, knowledge.motivations[motivation].critic.reward_cap,
                         credit.claimed[motivation]);
    }
    credit.tick_rewards[motivation] += reward;
  }
  if (ticks < 1) return;
  Tick(context, npc.perceptions, knowledge, credit);
  credit.tick_began_at += ticks * length;
}

void CloseLastTick(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  const bool pending = std::any_of(credit.tick_rewards.begin(), credit.tick_rewards.end(),
                                   [](double reward) { return reward != 0; });
  if (pending || !Reached(credit.tick_began_at, context.now)) {
    Tick(context, npc.perceptions, knowledge, credit);
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    EndPeriod(credit.claimed[motivation], knowledge.motivations[motivation].critic.reward_cap);
  }
}

float ErrorSoFar(const Context& context, const Critic& critic, const NpcState& npc,
                 int motivation) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  return static_cast<float>(ClipReward(npc.credit.tick_rewards[motivation], critic) +
                            ValueOf(vocabulary, critic, npc.perceptions) -
                            ValueOf(vocabulary, critic, npc.credit.tick_perceptions));
}

void ReheatAfterDrop(const Context& context, Knowledge& knowledge) {
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    MotivationKnowledge& known = knowledge.motivations[motivation];
    if (known.critic.drop.alarm <= kAlarmLevel) continue;
    context.layout.learner->Reheat(known);
    ++context.scratch.activity.motivations[motivation].reheats;
  }
}

}  // namespace mhics::internal::actor_critic
