#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/engine/internal/frame/selection.h"

namespace mhics::internal {
namespace {

using google::protobuf::RepeatedPtrField;

constexpr double kRounding = 1;        // Of the largest times, in seconds.
constexpr float kLargestTrace = 1000;  // Far above the engine's.

std::string Bytes(std::span<const Sensed> values) { return {values.begin(), values.end()}; }
std::vector<Sensed> SensedOf(const std::string& bytes) { return {bytes.begin(), bytes.end()}; }

template <typename T>
std::optional<T> If(bool present, T value) {
  return present ? std::optional(value) : std::nullopt;
}

void EncodeRef(const ActionRef& ref, v1::ActionRefState& proto) {
  proto.set_action(ref.action);
  if (ref.target) proto.set_target(*ref.target);
}

void EncodeRunning(const RunningList& list, RepeatedPtrField<v1::RunningState>& protos) {
  for (const Running& running : list) {
    v1::RunningState& proto = *protos.Add();
    EncodeRef(running.ref, *proto.mutable_ref());
    proto.set_started_at(running.started_at);
    proto.set_choices(running.choices);
    proto.set_priority(running.priority);
    if (running.is_step()) proto.set_sequence(running.sequence);
    proto.set_step(running.step);
    proto.set_pending(running.pending);
  }
}

void EncodeCredit(const OpenCredit& credit, v1::CreditState& proto) {
  const auto add = [](auto* column, const auto& items) { column->Add(items.begin(), items.end()); };
  proto.set_tick(credit.tick);
  proto.set_tick_began_at(credit.tick_began_at);
  proto.set_tick_perceptions(Bytes(credit.tick_perceptions));
  add(proto.mutable_tick_rewards(), credit.tick_rewards);
  add(proto.mutable_quiet_ticks(), credit.quiet_ticks);
  add(proto.mutable_trace(), credit.trace);
  proto.set_tick_targets(Bytes(credit.tick_targets));
  EncodeStint(credit.stint, *proto.mutable_stint());
}

void EncodeActivation(const Activation& activation, v1::ActivationState& proto) {
  proto.set_motivation(activation.motivation);
  proto.set_serial(activation.serial);
  proto.set_action(activation.action);
  if (activation.active_since) proto.set_active_since(*activation.active_since);
  if (activation.due_at) proto.set_due_at(*activation.due_at);
  proto.set_reference_time(activation.reference_time);
  proto.set_reference_level(activation.reference_level);
  proto.set_perceptions(Bytes(activation.perceptions));
}

// Each method fills its part of the state, and returns whether that part was valid.
class NpcDecoder {
 public:
  NpcDecoder(const Archetype& archetype, NpcState& npc)
      : spec_(archetype.spec()),
        layout_(archetype.layout()),
        vocabulary_(layout_.vocabulary),
        npc_(npc) {}

  bool Decode(const v1::NpcState& proto) {
    npc_.last_time = If(proto.has_last_time(), proto.last_time());
    if (proto.has_wake_at()) npc_.wake_at = proto.wake_at();
    if (proto.has_control_lot()) npc_.control_hash = proto.control_lot();
    if (!(npc_.control_hash >= 0 && npc_.control_hash <= 1)) return false;
    npc_.clock_jumps = std::min<uint32_t>(proto.clock_jumps(), kJumpsInClockFault);
    if (proto.has_focus()) npc_.focus = proto.focus();
    npc_.watching = proto.watching();
    npc_.cohort = proto.cohort();
    npc_.skill = If(proto.has_skill(), proto.skill());
    npc_.rollout = proto.rollout();
    if (!(proto.skill() >= 0 && proto.skill() <= 1)) return false;
    npc_.decided_at = proto.decided_at();
    npc_.intensities.assign(proto.intensities().begin(), proto.intensities().end());
    return IsBounded(proto.last_time(), proto.wake_at(), proto.decided_at()) &&
           proto.intensities_size() == layout_.motivation_count && AllBounded(npc_.intensities) &&
           Perceptions(proto) && Signals(proto) && Actions(proto.running(), npc_.running) &&
           Actions(proto.incumbents(), npc_.incumbents) && Timers(proto) && Numbers(proto) &&
           std::ranges::none_of(npc_.running, &Running::pending) &&
           (!proto.has_credit() || Credit(proto.credit())) && Activations(proto);
  }

