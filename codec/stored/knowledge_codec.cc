#include <array>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "mhics/codec/stored/brain_state_codec.h"

namespace mhics::internal {
namespace {

enum RuleKind : uint32_t { kAuthoredRule, kDiscoveredRule, kFallbackRule };

// The parts of MotivationState.traits.
constexpr uint32_t kKindTraits = 4;
constexpr uint32_t kLiteralTrait = 16;

using Counts = std::array<Count, 3>;

// Covering rules and the room that RuleLimit leaves can take a system past kMaxRules.
constexpr int kMaxStoredRules = 2 * kMaxRules + kMaxActions;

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
    const uint32_t kind = proto.traits(rule) % kKindTraits;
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
    record.significance = counts[rule][1];
    record.experience = counts[rule][2];
  }
  return literals.empty() && (!layout.traits.initial_eval ||
                              (DecodeTallies(proto, rules) && DecodeEvalRecords(proto, rules)));
}

}  // namespace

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

void EncodeRules(const Layout& layout, const ClassifierSystem& rules, v1::MotivationState& proto) {
  FillColumn(rules.votes(), *proto.mutable_actions(), &Vote::action);
  FillColumn(rules.votes(), *proto.mutable_strengths(), &Vote::strength);
  const std::vector<uint32_t> literals =
      EncodeConditions(layout.vocabulary, rules.conditions(), proto);
  uint32_t* const traits = Extend(rules.size(), *proto.mutable_traits());
  proto.mutable_tallied()->Reserve(rules.tally_count());
  proto.mutable_tallies()->Reserve(rules.tally_count() * rules.tally_size());
  std::vector<Counts> counts(rules.size());
  for (int rule = 0; rule < rules.size(); ++rule) {
    const RuleRecord& record = rules.record(rule);
    const RuleKind discovered = rules.IsFallback(rule) ? kFallbackRule : kDiscoveredRule;
    traits[rule] =
        (rules.IsAuthored(rule) ? kAuthoredRule : discovered) + kLiteralTrait * literals[rule];
    if (record.listed != RuleRecord::kNone) {
      while (proto.listings_size() < rule) proto.add_listings(0);
      proto.add_listings(record.listed + 1);
    }
    counts[rule] = {record.use, record.significance, record.experience};
    const TallyView tally = rules.tally(rule);
    if (tally.empty()) continue;
    proto.add_tallied(rule);
    std::copy(tally.begin(), tally.end(), Extend(tally.size(), *proto.mutable_tallies()));
  }
  ToBytes<Counts>(counts, *proto.mutable_counts());
  if (layout.traits.initial_eval) EncodeEvalRecords(rules, proto);
}

void EncodeKnowledge(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto) {
  for (const MotivationKnowledge& known : knowledge.motivations) {
    EncodeRules(layout, known.rules, *proto.add_motivations());
  }
  EncodeLearning(layout, knowledge, proto);
  EncodeSalts(layout, knowledge, proto);
}

void EncodeSalts(const Layout& layout, const Knowledge& knowledge, v1::KnowledgeState& proto) {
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
    if (!DecodeRules(layout, archetype.spec().motivations[m], proto.motivations(m),
                     knowledge.motivations[m].rules)) {
      return std::nullopt;
    }
  }
  if (!DecodeLearning(layout, proto, knowledge)) return std::nullopt;
  std::copy(proto.salts().begin(), proto.salts().end(), knowledge.noise_seeds.begin());
  SeedIdling(layout, knowledge);
  knowledge.trained_anywhere = !proto.obeys_explore();
  return knowledge;
}

}  // namespace mhics::internal
