#include "mhics/engine/internal/state/classifier_system.h"

#include <algorithm>

#include "mhics/engine/internal/base/containers.h"

namespace mhics::internal {
namespace {

// In a new vector, which gives back the room of the others.
template <typename T>
void KeepItems(const std::vector<int>& positions, std::vector<T>& items) {
  if (items.empty()) return;
  std::vector<T> kept;
  kept.reserve(positions.size());
  for (const int position : positions) kept.push_back(items[position]);
  items = std::move(kept);
}

}  // namespace

ClassifierSystem::ClassifierSystem(const Layout& layout)
    : conditions_(layout.vocabulary),
      kinds_(kActionRows + layout.action_count),
      tally_size_(layout.traits.tally_size) {}

int ClassifierSystem::Find(uint32_t serial) const {
  const auto found = std::partition_point(eval_records_.begin(), eval_records_.end(),
                                          [&](const EvalRecord& r) { return r.serial < serial; });
  if (found == eval_records_.end() || found->serial != serial) return -1;
  return static_cast<int>(found - eval_records_.begin());
}

Folded ClassifierSystem::folded(int rule) const {
  const auto found = std::ranges::lower_bound(folded_, rule, {}, &FoldedRule::rule);
  return found != folded_.end() && found->rule == rule ? found->folded : Folded();
}

void ClassifierSystem::set_folded(int rule, const Folded& folded) {
  std::erase_if(folded_, [&](const FoldedRule& entry) { return entry.rule == rule; });
  if (folded == Folded()) return;
  MakeRoom(folded_, 1);
  folded_.insert(std::ranges::lower_bound(folded_, rule, {}, &FoldedRule::rule), {rule, folded});
}

RuleSpec ClassifierSystem::Spec(const Layout& layout, int rule) const {
  return {.when = conditions_.ConditionsOf(layout.vocabulary, rule),
          .action = vote(rule).action,
          .strength = vote(rule).strength,
          .origin = IsAuthored(rule) ? Origin::kAuthored : Origin::kDiscovered,
          .fallback = IsFallback(rule)};
}

template <size_t kWords>
void ClassifierSystem::MatchBlock(const Vocabulary& vocabulary, const Situation& situation,
                                  int word, uint64_t* slots) const {
  auto own = conditions_.MatchOwn(vocabulary, situation.own, word, conditions_.All<kWords>(word));
  const uint64_t* targeted = kinds_.Row(kTargetedRow) + word;
  uint64_t* slot = slots + word;
  for (size_t k = 0; k < kWords; ++k) {
    slot[k] = own[k] & ~targeted[k];
    own[k] &= targeted[k];
  }
  const Sensed* target = situation.targets;
  for (int i = 0; i < situation.target_count; ++i, target += vocabulary.target_perceptions()) {
    slot += conditions_.words();
    const auto matching = conditions_.MatchTarget(vocabulary, target, word, own);
    for (size_t k = 0; k < kWords; ++k) slot[k] = matching[k];
  }
}

void ClassifierSystem::Match(const Layout& layout, const Situation& situation,
                             Eligibility& eligible) const {
  const int words = conditions_.words();
  eligible.words_ = words;
  eligible.slots_ = situation.target_count + 1;
  uint64_t* slot = AtLeast(static_cast<size_t>(eligible.slots_) * words, eligible.bits_);
  int matched = 0;
  for (; matched + 3 <= words; matched += 3)
    MatchBlock<3>(layout.vocabulary, situation, matched, slot);
  for (; matched < words; ++matched) MatchBlock<1>(layout.vocabulary, situation, matched, slot);

  const uint64_t* fallbacks = kinds_.Row(kFallbackRow);
  for (int i = 0; i < eligible.slots_; ++i, slot += words) {
    ForEachAuthored(eligible, i, [&](int rule) {
      const uint64_t* rivals = kinds_.Row(kActionRows + vote(rule).action);
      for (int word = 0; word < words; ++word) slot[word] &= ~(rivals[word] & fallbacks[word]);
    });
  }
}

int ClassifierSystem::Append(const Layout& layout, int action, float strength, int conditions,
                             bool authored, bool fallback) {
  fingerprint_.Forget();
  const int rule = kinds_.AddColumn();
  kinds_.Set(kTargetedRow, rule, layout.actions[action].takes_target);
  kinds_.Set(kAuthoredRow, rule, authored);
  kinds_.Set(kFallbackRow, rule, fallback);
  kinds_.Set(kActionRows + action, rule);
  MakeRoom(votes_, 1);
  votes_.push_back({strength, static_cast<int16_t>(action)});
  MakeRoom(records_, 1);
  records_.push_back({.conditions = static_cast<uint8_t>(std::min(conditions, 255))});
  if (layout.traits.initial_eval) {
    MakeRoom(eval_records_, 1);
    eval_records_.push_back({.serial = next_serial_++});
  }
  if (layout.traits.fits) {
    MakeRoom(estimates_, 1);
    estimates_.emplace_back();
  }
  return rule;
}

void ClassifierSystem::Assign(const Layout& layout, std::vector<uint64_t> conditions,
                              std::vector<uint64_t> kinds, std::vector<Vote> votes) {
  *this = ClassifierSystem(layout);
  votes_ = std::move(votes);
  for (Vote& vote : votes_) vote.tally = -1;
  conditions_.Assign(size(), std::move(conditions));
  kinds_.Assign(size(), std::move(kinds));
  records_.resize(size());
  eval_records_.resize(layout.traits.initial_eval ? size() : 0);
  estimates_.resize(layout.traits.fits ? size() : 0);
}

int ClassifierSystem::Add(const Layout& layout, const RuleSpec& spec) {
  conditions_.Add(layout.vocabulary, spec.when, /*unknown_holds=*/false);
  const int rule =
      Append(layout, spec.action, static_cast<float>(spec.strength.value_or(0)),
             static_cast<int>(spec.when.size()), spec.origin == Origin::kAuthored, spec.fallback);
  if (const auto& eval = layout.traits.initial_eval)
    eval_record(rule).eval = static_cast<float>(*eval);
  return rule;
}

int ClassifierSystem::Specialize(const Layout& layout, int parent, int perception, Sensed value,
                                 float strength) {
  const int added = conditions_.Constrains(layout.vocabulary, parent, perception) ? 0 : 1;
  conditions_.AddNarrowed(layout.vocabulary, parent, perception, value);
  return Append(layout, vote(parent).action, strength, record(parent).conditions + added,
                /*authored=*/false, IsFallback(parent));
}

int ClassifierSystem::FindSpecialization(const Layout& layout, int parent, int perception,
                                         Sensed value) const {
  for (int word = conditions_.words() - 1; word >= 0; --word) {
    const uint64_t fallbacks = kinds_.Row(kFallbackRow)[word];
    const uint64_t alike = kinds_.Row(kActionRows + vote(parent).action)[word] &
                           (IsFallback(parent) ? fallbacks : ~fallbacks);
    const uint64_t equal =
        conditions_.EqualToNarrowed(layout.vocabulary, parent, perception, value, word, alike);
    if (equal != 0) return word * 64 + 63 - std::countl_zero(equal);
  }
  return -1;
}

void ClassifierSystem::Keep(const std::vector<int>& rules) {
  for (int rule = 0, kept = 0; rule < size(); ++rule) {
    if (kept < std::ssize(rules) && rules[kept] == rule) {
      ++kept;
    } else {
      CloseTally(rule);
    }
  }
  fingerprint_.Forget();
  conditions_.Keep(rules);
  kinds_.KeepColumns(rules);
  KeepItems(rules, votes_);
  KeepItems(rules, records_);
  KeepItems(rules, eval_records_);
  KeepItems(rules, estimates_);
  for (int rule = 0; rule < size(); ++rule) {
    if (vote(rule).tally >= 0) tally_owners_[vote(rule).tally] = static_cast<int16_t>(rule);
  }
  std::erase_if(folded_, [&](const FoldedRule& entry) {
    return !std::ranges::binary_search(rules, entry.rule);
  });
  for (FoldedRule& entry : folded_) {
    entry.rule = static_cast<int32_t>(std::ranges::lower_bound(rules, entry.rule) - rules.begin());
  }
}

void ClassifierSystem::Weaken() {
  fingerprint_.Forget();
  for (Vote& vote : votes_) vote.strength *= 0.2F;
  std::fill(tallies_.begin(), tallies_.end(), 0);
}

Tally ClassifierSystem::OpenTally(int rule) {
  votes_[rule].tally = static_cast<int16_t>(tally_count());
  tally_owners_.push_back(static_cast<int16_t>(rule));
  MakeRoom(tallies_, tally_size_);
  tallies_.resize(TallyOffset(tally_count()));
  return tally(rule);
}

void ClassifierSystem::CloseTally(int rule) {
  const int16_t freed = votes_[rule].tally;
  if (freed < 0) return;
  const int16_t last = tally_owners_.back();
  if (last != rule) std::copy_n(tally(last).begin(), tally_size_, tally(rule).begin());
  tally_owners_[freed] = last;
  votes_[last].tally = freed;
  votes_[rule].tally = -1;
  tally_owners_.pop_back();
  tallies_.resize(TallyOffset(tally_count()));
}

size_t ClassifierSystem::HeapBytes() const {
  return conditions_.HeapBytes() + kinds_.HeapBytes() +
         HeapBytesOf(votes_, records_, eval_records_, estimates_, folded_, tallies_, tally_owners_);
}

}  // namespace mhics::internal
