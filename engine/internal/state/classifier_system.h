// Level II: the rules of one motivation.

#ifndef MHICS_ENGINE_INTERNAL_STATE_CLASSIFIER_SYSTEM_H_
#define MHICS_ENGINE_INTERNAL_STATE_CLASSIFIER_SYSTEM_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/base/condition_index.h"
#include "mhics/engine/internal/base/fingerprint.h"
#include "mhics/engine/internal/base/short_numbers.h"
#include "mhics/engine/internal/state/layout.h"

namespace mhics::internal {

// What selection reads of a rule. Apart from the rest, so that it fills few cache lines.
struct Vote {
  float strength = 0;
  int16_t action = 0;
  int16_t tally = -1;  // Its position, if the rule has one.

  bool operator==(const Vote&) const = default;
};

// A full brain has 600 of these, so every byte counts.
struct RuleRecord {
  static constexpr int16_t kNone = -1;

  Count use = 0;
  Count significance = 0;  // actor_critic: its effect in the last fit, in standard errors.
  Count experience = 0;    // actor_critic: the sum of its squared shares since the last reheat.
  int16_t listed = kNone;  // Position among the archetype's rules for this motivation.
  uint8_t conditions = 0;  // 255 stands for any more.

  bool operator==(const RuleRecord&) const = default;
};

// What the archetype gives a rule. The rest of its strength is learned.
inline float AuthoredStrength(const Layout& layout, int motivation, const RuleRecord& record) {
  return record.listed == RuleRecord::kNone ? 0 : layout.listed[motivation][record.listed].strength;
}

// What is left of a listed rule's prior, which fades with its experience.
inline float PriorOf(const Layout& layout, int motivation, const RuleRecord& record) {
  if (record.listed == RuleRecord::kNone) return kNoPrior;
  const float prior = layout.listed[motivation][record.listed].prior;
  const double faded = record.experience / (kCountUnit * layout.traits.prior_experience);
  return prior == kNoPrior ? prior : static_cast<float>(std::max(0.0, prior - faded));
}

// What a learner that evaluates rules after a delay keeps of each; see LearnerTraits::initial_eval.
struct EvalRecord {
  uint32_t serial = 0;  // Ascends with position, and outlasts deletions of other rules.
  float eval = 0;

  bool operator==(const EvalRecord&) const = default;
};

// Stretches of time around the end of a chosen action. See actor_critic/timing.h.
inline constexpr int kPhases = 5;
using Phases = std::array<float, kPhases>;

// What a learner that fits strengths to logged choices keeps of each rule; see LearnerTraits::fits.
// An effect is how much more reward follows a choice for the rule's matching it.
struct Estimate {
  float effect = 0;   // In the last fit.
  float carried = 0;  // The part of its strength for which the evidence is gone. It fades.

  bool operator==(const Estimate&) const = default;
};

// By the choices that have left the log: a rule's effect in each phase, and their squared shares.
struct Folded {
  Phases effects = {};
  float weight = 0;

  bool operator==(const Folded&) const = default;
};

struct FoldedRule {
  int32_t rule = 0;
  Folded folded;

  bool operator==(const FoldedRule&) const = default;
};

// The evidence that a learner gathers for specializing one rule. What its words mean is up to the
// learner.
using Tally = std::span<uint32_t>;
using TallyView = std::span<const uint32_t>;

// Which rules are eligible in one situation. Slot 0 holds the rules of actions that take no target,
// and slot i + 1 those that match target i.
class Eligibility {
 public:
  template <typename Visit>
  void ForEachRule(int slot, Visit visit) const {
    ForEachBit(Slot(slot), words_, visit);
  }
  const uint64_t* Slot(int slot) const { return bits_.data() + static_cast<size_t>(slot) * words_; }
  bool Has(int slot, int rule) const { return (Slot(slot)[rule / 64] >> (rule % 64)) & 1; }
  int slots() const { return slots_; }

 private:
  friend class ClassifierSystem;

  int slots_ = 0;
  int words_ = 0;
  std::vector<uint64_t> bits_;
};

// Rules are numbered from the oldest. Every call takes the layout that the system was made with.
class ClassifierSystem {
 public:
  explicit ClassifierSystem(const Layout& layout);

  int size() const { return static_cast<int>(votes_.size()); }
  const Vote& vote(int rule) const { return votes_[rule]; }
  std::span<const Vote> votes() const { return votes_; }
  float& strength(int rule) {
    fingerprint_.Forget();
    return votes_[rule].strength;
  }
  const RuleRecord& record(int rule) const { return records_[rule]; }
  RuleRecord& record(int rule) { return records_[rule]; }
  std::span<const uint64_t> kinds() const { return kinds_.bits(); }
  const EvalRecord& eval_record(int rule) const { return eval_records_[rule]; }
  EvalRecord& eval_record(int rule) { return eval_records_[rule]; }
  const Estimate& estimate(int rule) const { return estimates_[rule]; }
  Estimate& estimate(int rule) { return estimates_[rule]; }
  std::span<const Estimate> estimates() const { return estimates_; }
  // Only the rules of a fit have one that is not all 0, so they are kept sparsely.
  Folded folded(int rule) const;
  void set_folded(int rule, const Folded& folded);
  std::span<const FoldedRule> folded_rules() const { return folded_; }
  const ConditionIndex& conditions() const { return conditions_; }