 private:
  bool IsAction(uint32_t action) const { return action < spec_.actions.size(); }

  // Checks and skips `count` values of the perceptions from `first` on.
  bool Take(std::span<const Sensed>& values, int first, int count) const {
    if (std::ssize(values) < count) return false;
    for (int i = 0; i < count; ++i) {
      if (values[i] > vocabulary_.values(first + i)) return false;
    }
    values = values.subspan(count);
    return true;
  }

  bool TakeTargets(std::span<const Sensed>& values, size_t targets) const {
    for (size_t i = 0; i < targets; ++i) {
      if (!Take(values, vocabulary_.own_perceptions(), vocabulary_.target_perceptions())) {
        return false;
      }
    }
    return true;
  }

  bool AreFirst(std::span<const Sensed> values, int count) const {
    return Take(values, 0, count) && values.empty();
  }

  bool Ref(const v1::ActionRefState& proto, ActionRef& ref) const {
    ref = {static_cast<int>(proto.action()), If(proto.has_target(), proto.target())};
    return IsAction(proto.action()) && npc_.SlotOf(ref) >= 0 &&
           (!ref.target || spec_.actions[ref.action].takes_target);
  }

  bool Perceptions(const v1::NpcState& proto) {
    Assign(proto.perceptions(), npc_.perceptions);
    npc_.targets.assign(proto.targets().begin(), proto.targets().end());
    Assign(proto.target_perceptions(), npc_.target_perceptions);
    std::span<const Sensed> rest = npc_.target_perceptions;
    return AreFirst(npc_.perceptions, vocabulary_.own_perceptions()) &&
           npc_.targets.size() <= kMaxTargets &&
           std::adjacent_find(npc_.targets.begin(), npc_.targets.end(), std::greater_equal()) ==
               npc_.targets.end() &&
           TakeTargets(rest, npc_.targets.size()) && rest.empty() &&
           std::all_of(proto.unavailable().begin(), proto.unavailable().end(),
                       [&](const auto& ref) { return Ref(ref, npc_.unavailable.emplace_back()); });
  }

  bool Signals(const v1::NpcState& proto) {
    if (proto.drives_size() != layout_.motivation_count) return false;
    for (int m = 0; m < layout_.motivation_count; ++m) {
      const v1::DriveState& received = proto.drives(m);
      if (!(std::abs(received.own()) <= kMaxScore && std::abs(received.rival()) <= kMaxScore &&
            received.personality() >= 0 && received.personality() <= kMaxSetting)) {
        return false;
      }
      npc_.last_signals[m] = {If(received.has_own(), received.own()),
                              If(received.has_rival(), received.rival()),
                              If(received.has_personality(), received.personality())};
    }
    return true;
  }

  bool Actions(const RepeatedPtrField<v1::RunningState>& protos, RunningList& list) const {
    for (const v1::RunningState& proto : protos) {
      Running running = {.started_at = proto.started_at(),
                         .choices = proto.choices(),
                         .priority = proto.priority(),
                         .step = static_cast<uint8_t>(proto.step()),
                         .pending = proto.pending()};
      if (proto.has_sequence()) running.sequence = static_cast<int16_t>(proto.sequence());
      if (!Ref(proto.ref(), running.ref) || !IsBounded(running.started_at) ||
          !IsAction(proto.sequence()) ||
          proto.step() >= std::max<size_t>(1, spec_.actions[running.ref.action].steps.size()) ||
          running.ref.target.has_value() != spec_.actions[running.ref.action].takes_target ||
          (!list.empty() && RunningOrder(list.back()) >= RunningOrder(running))) {
        return false;
      }
      list.push_back(running);
    }
    return StepsAreWhole(list);
  }

  // Whether each sequence has its current step, on its own target, and there is no other step.
  bool StepsAreWhole(const RunningList& list) const {
    size_t reached = 0;
    for (const Running& chosen : list) {
      if (chosen.is_step()) continue;
      ++reached;
      for (const Running* at = &chosen; const std::optional<int> step = CurrentStep(spec_, *at);
           ++reached) {
        at = std::ranges::find(list, std::pair(*step, chosen.ref.action), RunningOrder);
        if (at == list.end() || (at->ref.target && at->ref.target != chosen.ref.target))
          return false;
      }
    }
    return reached == list.size();
  }

