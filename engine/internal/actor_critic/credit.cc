#include "mhics/engine/internal/actor_critic/credit.h"

#include <algorithm>
#include <cmath>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/actor_critic/critic.h"
#include "mhics/engine/internal/actor_critic/odds.h"
#include "mhics/engine/internal/actor_critic/refit.h"
#include "mhics/engine/internal/actor_critic/timing.h"
#include "mhics/engine/internal/state/prefetch.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr float kMinShare = 0.002F;
// A choice that was nearly certain has small shares, and teaches little. A log takes a sample of
// those, with their shares scaled up to at most this, once it has kUnthinned choices.
constexpr float kThinnedShare = 0.36F;
constexpr uint32_t kUnthinned = 64;
// For each channel. Past this, choices open no credit, so that a busy NPC costs and teaches no
// more.
constexpr size_t kMaxOpenChoices = 96;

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

// Opens credit for the picks of one group, with the shares in scratch.numbers. `first` is one.
void OpenChoiceOf(const Context& context, const Knowledge& knowledge, const Candidate& first,
                  NpcState& npc) {
  const Layout& layout = context.layout;
  const Scratch& scratch = context.scratch;
  const int group = layout.actions[first.action].group;
  const auto share_of = [&](size_t i) {
    const int action = scratch.candidates[i].action;
    return !layout.IsIdle(action) && layout.actions[action].group == group ? scratch.numbers[i] : 0;
  };
  float largest = 0;
  for (size_t i = 0; i < scratch.candidates.size(); ++i) {
    largest = std::max(largest, std::abs(share_of(i)));
  }
  OpenCredit& credit = npc.credit;
  OpenChoice choice = {.tick = credit.tick, .chosen = static_cast<uint16_t>(first.action)};
  float scale = 1;
  const int most = knowledge.logs[group].size() < kUnthinned ? 0 : LoggedChoice::kMaxThinning;
  for (; choice.thinning < most && 2 * scale * largest <= kThinnedShare; scale *= 2) {
    ++choice.thinning;
  }
  const uint64_t key = npc.draws[layout.actions[first.action].channels.front()].key;
  if (Uniform(~key) * scale > 1) return;

  for (const bool incumbents : {true, false}) {
    for (size_t i = 0; i < scratch.candidates.size(); ++i) {
      const Candidate& rival = scratch.candidates[i];
      if (rival.incumbent != incumbents) continue;
      const float share = std::clamp(share_of(i) * scale, -1.0F, 1.0F);
      if (std::abs(share) <= kMinShare) continue;
      credit.shares.Push(
          Share(rival.action, rival.slot, static_cast<int>(std::lround(share * Share::kUnit))));
      ++choice.share_count;
      choice.incumbents += incumbents ? 1 : 0;
      choice.target_count = std::max(choice.target_count, static_cast<uint16_t>(rival.slot));
      if (share < 0) continue;
      for (Running& running : npc.running) running.choices += running.ref.action == rival.action;
    }
  }
  if (choice.share_count == 0) return;
  credit.choices.Push(choice);
  credit.perceptions.Push(npc.perceptions);
  credit.perceptions.Push(
      std::span(npc.target_perceptions)
          .first(size_t{choice.target_count} * layout.vocabulary.target_perceptions()));
  credit.prior_errors.Push(scratch.prior_errors);
}

// Rounds the oldest choice's shares for the log, at random and so that their sum stays.
void ListRivals(const Layout& layout, const OpenCredit& credit, LoggedChoice& logged) {
  const OpenChoice& choice = credit.choices.items().front();
  const std::span<const Sensed> sensed = credit.perceptions.items();
  const size_t own = layout.vocabulary.own_perceptions();
  const size_t width = layout.vocabulary.target_perceptions();
  logged.thinning = choice.thinning;
  logged.target_count = 0;
  logged.rivals.clear();
  Assign(sensed.first(own), logged.perceptions);
  const std::span<const Share> shares = credit.shares.items().first(choice.share_count);
  float rest = Uniform((uint64_t{choice.tick} << 16) + shares.front().units());
  for (const Share& share : shares) {
    rest += share.value() * LoggedChoice::kUnit;
    const int units =
        std::clamp(static_cast<int>(std::floor(rest)), -LoggedChoice::kUnit, LoggedChoice::kUnit);
    rest -= static_cast<float>(units);
    const bool targeted = layout.actions[share.action()].takes_target;
    if (units == 0 || targeted != (share.slot() > 0) ||
        layout.actions[share.action()].group != layout.actions[choice.chosen].group) {
      continue;
    }
    logged.rivals.push_back({share.action(), targeted ? ++logged.target_count : 0, units,
                             &share - shares.data() < choice.incumbents});
    if (!targeted) continue;
    const std::span<const Sensed> target = sensed.subspan(own + (share.slot() - 1) * width, width);
    logged.perceptions.insert(logged.perceptions.end(), target.begin(), target.end());
  }
}

