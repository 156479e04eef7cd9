#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/engine/internal/actor_critic/reward_cap.h"

namespace mhics::internal {
namespace {

enum RuleKind : uint32_t { kAuthoredRule, kDiscoveredRule, kFallbackRule };

// The parts of MotivationState.traits.
constexpr uint32_t kReviewTrait = 4;
constexpr uint32_t kLiteralTrait = 16;

using Counts = std::array<Count, 3>;

// Covering rules and the room that RuleLimit leaves can take a system past kMaxRules.
constexpr int kMaxStoredRules = 2 * kMaxRules + kMaxActions;

void EncodeMean(const RunningMean& mean, v1::MeanState& proto) {
  proto.set_mean(mean.mean);
  proto.set_samples(mean.samples);
}

RunningMean DecodeMean(const v1::MeanState& proto) { return {proto.mean(), proto.samples()}; }

void EncodeChannel(const ChannelCritic& channel, v1::ChannelCriticState& proto) {
  proto.mutable_effects()->Add(channel.effects.begin(), channel.effects.end());
  proto.mutable_squares()->Add(channel.squares.begin(), channel.squares.end());
  proto.set_timed(channel.timed);
  proto.set_choices(channel.choices);
  EncodeMean(channel.variance, *proto.mutable_variance());
  proto.set_squared_expectation(channel.squared_expectation);
  proto.set_squared_shares(channel.squared_shares);
}

bool IsBoundedSquare(double square) { return IsBounded(std::sqrt(square)); }

bool DecodeChannel(const v1::ChannelCriticState& proto, ChannelCritic& channel) {
  if (proto.effects_size() != kPhases || proto.squares_size() != kPhases) return false;
  channel = {.timed = proto.timed(),
             .choices = proto.choices(),
             .variance = DecodeMean(proto.variance()),
             .squared_expectation = proto.squared_expectation(),
             .squared_shares = proto.squared_shares()};
  std::copy_n(proto.effects().begin(), kPhases, channel.effects.begin());
  std::copy_n(proto.squares().begin(), kPhases, channel.squares.begin());
  return AllBounded(channel.effects) &&
         std::all_of(channel.squares.begin(), channel.squares.end(), IsBoundedSquare) &&
         IsBoundedSquare(channel.variance.mean) && IsBoundedSquare(channel.squared_expectation) &&
         IsBoundedSquare(channel.squared_shares);
}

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
  for (const ChannelCritic& channel : critic.channels)
    EncodeChannel(channel, *proto.add_channels());
  proto.set_peak(critic.peak);
  proto.set_updates(critic.updates);
  proto.set_block(critic.drop.block);
  proto.set_block_eventful(critic.drop.eventful);
  proto.set_block_ticks(critic.drop.block_ticks);
  EncodeMean(critic.drop.level, *proto.mutable_block_level());
  EncodeMean(critic.drop.variance, *proto.mutable_block_variance());
  proto.set_alarm(critic.drop.alarm);
  proto.mutable_claims()->Add(critic.reward_cap.claims.begin(), critic.reward_cap.claims.end());
  proto.set_allowance(critic.reward_cap.limit);
}

bool DecodeValues(const Vocabulary& vocabulary, const v1::CriticState& proto, Critic& critic) {
  if (proto.values_with_pivot_size() != proto.values_size()) return false;
  critic.values.reserve(proto.values_size());
  for (int i = 0; i < proto.values_size(); ++i) {
    critic.values.push_back({proto.values(i), proto.values_with_pivot(i)});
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
  if (!DecodeValues(layout.vocabulary, proto, critic)) return false;
  critic.reward = DecodeMean(proto.reward());
  for (const v1::ChannelCriticState& channel : proto.channels()) {
    if (!DecodeChannel(channel, critic.channels.emplace_back())) return false;
  }
  critic.peak = proto.peak();
  critic.updates = proto.updates();
  critic.drop = {proto.block(),
                 proto.block_ticks(),
                 proto.block_eventful(),
                 DecodeMean(proto.block_level()),
                 DecodeMean(proto.block_variance()),
                 proto.alarm()};
  critic.reward_cap = {{proto.claims().begin(), proto.claims().end()}, proto.allowance()};
  const bool started = !critic.channels.empty();
  return proto.values_size() == (started ? layout.vocabulary.own_literals() : 0) &&
         proto.channels_size() == (started ? layout.channel_count() : 0) && critic.peak >= 0 &&
         IsBoundedSquare(critic.drop.variance.mean) &&
         critic.reward_cap.claims.size() <= actor_critic::kClaimsRemembered &&
         AllBounded(critic.reward_cap.claims) &&
         IsBounded(critic.reward.mean, critic.peak, critic.drop.block, critic.drop.level.mean,
                   critic.drop.alarm, critic.reward_cap.limit);
}

// The index has the conditions by literal; this sorts them by rule. Returns each rule's number of
// literals.
std::vector<uint32_t> EncodeConditions(const Vocabulary& vocabulary,
                                       const ConditionIndex& conditions,
                                       v1::MotivationState& proto) {
  std::vector<std::pair<int, int>> listed;  // Rule and literal.
  listed.reserve(4 * static_cast<size_t>(conditions.size()));
  std::vector<uint32_t> counts(conditions.size());
  for (int word = 0; word < conditions.words(); ++word) {
    const auto list = [&](uint64_t rules, int literal) {
      ForEachBit(&rules, 1, [&](int bit) {
        listed.emplace_back(word * 64 + bit, literal);
        ++counts[word * 64 + bit];
      });
    };
    for (int perception = 0; perception < vocabulary.perceptions(); ++perception) {
      const int unknown = vocabulary.Literal(perception, kUnknown);
      const uint64_t reading = conditions.All<1>(word)[0] & ~conditions.Accepting(unknown, word);
      uint64_t accepting_none = reading;
      for (int literal = unknown + 1; literal <= unknown + vocabulary.values(perception);
           ++literal) {
        list(reading & conditions.Accepting(literal, word), literal);
        accepting_none &= ~conditions.Accepting(literal, word);
      }
      list(accepting_none, unknown);
    }
  }
  std::vector<uint32_t> next(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), next.begin(), 0U);
  uint32_t* const literals = Extend(listed.size(), *proto.mutable_literals());
  for (const auto& [rule, literal] : listed) literals[next[rule]++] = literal;
  return counts;
}

bool DecodeConditions(const Vocabulary& vocabulary, std::span<const uint32_t> literals,
                      bool takes_target, Conditions& conditions) {
  conditions.clear();
  const int end = takes_target ? vocabulary.literals() : vocabulary.own_literals();
  int perception = 0;
  int64_t previous = -1;
  for (const int64_t literal : literals) {
    if (literal <= previous || literal >= end) return false;
    while (literal >= vocabulary.Literal(perception + 1, kUnknown)) ++perception;
    if (previous < vocabulary.Literal(perception, kUnknown)) {
      conditions.push_back(vocabulary.ConditionOn(perception));
    }
    const int sensed = static_cast<int>(literal) - vocabulary.Literal(perception, kUnknown);
    if (sensed != kUnknown) conditions.back().values.push_back(sensed - 1);
    previous = literal;
  }
  return true;
}

void EncodeEvalRecords(const ClassifierSystem& rules, v1::MotivationState& proto) {
  uint32_t serial = 0;
  for (int rule = 0; rule < rules.size(); ++rule) {
    proto.add_serial_gaps(rules.eval_record(rule).serial - serial);
    serial = rules.eval_record(rule).serial + 1;
    proto.add_evals(rules.eval_record(rule).eval);
  }
  proto.set_next_serial(rules.next_serial());
}

bool DecodeEvalRecords(const v1::MotivationState& proto, ClassifierSystem& rules) {
  if (proto.serial_gaps_size() != rules.size() || proto.evals_size() != rules.size()) return false;
  uint64_t serial = 0;
  for (int rule = 0; rule < rules.size(); ++rule, ++serial) {
    serial += proto.serial_gaps(rule);
    rules.eval_record(rule) = {static_cast<uint32_t>(serial), proto.evals(rule)};
  }
  rules.set_next_serial(proto.next_serial());
  return serial <= proto.next_serial() && AllBounded(proto.evals()) &&
         std::all_of(proto.tallies().begin(), proto.tallies().end(),
                     [](uint32_t word) { return IsBounded(std::bit_cast<float>(word)); });
}

void EncodeRules(const Layout& layout, const ClassifierSystem& rules, v1::MotivationState& proto) {
  FillColumn(rules.votes(), *proto.mutable_actions(), &Vote::action);
  FillColumn(rules.votes(), *proto.mutable_strengths(), &Vote::strength);
  const std::vector<uint32_t> literals =
      EncodeConditions(layout.vocabulary, rules.conditions(), proto);
  uint32_t* const traits = Extend(rules.size(), *proto.mutable_traits());
  proto.mutable_tallied()->Reserve(rules.tally_count());
  proto.mutable_tallies()->Reserve(static_cast<int>(rules.tallies().size()));
  std::vector<Counts> counts(rules.size());
  for (int rule = 0; rule < rules.size(); ++rule) {
    const RuleRecord& record = rules.record(rule);
    const RuleKind discovered = rules.IsFallback(rule) ? kFallbackRule : kDiscoveredRule;
    traits[rule] = (rules.IsAuthored(rule) ? kAuthoredRule : discovered) +
                   kReviewTrait * record.reviews + kLiteralTrait * literals[rule];
    if (record.listed != RuleRecord::kNone) {
      while (proto.listings_size() < rule) proto.add_listings(0);
      proto.add_listings(record.listed + 1);
    }
    counts[rule] = {record.use, record.evidence, record.experience};
    const TallyView tally = rules.tally(rule);
    if (tally.empty()) continue;
    proto.add_tallied(rule);
    std::copy(tally.begin(), tally.end(), Extend(tally.size(), *proto.mutable_tallies()));
  }
  ToBytes<Counts>(counts, *proto.mutable_counts());
  if (layout.traits.initial_eval) EncodeEvalRecords(rules, proto);
}

bool ColumnsFit(const v1::MotivationState& proto) {
  const int count = proto.actions_size();
  return count <= kMaxStoredRules && proto.strengths_size() == count &&
         proto.traits_size() == count && proto.listings_size() <= count &&
         proto.counts().size() == count * sizeof(Counts) && AllBounded(proto.strengths());
}

bool DecodeTallies(const v1::MotivationState& proto, ClassifierSystem& rules) {
  if (proto.tallies_size() != int64_t{proto.tallied_size()} * rules.tally_size()) return false;
  auto next = proto.tallies().begin();
  for (const int64_t rule : proto.tallied()) {
    if (rule >= rules.size() || !rules.tally(static_cast<int>(rule)).empty()) return false;
    std::copy_n(next, rules.tally_size(), rules.OpenTally(static_cast<int>(rule)).begin());
    next += rules.tally_size();
  }
  return true;
}

bool DecodeRules(const Layout& layout, const MotivationSpec& motivation,
                 const v1::MotivationState& proto, ClassifierSystem& rules) {
  if (!ColumnsFit(proto)) return false;
  std::span<const uint32_t> literals(proto.literals().data(), proto.literals_size());
  const std::vector<Counts> counts = FromBytes<Counts>(proto.counts());
  RuleSpec spec;
  for (int rule = 0; rule < proto.actions_size(); ++rule) {
    const uint32_t kind = proto.traits(rule) % kReviewTrait;
    const uint32_t count = proto.traits(rule) / kLiteralTrait;
    const uint32_t listing = rule < proto.listings_size() ? proto.listings(rule) : 0;
    if (proto.actions(rule) >= static_cast<uint32_t>(layout.action_count) || kind > kFallbackRule ||
        listing > motivation.rules.size() || count > literals.size()) {
      return false;
    }
    spec.action = static_cast<int>(proto.actions(rule));
    spec.strength = proto.strengths(rule);
    spec.origin = kind == kAuthoredRule ? Origin::kAuthored : Origin::kDiscovered;
    spec.fallback = kind == kFallbackRule;
    if (!DecodeConditions(layout.vocabulary, literals.first(count),
                          layout.actions[spec.action].takes_target, spec.when)) {
      return false;
    }
    literals = literals.subspan(count);
    RuleRecord& record = rules.record(rules.Add(layout, spec));
    record.listed = static_cast<int16_t>(static_cast<int>(listing) - 1);
    record.use = counts[rule][0];
    record.evidence = counts[rule][1];
    record.experience = counts[rule][2];
    record.reviews = static_cast<uint8_t>(proto.traits(rule) % kLiteralTrait / kReviewTrait);
  }
  return literals.empty() && DecodeTallies(proto, rules) &&
         (!layout.traits.initial_eval || DecodeEvalRecords(proto, rules));
}

}  // namespace