  bool Numbers(const v1::NpcState& proto) {
    npc_.numbers.assign(proto.numbers().begin(), proto.numbers().end());
    const size_t values = npc_.perceptions.size() + npc_.target_perceptions.size();
    return npc_.numbers.size() == (layout_.derives ? values : 0);
  }

  bool Timers(const v1::NpcState& proto) {
    for (const v1::CooldownState& cooldown : proto.cooldowns()) {
      if (!IsAction(cooldown.action()) || !IsBounded(cooldown.ended_at())) return false;
      npc_.cooldowns.push_back({static_cast<int>(cooldown.action()), cooldown.ended_at()});
    }
    for (const v1::BackoffState& stored : proto.backoffs()) {
      Backoff& backoff = npc_.backoffs.emplace_back();
      backoff = {.refusals = static_cast<uint8_t>(stored.refusals()), .until = stored.until()};
      if (!Ref(stored.ref(), backoff.ref) || !IsBounded(backoff.until)) return false;
    }
    if (proto.draws_size() != layout_.channel_count()) return false;
    for (int channel = 0; channel < layout_.channel_count(); ++channel) {
      const v1::DrawState& draw = proto.draws(channel);
      if (!IsBounded(draw.drawn_at(), draw.pause())) return false;
      npc_.draws[channel] = {draw.key(),      draw.drawn_at(), draw.due(),
                             draw.finishes(), draw.slips(),    draw.pause()};
    }
    return true;
  }

  bool Credit(const v1::CreditState& proto) {
    OpenCredit& credit = npc_.credit;
    credit.started = true;
    credit.tick = proto.tick();
    credit.tick_began_at = proto.tick_began_at();
    Assign(proto.tick_perceptions(), credit.tick_perceptions);
    credit.tick_rewards.assign(proto.tick_rewards().begin(), proto.tick_rewards().end());
    credit.quiet_ticks.assign(proto.quiet_ticks().begin(), proto.quiet_ticks().end());
    credit.claimed.assign(layout_.motivation_count, {});  // Only members claim; none is stored.
    credit.trace.assign(proto.trace().begin(), proto.trace().end());
    credit.trace.resize(vocabulary_.literals());
    Assign(proto.tick_targets(), credit.tick_targets);
    credit.tick_targets.resize(vocabulary_.literals() - vocabulary_.own_literals());
    credit.errors.Push({proto.errors().data(), static_cast<size_t>(proto.errors_size())});
    const std::vector<ShortFloat> prior_errors = FromBytes<ShortFloat>(proto.prior_errors());
    credit.prior_errors.Push(prior_errors);
    credit.perceptions.Push(SensedOf(proto.perceptions()));
    const int64_t motivations = layout_.motivation_count;
    return IsBounded(credit.tick_began_at) && npc_.last_time &&
           credit.tick_began_at <= *npc_.last_time + kRounding &&
           AreFirst(credit.tick_perceptions, vocabulary_.own_perceptions()) &&
           proto.tick_rewards_size() == motivations && proto.quiet_ticks_size() == motivations &&
           AllBounded(credit.tick_rewards) && proto.trace_size() <= vocabulary_.literals() &&
           DecodeStint(proto.stint(), layout_.motivation_count, credit.stint) &&
           std::ranges::all_of(credit.trace,
                               [](float trace) { return trace >= 0 && trace <= kLargestTrace; }) &&
           proto.errors_size() == (proto.ages().empty() ? 0 : proto.ages(0)) * motivations &&
           AllBounded(proto.errors()) &&
           std::ssize(prior_errors) == 2 * motivations * proto.ages_size() &&
           std::all_of(prior_errors.begin(), prior_errors.end(),
                       [](ShortFloat error) { return IsBounded(error.value()); }) &&
           Choices(proto);
  }

