#include "mhics/engine/internal/actor_critic/critic.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mhics::internal::actor_critic {
namespace {

constexpr double kTicksPerHorizon = 15;
constexpr double kDiscount = 0.995;
constexpr double kCriticRate = 0.01;
constexpr uint32_t kRewardMemory = 3000;
// After a long gap, further ticks without news teach nothing more.
constexpr double kMostTicksAFrame = 512;
// One wild number counts for at most this many times the largest reward believed so far.
constexpr double kWildReward = 10;

constexpr uint32_t kBlockTicks = 300;
constexpr uint32_t kBlockMemory = 48;
constexpr uint32_t kLeastBlocks = 6;
constexpr double kAlarmLevel = 5;
constexpr float kReheatFactor = 0.2F;

// A brain that has never learned has no values, and nor has a motivation that a patch added.
void PrepareCritics(const Vocabulary& vocabulary, Knowledge& knowledge) {
  for (MotivationKnowledge& known : knowledge.motivations) {
    known.critic.values.resize(vocabulary.own_literals());
  }
}

double Value(const Vocabulary& vocabulary, const Critic& critic,
             const std::vector<Sensed>& perceptions) {
  double value = 0;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    value += critic.values[vocabulary.Literal(perception, perceptions[perception])];
  }
  return value;
}

double Believe(double reward, Critic& critic) {
  if (critic.peak == 0) critic.peak = std::abs(reward);
  const double believed = std::clamp(reward, -kWildReward * critic.peak, kWildReward * critic.peak);
  critic.peak = std::clamp(std::abs(reward), critic.peak, 2 * critic.peak);
  return believed;
}

// A one-sided CUSUM test on blocks of ticks.
void WatchForSlump(double reward, SlumpDetector& slump) {
  slump.block += reward;
  if (++slump.block_ticks < kBlockTicks) return;
  const double fall = slump.level.mean - slump.block;
  if (slump.level.samples >= kLeastBlocks && fall != 0) {
    const double deviation = std::max(std::sqrt(slump.variance.mean), std::abs(fall) / 4);
    slump.alarm = std::max(0.0, slump.alarm + fall / deviation - 1);
  }
  if (slump.level.samples > 0) slump.variance.Add(fall * fall, kBlockMemory);
  slump.level.Add(slump.block, kBlockMemory);
  slump.block = 0;
  slump.block_ticks = 0;
}

// Closes a tick that ends with `perceptions`.
void Tick(const Context& context, const std::vector<Sensed>& perceptions, Knowledge& knowledge,
          OpenCredit& credit) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const LearningSpec& learning = context.spec.learning;
  const auto fade = static_cast<float>(std::exp(-TickLength(learning) / learning.horizon));
  for (float& trace : credit.trace) trace = trace < 1e-6F ? 0 : trace * fade;
  for (int perception = 0; perception < vocabulary.own_perceptions(); ++perception) {
    credit.trace[vocabulary.Literal(perception, credit.tick_perceptions[perception])] += 1;
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    Critic& critic = knowledge.motivations[motivation].critic;
    const double reward = std::exchange(credit.tick_rewards[motivation], 0);
    critic.reward.Add(reward, kRewardMemory);
    WatchForSlump(reward, critic.slump);
    const double error = reward - critic.reward.mean +
                         kDiscount * Value(vocabulary, critic, perceptions) -
                         Value(vocabulary, critic, credit.tick_perceptions);
    const double step = kCriticRate * error / std::max(1, vocabulary.own_perceptions());
    for (size_t i = 0; i < credit.trace.size(); ++i) critic.values[i] += step * credit.trace[i];
    if (!credit.choices.empty()) credit.errors.Push(static_cast<float>(error));
  }
  credit.tick_perceptions = perceptions;
  ++credit.tick;
}

}  // namespace

double TickLength(const LearningSpec& learning) {
  return std::max(1.0, learning.horizon / kTicksPerHorizon);
}

void Criticize(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  PrepareCritics(context.layout.vocabulary, knowledge);
  if (!credit.started) {
    credit.started = true;
    credit.tick_began_at = context.now;
    credit.tick_perceptions = npc.perceptions;
    credit.tick_rewards.assign(context.layout.motivation_count, 0);
    credit.trace.assign(context.layout.vocabulary.own_literals(), 0);
    return;
  }
  const double length = TickLength(context.spec.learning);
  const double ticks = std::floor((context.now + kTimeSlack - credit.tick_began_at) / length);
  // The frame's news belongs to the last of them.
  for (int i = static_cast<int>(std::min(ticks, kMostTicksAFrame)); i > 1; --i) {
    Tick(context, credit.tick_perceptions, knowledge, credit);
  }
  for (int motivation = 0; motivation < context.layout.motivation_count; ++motivation) {
    const double reward = context.scratch.activity.motivations[motivation].reward;
    if (reward == 0) continue;
    credit.tick_rewards[motivation] += Believe(reward, knowledge.motivations[motivation].critic);
  }
  if (ticks < 1) return;
  CloseTick(context, knowledge, npc);
  credit.tick_began_at += ticks * length;
}

void CloseTick(const Context& context, Knowledge& knowledge, NpcState& npc) {
  PrepareCritics(context.layout.vocabulary, knowledge);
  Tick(context, npc.perceptions, knowledge, npc.credit);
}

double ErrorSoFar(const Context& context, const Critic& critic, const NpcState& npc,
                  int motivation) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  return npc.credit.tick_rewards[motivation] + Value(vocabulary, critic, npc.perceptions) -
         Value(vocabulary, critic, npc.credit.tick_perceptions);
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
    const std::span<float> tally = known.rules.tally(rule);
    std::fill(tally.begin(), tally.end(), 0.0F);
  }
  known.critic.slump = {};
}

}  // namespace mhics::internal::actor_critic
