#include <algorithm>
#include <utility>
#include <vector>

#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/engine/internal/actor_critic/reward_cap.h"

namespace mhics::internal {
namespace {

bool IsBoundedSquare(double square) { return IsBounded(std::sqrt(square)); }

void EncodeSlump(const Slump& slump, v1::SlumpState& proto) {
  EncodeMean(slump.level, *proto.mutable_level());
  EncodeMean(slump.variance, *proto.mutable_variance());
  proto.set_alarm(slump.alarm);
  EncodeMean(slump.unrewarded, *proto.mutable_unrewarded());
  proto.set_silence(slump.silence);
  proto.set_baseline_pays(slump.baseline_pays);
}

bool DecodeSlump(const v1::SlumpState& proto, Slump& slump) {
  slump = {.level = DecodeMean(proto.level()),
           .variance = DecodeMean(proto.variance()),
           .alarm = proto.alarm(),
           .unrewarded = DecodeMean(proto.unrewarded()),
           .silence = proto.silence(),
           .baseline_pays = proto.baseline_pays()};
  return IsBounded(slump.level.mean, slump.alarm, slump.unrewarded.mean) &&
         IsBoundedSquare(slump.variance.mean);
}

bool DecodeValues(const Vocabulary& vocabulary, const v1::CriticState& proto, Critic& critic) {
  if (proto.values_with_pivot_size() != proto.values_size() ||
      proto.values_size() > vocabulary.literals()) {
    return false;
  }
  if (proto.values().empty()) return true;
  critic.values.resize(vocabulary.literals());
  for (int i = 0; i < proto.values_size(); ++i) {
    critic.values[i] = {proto.values(i), proto.values_with_pivot(i)};
  }
  if (proto.pivot_value() != kUnknown) {
    const uint32_t perception = proto.pivot_perception();
    if (std::cmp_greater_equal(perception, vocabulary.own_perceptions()) ||
        std::cmp_greater(proto.pivot_value(), vocabulary.values(static_cast<int>(perception)))) {
      return false;
    }
    critic.pivot = {static_cast<uint16_t>(perception), static_cast<Sensed>(proto.pivot_value())};
  }
  return AllBounded(proto.values()) && AllBounded(proto.values_with_pivot());
}

bool DecodeCritic(const Layout& layout, const v1::CriticState& proto, Critic& critic) {
  critic.reward = DecodeMean(proto.reward());
  critic.peak = proto.peak();
  critic.ticks = proto.ticks();
  RewardCap& cap = critic.reward_cap;
  cap = {{proto.claims().begin(), proto.claims().end()}, proto.allowance(), proto.claim_count()};
  return DecodeValues(layout.vocabulary, proto, critic) &&
         DecodeSlump(proto.slump(), critic.slump) && critic.peak >= 0 && cap.limit >= 0 &&
         cap.claims.size() <= actor_critic::kClaimsRemembered && AllBounded(cap.claims) &&
         IsBounded(critic.reward.mean, critic.peak, cap.limit);
}

bool IsSound(const Estimate& estimate) { return IsBounded(estimate.effect, estimate.carried); }

bool IsSound(const Folded& folded) {
  return AllBounded(folded.effects) && IsBounded(folded.weight) && folded.weight >= 0;
}

bool DecodeFit(const v1::FitState& proto, const ChoiceLog& log, Fit& fit) {
  if (proto.blend_size() != kPhases || proto.going_on().size() != sizeof(Estimate) ||
      proto.going_on_folded().size() != sizeof(Folded)) {
    return false;
  }
  fit = {.used_up = proto.used_up(),
         .logged = proto.logged(),
         .choices = proto.choices(),
         .fresh = proto.fresh(),
         .unsearched = proto.unsearched(),
         .grace = proto.grace(),
         .deviation = proto.deviation(),
         .going_on = FromBytes<Estimate>(proto.going_on()).front(),
         .going_on_folded = FromBytes<Folded>(proto.going_on_folded()).front(),
         .persistence = proto.persistence()};
  std::copy_n(proto.blend().begin(), kPhases, fit.blend.begin());
  return fit.used_up <= log.size() && fit.fresh <= fit.logged && fit.choices >= 0 &&
         fit.deviation >= 0 && IsBounded(fit.choices, fit.deviation, fit.persistence) &&
         IsSound(fit.going_on) && IsSound(fit.going_on_folded) &&
         std::ranges::all_of(fit.blend, [](float weight) { return weight >= 0 && weight <= 1; });
}

bool DecodeFits(const v1::MotivationState& proto, std::span<const ChoiceLog> logs,
                MotivationKnowledge& known) {
  if (proto.fits_size() != std::ssize(logs) ||
      proto.estimates().size() != known.rules.estimates().size_bytes() ||
      proto.folded().size() % sizeof(FoldedRule) != 0) {
    return false;
  }
  for (int group = 0; group < proto.fits_size(); ++group) {
    if (!DecodeFit(proto.fits(group), logs[group], known.fits[group])) return false;
  }
  const std::vector<Estimate> estimates = FromBytes<Estimate>(proto.estimates());
  for (int rule = 0; rule < known.rules.size(); ++rule) {
    if (!IsSound(estimates[rule])) return false;
    known.rules.estimate(rule) = estimates[rule];
  }
  for (const auto& [rule, folded] : FromBytes<FoldedRule>(proto.folded())) {
    if (rule < 0 || rule >= known.rules.size() || !IsSound(folded)) return false;
    known.rules.set_folded(rule, folded);
  }
  return true;
}

bool DecodeFloor(const Layout& layout, const v1::FloorState& proto, Floor& floor) {
  floor = {.stints = proto.stints(),
           .weight = proto.weight(),
           .fullness = DecodeMean(proto.fullness()),
           .round = proto.round(),
           .fallen = proto.fallen(),
           .trusted = proto.trusted(),
           .fallbacks = proto.fallbacks()};
  if (proto.has_fell_at()) floor.fell_at = proto.fell_at();
  for (const v1::ComparisonState& state : proto.comparisons()) {
    floor.comparisons.push_back(
        {DecodeMean(state.level()), state.lead(), DecodeMean(state.variance())});
    if (!IsBounded(state.level().mean(), state.lead()) ||
        !IsBoundedSquare(std::abs(state.variance().mean()))) {
      return false;
    }
  }
  return proto.comparisons_size() == (floor.stints > 0 ? layout.motivation_count : 0) &&
         floor.weight >= 0 && IsBounded(floor.weight, floor.fullness.mean, proto.fell_at());
}

// For a record without fits: all that it has learned is in its strengths.
void CarryStrengths(const Layout& layout, Knowledge& knowledge) {
  DropEvidence(layout, knowledge);
  for (MotivationKnowledge& known : knowledge.motivations) {
    for (int rule = 0; rule < known.rules.size(); ++rule) {
      known.rules.record(rule).significance = 0;
      knowledge.floor.trusted |= known.rules.estimate(rule).carried != 0;
    }
  }
}

}  // namespace

void EncodeCritic(const Critic& critic, v1::CriticState& proto) {
  proto.mutable_values()->Reserve(static_cast<int>(critic.values.size()));
  proto.mutable_values_with_pivot()->Reserve(static_cast<int>(critic.values.size()));
  for (const LiteralValue& parts : critic.values) {
    proto.add_values(parts.always);
    proto.add_values_with_pivot(parts.with_pivot);
  }
  proto.set_pivot_perception(critic.pivot.perception);
  proto.set_pivot_value(critic.pivot.value);
  EncodeMean(critic.reward, *proto.mutable_reward());
  proto.set_peak(critic.peak);
  proto.mutable_claims()->Add(critic.reward_cap.claims.begin(), critic.reward_cap.claims.end());
  proto.set_allowance(critic.reward_cap.limit);
  proto.set_claim_count(critic.reward_cap.count);
  proto.set_ticks(critic.ticks);
  EncodeSlump(critic.slump, *proto.mutable_slump());
}

void EncodeFitCounts(const Fit& fit, v1::FitState& proto) {
  proto.set_used_up(fit.used_up);
  proto.set_logged(fit.logged);
  proto.set_choices(fit.choices);
  proto.set_fresh(fit.fresh);
  proto.set_unsearched(fit.unsearched);
  proto.set_grace(fit.grace);
}

void EncodeFitResults(const Fit& fit, v1::FitState& proto) {
  proto.mutable_blend()->Add(fit.blend.begin(), fit.blend.end());
  proto.set_deviation(fit.deviation);
  ToBytes<Estimate>({&fit.going_on, 1}, *proto.mutable_going_on());
  ToBytes<Folded>({&fit.going_on_folded, 1}, *proto.mutable_going_on_folded());
  proto.set_persistence(fit.persistence);
}

void EncodeFloor(const Floor& floor, v1::FloorState& proto) {
  for (const Comparison& comparison : floor.comparisons) {
    v1::ComparisonState& state = *proto.add_comparisons();
    EncodeMean(comparison.level, *state.mutable_level());
    state.set_lead(comparison.lead);
    EncodeMean(comparison.variance, *state.mutable_variance());
  }
  proto.set_stints(floor.stints);
  proto.set_weight(floor.weight);
  EncodeMean(floor.fullness, *proto.mutable_fullness());
  proto.set_round(floor.round);
  proto.set_fallen(floor.fallen);
  proto.set_trusted(floor.trusted);
  proto.set_fallbacks(floor.fallbacks);
  if (floor.fell_at) proto.set_fell_at(*floor.fell_at);
}

void EncodeLearning(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto) {
  if (!layout.traits.fits) return;
  for (int m = 0; m < layout.motivation_count; ++m) {
    const MotivationKnowledge& known = knowledge.motivations[m];
    v1::MotivationState& motivation = *proto.mutable_motivations(m);
    EncodeCritic(known.critic, *motivation.mutable_critic());
    ToBytes(known.rules.estimates(), *motivation.mutable_estimates());
    ToBytes(known.rules.folded_rules(), *motivation.mutable_folded());
    for (const Fit& fit : known.fits) {
      v1::FitState& added = *motivation.add_fits();
      EncodeFitCounts(fit, added);
      EncodeFitResults(fit, added);
    }
  }
  for (const ChoiceLog& log : knowledge.logs) ToBytes(log.bytes(), *proto.add_logs());
  EncodeFloor(knowledge.floor, *proto.mutable_floor());
  if (knowledge.trials != Trials()) EncodeTrials(layout, knowledge.trials, *proto.mutable_trials());
}

bool DecodeLearning(const Layout& layout, const v1::KnowledgeState& proto, Knowledge& knowledge) {
  if (!layout.traits.fits) return true;
  for (int m = 0; m < layout.motivation_count; ++m) {
    if (!DecodeCritic(layout, proto.motivations(m).critic(), knowledge.motivations[m].critic)) {
      return false;
    }
  }
  if (proto.logs().empty()) {
    CarryStrengths(layout, knowledge);
    return true;
  }
  if (proto.logs_size() != layout.group_count) return false;
  for (int group = 0; group < layout.group_count; ++group) {
    std::optional<ChoiceLog> log =
        ChoiceLog::FromBytes(layout, group, FromBytes<uint8_t>(proto.logs(group)));
    if (!log) return false;
    knowledge.logs[group] = std::move(*log);
  }
  for (int m = 0; m < layout.motivation_count; ++m) {
    if (!DecodeFits(proto.motivations(m), knowledge.logs, knowledge.motivations[m])) return false;
  }
  return DecodeFloor(layout, proto.floor(), knowledge.floor) &&
         DecodeTrials(layout, proto.trials(), knowledge.trials);
}

}  // namespace mhics::internal