void EncodeKnowledge(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto) {
  for (const MotivationKnowledge& known : knowledge.motivations) {
    v1::MotivationState& motivation = *proto.add_motivations();
    EncodeRules(layout, known.rules, motivation);
    EncodeCritic(known.critic, *motivation.mutable_critic());
  }
  proto.mutable_salts()->Add(knowledge.noise_seeds.begin(),
                             knowledge.noise_seeds.begin() + layout.action_count);
  proto.set_obeys_explore(!knowledge.trained_anywhere);
}

std::optional<Knowledge> DecodeKnowledge(const Archetype& archetype,
                                         const v1::KnowledgeState& proto) {
  const Layout& layout = archetype.layout();
  if (proto.motivations_size() != layout.motivation_count ||
      proto.salts_size() != layout.action_count) {
    return std::nullopt;
  }
  Knowledge knowledge = EmptyKnowledge(archetype.spec(), layout);
  for (int m = 0; m < layout.motivation_count; ++m) {
    MotivationKnowledge& known = knowledge.motivations[m];
    if (!DecodeRules(layout, archetype.spec().motivations[m], proto.motivations(m), known.rules) ||
        !DecodeCritic(layout, proto.motivations(m).critic(), known.critic)) {
      return std::nullopt;
    }
  }
  std::copy(proto.salts().begin(), proto.salts().end(), knowledge.noise_seeds.begin());
  SeedIdling(layout, knowledge);
  knowledge.trained_anywhere = !proto.obeys_explore();
  return knowledge;
}

}  // namespace mhics::internal
