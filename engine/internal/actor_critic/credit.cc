#include "mhics/engine/internal/actor_critic/credit.h"

#include <algorithm>
#include <cmath>

#include "mhics/engine/internal/actor_critic/critic.h"
#include "mhics/engine/internal/actor_critic/update.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr double kHorizonsWaited = 3;
constexpr float kLeastShare = 0.001F;
// For each channel. Past this the oldest choice is settled early.
constexpr size_t kMostOpenChoices = 96;
constexpr uint32_t kAdvantageMemory = 2000;
constexpr double kMostDeviations = 8;

uint32_t TicksWaited(const LearningSpec& learning) {
  return static_cast<uint32_t>(
      std::max(2.0, std::ceil(kHorizonsWaited * learning.horizon / TickLength(learning))));
}

bool WasFree(const Context& context, const Pick& pick) {
  const Candidate& picked = context.scratch.candidates[pick.candidate];
  const std::vector<int>& channels = context.layout.actions[picked.action].channels;
  return !picked.committed && pick.rival_count > 1 &&
         std::any_of(channels.begin(), channels.end(),
                     [&](int channel) { return context.scratch.redrawn[channel] != 0; });
}

// Queues the shares of the pick's rivals, and returns the choice that they make up.
OpenChoice PushShares(const Context& context, const Pick& pick, OpenCredit& credit) {
  Scratch& scratch = context.scratch;
  const std::span<const int> rivals = scratch.RivalsOf(pick);
  double lowest = scratch.candidates[pick.candidate].executable_intensity;
  for (const int rival : rivals) {
    lowest = std::min(lowest, scratch.candidates[rival].executable_intensity);
  }
  std::vector<float>& odds = scratch.numbers;
  odds.clear();
  float total = 0;
  for (const int rival : rivals) {
    const double gap = scratch.candidates[rival].executable_intensity - lowest;
    odds.push_back(std::exp(-static_cast<float>(std::min(gap / context.exploration, 50.0))));
    total += odds.back();
  }
  OpenChoice choice = {.tick = credit.tick,
                       .chosen = static_cast<uint16_t>(scratch.candidates[pick.candidate].action)};
  for (size_t i = 0; i < rivals.size(); ++i) {
    const Candidate& rival = scratch.candidates[rivals[i]];
    const float share = (rivals[i] == pick.candidate ? 1.0F : 0.0F) - odds[i] / total;
    if (std::abs(share) <= kLeastShare || context.layout.IsIdle(rival.action)) continue;
    const auto slot = static_cast<uint16_t>(rival.slot);
    credit.shares.Push({static_cast<uint16_t>(rival.action), slot, share});
    ++choice.share_count;
    choice.target_count = std::max(choice.target_count, slot);
  }
  return choice;
}

// The critic's errors since the choice, fading with the horizon.
double Advantage(const Context& context, const OpenCredit& credit, int motivation) {
  const LearningSpec& learning = context.spec.learning;
  const size_t motivations = context.layout.motivation_count;
  const std::span<const float> errors = credit.errors.items();
  const size_t ticks = std::min<size_t>(errors.size() / motivations, TicksWaited(learning));
  if (ticks == 0) return 0;
  const double fade = std::exp(-TickLength(learning) / learning.horizon);
  double advantage = 0;
  for (size_t tick = ticks; tick-- > 0;) {
    advantage = advantage * fade + errors[tick * motivations + motivation];
  }
  return advantage - credit.prior_errors.items()[motivation];
}

void SettleOldest(const Context& context, Knowledge& knowledge, OpenCredit& credit) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const OpenChoice choice = credit.choices.items().front();
  const Sensed* perceptions = credit.perceptions.items().data();
  const Lesson lesson = {
      .situation = {perceptions, perceptions + vocabulary.own_perceptions(), choice.target_count},
      .shares = credit.shares.items().first(choice.share_count)};
  for (int m = 0; m < context.layout.motivation_count && !choice.refused; ++m) {
    Critic& critic = knowledge.motivations[m].critic;
    const double advantage = Advantage(context, credit, m);
    if (advantage == 0 && critic.variance.samples == 0) continue;
    // Measured in its own deviations, it is free of the game's units.
    critic.variance.Add(advantage * advantage, kAdvantageMemory);
    if (critic.variance.mean == 0) continue;
    const double deviations = advantage / std::sqrt(critic.variance.mean);
    Update(context, lesson,
           static_cast<float>(std::clamp(deviations, -kMostDeviations, kMostDeviations)),
           knowledge.motivations[m], context.scratch.activity.motivations[m]);
  }

  const size_t motivations = context.layout.motivation_count;
  credit.choices.Pop(1);
  credit.prior_errors.Pop(motivations);
  credit.shares.Pop(choice.share_count);
  credit.perceptions.Pop(vocabulary.own_perceptions() +
                         choice.target_count * vocabulary.target_perceptions());
  const uint32_t next = credit.choices.empty() ? credit.tick : credit.choices.items().front().tick;
  credit.errors.Pop((next - choice.tick) * motivations);
}

}  // namespace

void OpenCreditForPicks(const Context& context, const Knowledge& knowledge, NpcState& npc) {
  if (context.exploration == 0) return;
  OpenCredit& credit = npc.credit;
  for (const Pick& pick : context.scratch.picks) {
    if (!WasFree(context, pick)) continue;
    const OpenChoice choice = PushShares(context, pick, credit);
    if (choice.share_count == 0) continue;
    credit.choices.Push(choice);
    credit.perceptions.Push(npc.perceptions);
    credit.perceptions.Push(
        std::span(npc.target_perceptions)
            .first(size_t{choice.target_count} * context.layout.vocabulary.target_perceptions()));
    for (int m = 0; m < context.layout.motivation_count; ++m) {
      credit.prior_errors.Push(
          static_cast<float>(ErrorSoFar(context, knowledge.motivations[m].critic, npc, m)));
    }
    for (Running& running : npc.running) running.choices += running.ref.action == choice.chosen;
  }
}

void WithdrawCredit(const Running& refused, OpenCredit& credit) {
  const std::span<OpenChoice> choices = credit.choices.items();
  uint32_t left = refused.choices;
  for (auto choice = choices.rbegin(); choice != choices.rend() && left > 0; ++choice) {
    if (choice->chosen != refused.ref.action) continue;
    choice->refused = true;
    --left;
  }
}

void SettleRipeCredit(const Context& context, Knowledge& knowledge, OpenCredit& credit) {
  const uint32_t waited = TicksWaited(context.spec.learning);
  const size_t most = kMostOpenChoices * context.layout.channel_count();
  while (!credit.choices.empty() && (credit.tick - credit.choices.items().front().tick >= waited ||
                                     credit.choices.size() > most)) {
    SettleOldest(context, knowledge, credit);
  }
}

void SettleAllCredit(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  if (!credit.started) return;
  const bool pending = std::any_of(credit.tick_rewards.begin(), credit.tick_rewards.end(),
                                   [](double reward) { return reward != 0; });
  if (pending || !Reached(credit.tick_began_at, context.now)) CloseTick(context, knowledge, npc);
  while (!credit.choices.empty()) SettleOldest(context, knowledge, credit);
  credit.started = false;
}

}  // namespace mhics::internal::actor_critic