  // All that selection reads of the rules, into a ByteWriter or a Fingerprint.
  template <typename Sink>
  void WriteVotes(Sink& out) const {
    out.Values(conditions_.bits());
    out.Values(kinds_.bits());
    out.Values(votes_);
  }
  uint64_t fingerprint() const {
    return fingerprint_.Get([this] {
      Fingerprint fingerprint;
      WriteVotes(fingerprint);
      return fingerprint.value();
    });
  }

  // If the rule's use has no room for `more`, every use is halved first.
  void AddUse(int rule, int more) {
    if (records_[rule].use + more > kMaxCount) [[unlikely]] {
      for (RuleRecord& record : records_) record.use /= 2;
    }
    AddUpTo(kMaxCount, more, records_[rule].use);
  }

  int GroupOf(const Layout& layout, int rule) const {
    return layout.actions[vote(rule).action].group;
  }
  bool IsAuthored(int rule) const { return kinds_.Get(kAuthoredRow, rule); }
  bool IsFallback(int rule) const { return kinds_.Get(kFallbackRow, rule); }
  bool IsCovering(int rule) const { return !IsAuthored(rule) && record(rule).conditions == 0; }
  // Deletion spares these.
  bool IsPermanent(int rule) const { return IsAuthored(rule) || IsCovering(rule); }
  // By EvalRecord::serial: the rule's position, or -1 if it was deleted.
  int Find(uint32_t serial) const;
  // Without its name, which the archetype has.
  RuleSpec Spec(const Layout& layout, int rule) const;

  void Match(const Layout& layout, const Situation& situation, Eligibility& eligible) const;

  // As Eligibility::ForEachRule, for the authored ones alone.
  template <typename Visit>
  void ForEachAuthored(const Eligibility& eligible, int slot, Visit visit) const {
    for (int word = 0; word < eligible.words_; ++word) {
      const uint64_t authored = eligible.Slot(slot)[word] & kinds_.Row(kAuthoredRow)[word];
      ForEachBit(&authored, 1, [&](int bit) { visit(word * 64 + bit); });
    }
  }

  // One word of the rules of `action` that are eligible in `slot`.
  uint64_t RulesOf(int action, const Eligibility& eligible, int slot, int word) const {
    return eligible.Slot(slot)[word] & kinds_.Row(kActionRows + action)[word];
  }

  // Takes the rules that another system's WriteVotes gave, with blank records and no tallies.
  void Assign(const Layout& layout, std::vector<uint64_t> conditions, std::vector<uint64_t> kinds,
              std::vector<Vote> votes);
  // Each returns the new rule. `spec.strength` must be set.
  int Add(const Layout& layout, const RuleSpec& spec);
  int Specialize(const Layout& layout, int parent, int perception, Sensed value, float strength);
  // The rule equal to the one that Specialize would add, or -1.
  int FindSpecialization(const Layout& layout, int parent, int perception, Sensed value) const;
  // Deletes every rule but those listed, which must ascend.
  void Keep(const std::vector<int>& rules);
  // Cuts every strength to a fifth, and empties the tallies.
  void Weaken();

  int tally_size() const { return tally_size_; }
  int tally_count() const { return static_cast<int>(tally_owners_.size()); }
  // Empty if the rule has none. Opening or closing any tally invalidates the span.
  Tally tally(int rule) {
    if (vote(rule).tally < 0) return {};
    return {tallies_.data() + TallyOffset(vote(rule).tally), TallyOffset(1)};
  }
  TallyView tally(int rule) const {
    if (vote(rule).tally < 0) return {};
    return {tallies_.data() + TallyOffset(vote(rule).tally), TallyOffset(1)};
  }
  Tally OpenTally(int rule);  // Of zeros. The rule must have none.
  void CloseTally(int rule);

  uint32_t next_serial() const { return next_serial_; }
  void set_next_serial(uint32_t serial) { next_serial_ = serial; }

  size_t HeapBytes() const;
  bool operator==(const ClassifierSystem&) const = default;

 private:
  // Rows of kinds_: rules whose action takes a target, authored rules, fallbacks, and each action's
  // rules.
  static constexpr int kTargetedRow = 0;
  static constexpr int kAuthoredRow = 1;
  static constexpr int kFallbackRow = 2;
  static constexpr int kActionRows = 3;

  template <size_t kWords>
  void MatchBlock(const Vocabulary& vocabulary, const Situation& situation, int word,
                  uint64_t* slots) const;
  int Append(const Layout& layout, int action, float strength, int conditions, bool authored,
             bool fallback);
  size_t TallyOffset(int tally) const { return static_cast<size_t>(tally) * tally_size_; }

  ConditionIndex conditions_;
  BitMatrix kinds_;
  std::vector<Vote> votes_;
  KeptFingerprint fingerprint_;
  std::vector<RuleRecord> records_;
  std::vector<EvalRecord> eval_records_;  // For every rule, or none.
  std::vector<Estimate> estimates_;       // Likewise.
  std::vector<FoldedRule> folded_;        // Ascending.
  uint32_t next_serial_ = 0;
  int tally_size_;
  std::vector<uint32_t> tallies_;
  std::vector<int16_t> tally_owners_;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_CLASSIFIER_SYSTEM_H_
