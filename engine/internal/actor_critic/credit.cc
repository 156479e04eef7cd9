#include "mhics/engine/internal/actor_critic/credit.h"

#include <algorithm>
#include <cmath>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/actor_critic/critic.h"
#include "mhics/engine/internal/actor_critic/timing.h"
#include "mhics/engine/internal/actor_critic/update.h"
#include "mhics/engine/internal/state/prefetch.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr float kMinShare = 0.001F;
// For each channel. Past this, choices open no credit, so that a busy NPC costs and teaches no
// more.
constexpr size_t kMaxOpenChoices = 96;

bool Redrawn(const Context& context, int action) {
  const std::vector<int>& channels = context.layout.actions[action].channels;
  return std::any_of(channels.begin(), channels.end(),
                     [&](int channel) { return context.scratch.redrawn[channel] != 0; });
}

bool WasFree(const Context& context, const Pick& pick) {
  const Candidate& picked = context.scratch.candidates[pick.candidate];
  return !picked.committed && !picked.midway && pick.rival_count > 1 &&
         Redrawn(context, picked.action);
}

// A new draw on its channels is the end of a choice, even if its action is chosen again.
void EndChoices(const Context& context, std::span<const ShortFloat> errors_so_far,
                OpenCredit& credit) {
  const std::span<OpenChoice> choices = credit.choices.items();
  for (size_t i = credit.ended; i < choices.size(); ++i) {
    OpenChoice& choice = choices[i];
    if (choice.duration == OpenChoice::kOngoing && Redrawn(context, choice.chosen)) {
      choice.duration = static_cast<uint16_t>(credit.tick - choice.tick);
      std::copy(errors_so_far.begin(), errors_so_far.end(),
                &credit.prior_errors.items()[(2 * i + 1) * errors_so_far.size()]);
    }
    if (credit.ended == i && choice.duration != OpenChoice::kOngoing) ++credit.ended;
  }
}

// Queues the shares of the pick's rivals, and returns the choice that they make up.
OpenChoice PushShares(const Context& context, const Pick& pick, OpenCredit& credit) {
  Scratch& scratch = context.scratch;
  std::vector<int>& rivals = scratch.order;
  Assign(scratch.RivalsOf(pick), rivals);
  std::erase_if(rivals, [&](int rival) {
    return !AreEquals(scratch.candidates[rival], scratch.candidates[pick.candidate]);
  });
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
    if (std::abs(share) <= kMinShare || context.layout.IsIdle(rival.action)) continue;
    const auto slot = static_cast<uint16_t>(rival.slot);
    const auto units = static_cast<int>(share * Share::kUnit + std::copysign(0.5F, share));
    credit.shares.Push(Share(rival.action, slot, units));
    ++choice.share_count;
    choice.target_count = std::max(choice.target_count, slot);
  }
  return choice;
}

void SettleOldest(const Context& context, Knowledge& knowledge, OpenCredit& credit) {
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const OpenChoice choice = credit.choices.items().front();
  const Sensed* perceptions = credit.perceptions.items().data();
  const Sample sample = {
      .situation = {perceptions, perceptions + vocabulary.own_perceptions(), choice.target_count},
      .shares = credit.shares.items().first(choice.share_count),
      .channel = context.layout.actions[choice.chosen].channels.front(),
      .tick = choice.tick};
  const Hyperparameters& parameters = HyperparametersOf(context);
  const size_t motivations = context.layout.motivation_count;
  TdErrors td = {
      .stride = context.layout.motivation_count,
      .ticks = static_cast<int>(std::min(credit.tick - choice.tick, parameters.ticks_waited)),
      .end = choice.duration,
      .fade = parameters.error_fade};
  PrepareSample(context, sample);
  for (size_t m = 0; m < motivations && !choice.refused && td.ticks > 0; ++m) {
    if (credit.quiet_ticks[m] >= kMaxQuietTicks) continue;
    td.errors = &credit.errors.items()[m];
    td.before_start = credit.prior_errors.items()[m].value();
    td.before_end = credit.prior_errors.items()[motivations + m].value();
    Update(context, sample, static_cast<int>(m), SumPhases(td), knowledge.motivations[m]);
  }

  credit.choices.Pop(1);
  if (credit.ended > 0) --credit.ended;
  credit.prior_errors.Pop(2 * motivations);
  credit.shares.Pop(choice.share_count);
  credit.perceptions.Pop(vocabulary.own_perceptions() +
                         choice.target_count * vocabulary.target_perceptions());
  const uint32_t next = credit.choices.empty() ? credit.tick : credit.choices.items().front().tick;
  credit.errors.Pop((next - choice.tick) * motivations);
}

}  // namespace

void OpenCreditForPicks(const Context& context, const Knowledge& knowledge, NpcState& npc) {
  const std::vector<uint8_t>& redrawn = context.scratch.redrawn;
  if (std::count(redrawn.begin(), redrawn.end(), 1) == 0) return;
  const size_t motivations = context.layout.motivation_count;
  std::vector<ShortFloat>& prior_errors = context.scratch.prior_errors;
  prior_errors.assign(2 * motivations, {});
  for (size_t m = 0; m < motivations; ++m) {
    prior_errors[m] =
        ShortFloat(ErrorSoFar(context, knowledge.motivations[m].critic, npc, static_cast<int>(m)));
  }
  OpenCredit& credit = npc.credit;
  EndChoices(context, std::span(prior_errors).first(motivations), credit);
  if (context.exploration == 0) return;
  const size_t most = kMaxOpenChoices * context.layout.channel_count();
  for (const Pick& pick : context.scratch.picks) {
    if (!WasFree(context, pick) || credit.choices.size() >= most) continue;
    const OpenChoice choice = PushShares(context, pick, credit);
    if (choice.share_count == 0) continue;
    credit.choices.Push(choice);
    credit.perceptions.Push(npc.perceptions);
    credit.perceptions.Push(
        std::span(npc.target_perceptions)
            .first(size_t{choice.target_count} * context.layout.vocabulary.target_perceptions()));
    credit.prior_errors.Push(prior_errors);
    for (Running& running : npc.running) running.choices += running.ref.action == choice.chosen;
  }
}

void SettleDueCredit(const Context& context, Knowledge& knowledge, NpcState& npc) {
  PrepareCritics(context.layout, knowledge);
  OpenCredit& credit = npc.credit;
  // A shared brain's rules stay in the cache. The id's hash spreads the rounds of NPCs that
  // spawned together over different frames.
  const uint32_t round = npc.member ? 1 : HyperparametersOf(context).ticks_in_round;
  const uint32_t into_round =
      (credit.tick + static_cast<uint32_t>(npc.control_hash * round)) % round;
  const uint32_t waited = HyperparametersOf(context).ticks_waited + into_round;
  const auto past_horizon = [&] {
    return !credit.choices.empty() && credit.tick - credit.choices.items().front().tick >= waited;
  };
  if (past_horizon() && !npc.member) PrefetchStatistics(knowledge, credit);
  while (past_horizon()) SettleOldest(context, knowledge, credit);
}

void SettleAllCredit(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  if (!credit.started) return;
  PrepareCritics(context.layout, knowledge);
  CloseLastTick(context, knowledge, npc);
  while (!credit.choices.empty()) SettleOldest(context, knowledge, credit);
  credit.started = false;
}

}  // namespace mhics::internal::actor_critic
