#include "mhics/engine/internal/actor_critic/critic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/actor_critic/influence.h"
#include "mhics/engine/internal/actor_critic/value.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr double kDiscount = 0.995;
constexpr uint32_t kRewardMemory = 3000;
// After a long gap, further ticks without news teach nothing more.
constexpr double kMostTicksAFrame = 512;
// One wild tick counts for at most this many times the largest reward believed so far.
constexpr double kWildReward = 10;

constexpr uint32_t kBlockTicks = 300;
constexpr uint32_t kBlockMemory = 48;
constexpr uint32_t kLeastBlocks = 6;
// It takes four bad blocks or more. A false alarm costs hours of learning, and in a team it comes
// to every brain at once; a true one loses only minutes by waiting.
constexpr double kAlarmLevel = 11;
constexpr float kReheatFactor = 0.2F;

double Believable(double reward, const Critic& critic) {
  if (critic.peak == 0) return reward;
  return std::clamp(reward, -kWildReward * critic.peak, kWildReward * critic.peak);
}

double Believe(double reward, Critic& critic) {
  const double believed = Believable(reward, critic);
  const double size = std::abs(reward);
  critic.peak = critic.peak == 0 ? size : std::clamp(size, critic.peak, 2 * critic.peak);
  return believed;
}

// A one-sided CUSUM test on blocks of ticks. A block without any reward says nothing about the
// rules: the players may just have gone home.
void WatchForSlump(double reward, SlumpDetector& slump) {
  slump.block += reward;
  slump.eventful |= reward != 0;
  if (++slump.block_ticks < kBlockTicks) return;
  slump.block_ticks = 0;
  const double block = std::exchange(slump.block, 0);
  if (!std::exchange(slump.eventful, false)) return;
  const double fall = slump.level.mean - block;
  if (slump.level.samples >= kLeastBlocks && fall != 0) {
    // No single block sounds the alarm.
    const double deviation = std::max(std::sqrt(slump.variance.mean), std::abs(fall) / 4);
    slump.alarm = std::max(0.0, slump.alarm + fall / deviation - 1);
  }
  if (slump.level.samples > 0) slump.variance.Add(fall * fall, kBlockMemory);
  slump.level.Add(block, kBlockMemory);
}

// Closes a tick that ends with `perceptions`.
void Tick(const Context& context, const Perceptions& perceptions, Knowledge& knowledge,
          OpenCredit& credit) {
  PrepareCritics(context.layout, knowledge);
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const float fade = context.layout.pace.trace_fade;
  for (float& trace : credit.trace) trace = trace < 1e-6F ? 0 : trace * fade;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    credit.trace[vocabulary.Literal(perception, credit.tick_perceptions[perception])] += 1;
  }
  const bool period_ends = ++credit.tick % kTicksInAllowance == 0;
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    Critic& critic = knowledge.motivations[motivation].critic;
    const double reward = Believe(std::exchange(credit.tick_rewards[motivation], 0), critic);
    uint32_t& quiet = credit.quiet_ticks[motivation];
    quiet = reward != 0 ? 0 : std::min(quiet + 1, kLull);
    // Or the first players to come back would make every choice look good.
    if (quiet < kLull) critic.reward.Add(reward, kRewardMemory);
    WatchForSlump(reward, critic.slump);
    const double error = reward - critic.reward.mean +
                         kDiscount * ValueOf(vocabulary, critic, perceptions) -
                         ValueOf(vocabulary, critic, credit.tick_perceptions);
    if (quiet < kLull) {
      LearnValue(vocabulary, credit.tick_perceptions, credit.trace, error, critic);
      if (critic.slump.block_ticks == 0) ReviewPivot(vocabulary, critic);
    }
    if (period_ends) EndPeriod(credit.claimed[motivation], critic.allowance);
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

void Criticize(const Context& context, Knowledge& knowledge, NpcState& npc) {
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
  const double length = context.layout.pace.tick_length;
  const double ticks = std::floor((context.now + kTimeSlack - credit.tick_began_at) / length);
  // The frame's news belongs to the last of them.
  for (int i = static_cast<int>(std::min(ticks, kMostTicksAFrame)); i > 1; --i) {
    Tick(context, credit.tick_perceptions, knowledge, credit);
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    double reward = context.scratch.activity.motivations[motivation].reward;
    if (npc.member) {
      reward = WithinAllowance(reward, knowledge.motivations[motivation].critic.allowance,
                               credit.claimed[motivation]);
    }
    credit.tick_rewards[motivation] += reward;
  }
  if (ticks < 1) return;
  Tick(context, npc.perceptions, knowledge, credit);
  credit.tick_began_at += ticks * length;
}

void Conclude(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  const bool pending = std::any_of(credit.tick_rewards.begin(), credit.tick_rewards.end(),
                                   [](double reward) { return reward != 0; });
  if (pending || !Reached(credit.tick_began_at, context.now)) {
    Tick(context, npc.perceptions, knowledge, credit);
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    EndPeriod(credit.claimed[motivation], knowledge.motivations[motivation].critic.allowance);
  }
}

float ErrorSoFar(const Context& context, const Critic& critic, const NpcState& npc,
                 int motivation) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  return static_cast<float>(Believable(npc.credit.tick_rewards[motivation], critic) +
                            ValueOf(vocabulary, critic, npc.perceptions) -
                            ValueOf(vocabulary, critic, npc.credit.tick_perceptions));
}

void ReheatAfterSlump(const Context& context, Knowledge& knowledge) {
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    MotivationKnowledge& known = knowledge.motivations[motivation];
    if (known.critic.slump.alarm <= kAlarmLevel) continue;
    Reheat(known);
    ++context.scratch.activity.motivations[motivation].reheats;
  }
}

void Reheat(MotivationKnowledge& known) {
  for (int rule = 0; rule < known.rules.size(); ++rule) {
    known.rules.strength(rule) *= kReheatFactor;
    known.rules.record(rule).experience = 0;
    known.rules.record(rule).reviews = 0;  // Or pruning would take what has just been weakened.
    const Tally tally = known.rules.tally(rule);
    std::fill(tally.begin(), tally.end(), 0);
  }
  for (ChannelCritic& channel : known.critic.channels) channel.choices = 0;
  known.critic.slump = {};
}

}  // namespace mhics::internal::actor_critic