  bool Choices(const v1::CreditState& proto) {
    OpenCredit& credit = npc_.credit;
    const int count = proto.ages_size();
    const int shares = proto.shares_size();
    if (proto.chosen_size() != count || proto.target_counts_size() != count ||
        proto.share_counts_size() != count || proto.durations_size() != count ||
        !std::is_sorted(proto.ages().begin(), proto.ages().end(), std::greater())) {
      return false;
    }
    std::span<const Sensed> perceptions = credit.perceptions.items();
    int share = 0;
    for (int i = 0; i < count; ++i) {
      const uint32_t targets = proto.target_counts(i);
      if (proto.chosen(i) >= layout_.actions.size() || targets > kMaxTargets ||
          proto.share_counts(i) > static_cast<uint32_t>(shares - share) ||
          !Take(perceptions, 0, vocabulary_.own_perceptions()) ||
          !TakeTargets(perceptions, targets)) {
        return false;
      }
      const auto or_zero = [&](const auto& column, uint32_t most) {
        return static_cast<uint8_t>(i < column.size() ? std::min(column[i], most) : 0);
      };
      credit.choices.Push({.tick = credit.tick - proto.ages(i),
                           .share_count = proto.share_counts(i),
                           .chosen = static_cast<uint16_t>(proto.chosen(i)),
                           .target_count = static_cast<uint16_t>(targets),
                           .duration = static_cast<uint16_t>(proto.durations(i)),
                           .thinning = or_zero(proto.thinnings(), LoggedChoice::kMaxThinning),
                           .incumbents = or_zero(proto.incumbents(), UINT8_MAX)});
      for (uint32_t left = proto.share_counts(i); left > 0; --left, ++share) {
        const auto item = std::bit_cast<Share>(proto.shares(share));
        if (!IsAction(item.action()) || item.slot() > static_cast<int>(targets) ||
            item.units() < -Share::kUnit) {
          return false;
        }
        credit.shares.Push(item);
      }
    }
    for (const uint32_t refused : proto.refused()) {
      if (refused >= credit.choices.size()) return false;
      credit.choices.items()[refused].refused = true;
    }
    return share == shares && perceptions.empty();
  }

  bool Activations(const v1::NpcState& npc) {
    for (const v1::ActivationState& proto : npc.activations()) {
      npc_.activations.push_back(
          {.motivation = static_cast<int>(proto.motivation()),
           .serial = proto.serial(),
           .action = static_cast<int>(proto.action()),
           .active_since = If(proto.has_active_since(), proto.active_since()),
           .due_at = If(proto.has_due_at(), proto.due_at()),
           .reference_time = proto.reference_time(),
           .reference_level = proto.reference_level(),
           .perceptions = SensedOf(proto.perceptions())});
      if (proto.motivation() >= spec_.motivations.size() || !IsAction(proto.action()) ||
          !IsBounded(proto.active_since(), proto.due_at(), proto.reference_time(),
                     proto.reference_level()) ||
          !AreFirst(npc_.activations.back().perceptions, vocabulary_.perceptions())) {
        return false;
      }
    }
    return true;
  }