void LogOldest(const Context& context, const OpenCredit& credit, Knowledge& knowledge) {
  const OpenChoice& choice = credit.choices.items().front();
  const Hyperparameters& parameters = HyperparametersOf(context);
  const size_t motivations = context.layout.motivation_count;
  TdErrors td = {
      .stride = context.layout.motivation_count,
      .ticks = static_cast<int>(std::min(credit.tick - choice.tick, parameters.ticks_waited)),
      .end = choice.duration,
      .fade = parameters.error_fade};
  if (choice.refused || choice.share_count == 0 || td.ticks == 0) return;
  LoggedChoice& logged = context.scratch.logged;
  logged.errors.assign(motivations, {});
  bool any = false;
  for (size_t m = 0; m < motivations; ++m) {
    if (credit.quiet_ticks[m] >= kMaxQuietTicks) continue;
    td.errors = &credit.errors.items()[m];
    td.before_start = credit.prior_errors.items()[m].value();
    td.before_end = credit.prior_errors.items()[motivations + m].value();
    logged.errors[m] = LoggedErrors(SumPhases(td));
    any = true;
  }
  ListRivals(context.layout, credit, logged);
  if (!any || logged.rivals.empty() || logged.rivals.size() > LoggedChoice::kMaxRivals) return;
  LogChoice(context, context.layout.actions[choice.chosen].group, logged, knowledge);
}

void SettleOldest(const Context& context, Knowledge& knowledge, OpenCredit& credit) {
  LogOldest(context, credit, knowledge);
  const Vocabulary& vocabulary = context.layout.vocabulary;
  const size_t motivations = context.layout.motivation_count;
  const OpenChoice choice = credit.choices.items().front();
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
  CountTargets(context, npc);
  std::vector<ShortFloat>& prior_errors = context.scratch.prior_errors;
  prior_errors.assign(2 * motivations, {});
  for (size_t m = 0; m < motivations; ++m) {
    prior_errors[m] = ShortFloat(ErrorSoFar(
        context, context.CriticOf(knowledge, static_cast<int>(m)), npc, static_cast<int>(m)));
  }
  OpenCredit& credit = npc.credit;
  EndChoices(context, std::span(prior_errors).first(motivations), credit);
  if (context.exploration == 0) return;
  const Layout& layout = context.layout;
  ComputeShares(context, credit.stint.baseline || !layout.learner->Explores(context, knowledge));
  std::vector<int>& firsts = context.scratch.order;  // By group: the pick that stands for it.
  firsts.assign(layout.group_count, -1);
  const std::vector<Candidate>& candidates = context.scratch.candidates;
  for (const Pick& pick : context.scratch.picks) {
    const int action = candidates[pick.candidate].action;
    int& first = firsts[layout.actions[action].group];
    if (context.scratch.numbers[pick.candidate] > 0 &&
        (first < 0 || layout.IsIdle(candidates[first].action))) {
      first = pick.candidate;
    }
  }
  for (int channel = 0; channel < layout.channel_count(); ++channel) {
    if (npc.draws[channel].lapses()) firsts[layout.actions[layout.IdleOn(channel)].group] = -1;
  }
  const size_t most = kMaxOpenChoices * layout.channel_count();
  for (const int first : firsts) {
    if (first >= 0 && credit.choices.size() < most) {
      OpenChoiceOf(context, knowledge, candidates[first], npc);
    }
  }
}

void MarkRefused(const Running& refused, OpenCredit& credit) {
  const std::span<OpenChoice> choices = credit.choices.items();
  std::span<const Share> shares = credit.shares.items();
  uint32_t left = refused.choices;
  for (auto choice = choices.rbegin(); choice != choices.rend() && left > 0; ++choice) {
    const bool picked = std::ranges::any_of(shares.last(choice->share_count), [&](Share share) {
      return share.action() == refused.ref.action && share.units() > 0;
    });
    shares = shares.first(shares.size() - choice->share_count);
    choice->refused |= picked;
    left -= picked ? 1 : 0;
  }
}

void SettleDueCredit(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  // A shared brain's logs stay in the cache. The id's hash spreads the rounds of NPCs that
  // spawned together over different frames.
  const uint32_t round = npc.member ? 1 : HyperparametersOf(context).ticks_in_round;
  const uint32_t into_round =
      (credit.tick + static_cast<uint32_t>(npc.control_hash * round)) % round;
  const uint32_t waited = HyperparametersOf(context).ticks_waited + into_round;
  const auto past_horizon = [&] {
    return !credit.choices.empty() && credit.tick - credit.choices.items().front().tick >= waited;
  };
  if (past_horizon() && !npc.member) PrefetchOldestChoices(credit);
  while (past_horizon()) SettleOldest(context, knowledge, credit);
}

void SettleAllCredit(const Context& context, Knowledge& knowledge, NpcState& npc) {
  OpenCredit& credit = npc.credit;
  if (!credit.started) return;
  PrepareCritics(context, knowledge);
  CloseLastTick(context, knowledge, npc);
  while (!credit.choices.empty()) SettleOldest(context, knowledge, credit);
  credit.started = false;
}

}  // namespace mhics::internal::actor_critic