  const ArchetypeSpec& spec_;
  const Layout& layout_;
  const Vocabulary& vocabulary_;
  NpcState& npc_;
};

// A frame without news repeats the running actions unchecked.
bool MayRunOn(const Archetype& archetype, const NpcState& npc) {
  const Layout& layout = archetype.layout();
  Scratch scratch;
  MaskForbidden(
      {.archetype = archetype, .spec = archetype.spec(), .layout = layout, .scratch = scratch},
      npc);
  return std::ranges::none_of(npc.running, [&](const Running& running) {
    const auto clashes = [&](const Running& other) {
      return other.chosen() != running.chosen() &&
             layout.Conflict(other.ref.action, running.ref.action);
    };
    const int cell = scratch.proposals.Cell(running.ref.action, npc.SlotOf(running.ref));
    return scratch.proposals.masks[cell] != Mask::kNone ||
           std::ranges::any_of(npc.running, clashes);
  });
}

}  // namespace

void EncodeCreditQueues(const OpenCredit& credit, v1::CreditState& proto) {
  proto.mutable_errors()->Add(credit.errors.items().begin(), credit.errors.items().end());
  const std::span<const OpenChoice> choices = credit.choices.items();
  FillColumn(choices, *proto.mutable_ages(),
             [&](const OpenChoice& one) { return credit.tick - one.tick; });
  FillColumn(choices, *proto.mutable_chosen(), &OpenChoice::chosen);
  FillColumn(choices, *proto.mutable_target_counts(), &OpenChoice::target_count);
  FillColumn(choices, *proto.mutable_share_counts(), &OpenChoice::share_count);
  FillColumn(choices, *proto.mutable_durations(), &OpenChoice::duration);
  FillColumn(choices, *proto.mutable_thinnings(), &OpenChoice::thinning);
  FillColumn(choices, *proto.mutable_incumbents(), &OpenChoice::incumbents);
  for (uint32_t i = 0; i < choices.size(); ++i) {
    if (choices[i].refused) proto.add_refused(i);
  }
  ToBytes(credit.prior_errors.items(), *proto.mutable_prior_errors());
  ToBytes(credit.perceptions.items(), *proto.mutable_perceptions());
  FillColumn(credit.shares.items(), *proto.mutable_shares(),
             [](Share share) { return std::bit_cast<uint32_t>(share); });
}

void EncodeNpc(const NpcState& npc, v1::NpcState& proto) {
  if (npc.last_time) proto.set_last_time(*npc.last_time);
  if (std::isfinite(npc.wake_at)) proto.set_wake_at(npc.wake_at);
  proto.set_perceptions(Bytes(npc.perceptions));
  proto.mutable_targets()->Add(npc.targets.begin(), npc.targets.end());
  proto.set_target_perceptions(Bytes(npc.target_perceptions));
  for (const ActionRef& ref : npc.unavailable) EncodeRef(ref, *proto.add_unavailable());
  for (const LastSignals& received : npc.last_signals) {
    v1::DriveState& state = *proto.add_drives();
    if (received.own) state.set_own(*received.own);
    if (received.rival) state.set_rival(*received.rival);
    if (received.personality) state.set_personality(*received.personality);
  }
  EncodeRunning(npc.running, *proto.mutable_running());
  for (const Cooldown& cooldown : npc.cooldowns) {
    v1::CooldownState& state = *proto.add_cooldowns();
    state.set_action(cooldown.action);
    state.set_ended_at(cooldown.ended_at);
  }
  for (const Backoff& backoff : npc.backoffs) {
    v1::BackoffState& state = *proto.add_backoffs();
    EncodeRef(backoff.ref, *state.mutable_ref());
    state.set_refusals(backoff.refusals);
    state.set_until(backoff.until);
  }
  proto.mutable_numbers()->Add(npc.numbers.begin(), npc.numbers.end());
  proto.set_focus(npc.focus);
  proto.set_watching(npc.watching);
  proto.set_cohort(npc.cohort);
  if (npc.skill) proto.set_skill(*npc.skill);
  proto.set_rollout(npc.rollout);
  proto.set_generator(npc.generator);
  proto.set_control_lot(npc.control_hash);
  proto.set_clock_jumps(npc.clock_jumps);
  for (const Draw& draw : npc.draws) {
    v1::DrawState& state = *proto.add_draws();
    state.set_key(draw.key);
    state.set_drawn_at(draw.drawn_at);
    state.set_due(draw.due);
    state.set_finishes(draw.finishes);
    state.set_slips(draw.slips);
    state.set_pause(draw.pause);
  }
  proto.set_decided_at(npc.decided_at);
  EncodeRunning(npc.incumbents, *proto.mutable_incumbents());
  proto.mutable_intensities()->Add(npc.intensities.begin(), npc.intensities.end());
  if (npc.credit.started) EncodeCredit(npc.credit, *proto.mutable_credit());
  for (const Activation& activation : npc.activations) {
    EncodeActivation(activation, *proto.add_activations());
  }
}

std::optional<NpcState> DecodeNpc(const Archetype& archetype, const v1::NpcState& proto) {
  NpcState npc(archetype.layout(), proto.generator());
  if (!NpcDecoder(archetype, npc).Decode(proto)) return std::nullopt;
  if (!MayRunOn(archetype, npc)) npc.DecideAtOnce();
  return npc;
}

}  // namespace mhics::internal
