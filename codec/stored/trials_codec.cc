#include <utility>
#include <vector>

#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/engine/internal/trials/ideas.h"
#include "mhics/engine/internal/trials/race.h"

namespace mhics::internal {
namespace {

bool DecodeTrial(const Layout& layout, const v1::TrialState& proto, Trial& trial) {
  const std::optional<AbTest> test =
      AbTest::FromNumbers({proto.buckets().data(), static_cast<size_t>(proto.buckets_size())});
  if (!test || proto.stage() > static_cast<uint32_t>(Trial::Stage::kAdopted) ||
      proto.sums_size() != 4 * layout.motivation_count) {
    return false;
  }
  trial = {.stage = static_cast<Trial::Stage>(proto.stage()),
           .epoch = proto.epoch(),
           .key = proto.key(),
           .test = *test,
           .gains = {proto.gains().begin(), proto.gains().end()},
           .evidence = proto.evidence(),
           .retests = proto.retests()};
  for (int i = 0; i < proto.sums_size(); i += 4) {
    trial.sums.push_back({proto.sums(i), proto.sums(i + 1), proto.sums(i + 2), proto.sums(i + 3)});
  }
  return proto.gains_size() == (trial.adopted() ? layout.motivation_count : 0) &&
         AllBounded(proto.buckets()) && AllBounded(proto.sums()) && AllBounded(proto.gains()) &&
         IsBounded(trial.evidence) && DecodeVariation(layout, proto.variation(), trial.variation);
}

}  // namespace

void EncodeVariation(const Layout& layout, const Variation& variation, v1::VariationState& proto) {
  proto.set_of_personality(variation.of_personality);
  proto.set_subject(variation.subject);
  proto.set_raises(variation.raises);
  const Vocabulary& vocabulary = layout.vocabulary;
  for (const Condition& condition : variation.when) {
    for (const int value : condition.values) {
      proto.add_literals(vocabulary.Literal(vocabulary.PerceptionOf(condition), value + 1));
    }
  }
}

bool DecodeVariation(const Layout& layout, const v1::VariationState& proto, Variation& variation) {
  const int subjects = proto.of_personality() ? layout.motivation_count : layout.action_count;
  if (std::cmp_greater_equal(proto.subject(), subjects)) return false;
  variation = {proto.of_personality(), static_cast<int>(proto.subject()), proto.raises()};
  return DecodeConditions(
      layout.vocabulary, {proto.literals().data(), static_cast<size_t>(proto.literals_size())},
      !variation.of_personality && layout.actions[variation.subject].takes_target, variation.when);
}

void EncodeTrials(const Layout& layout, const Trials& trials, v1::TrialsState& proto) {
  for (const Trial& trial : trials.all) {
    v1::TrialState& state = *proto.add_trials();
    EncodeVariation(layout, trial.variation, *state.mutable_variation());
    state.set_stage(static_cast<uint32_t>(trial.stage));
    state.set_epoch(trial.epoch);
    state.set_key(trial.key);
    state.mutable_buckets()->Add(trial.test.numbers().begin(), trial.test.numbers().end());
    for (const auto& sums : trial.sums) state.mutable_sums()->Add(sums.begin(), sums.end());
    state.mutable_gains()->Add(trial.gains.begin(), trial.gains.end());
    state.set_evidence(trial.evidence);
    state.set_retests(trial.retests);
  }
  ToBytes<uint8_t>(trials.staleness, *proto.mutable_staleness());
  proto.set_least_wait(trials.least_wait);
  proto.set_epoch(trials.epoch);
  proto.set_longest(trials.longest);
  proto.set_tried(trials.tried);
  proto.set_harmful(trials.harmful);
  for (const RunningMean& mean : trials.means) EncodeMean(mean, *proto.add_means());
  for (const RunningMean& mean : trials.variances) EncodeMean(mean, *proto.add_variances());
}

bool DecodeTrials(const Layout& layout, const v1::TrialsState& proto, Trials& trials) {
  if (std::cmp_greater(proto.trials_size(), kMaxTrials) ||
      proto.staleness().size() > kMaxStaleness || proto.means_size() != proto.variances_size() ||
      (!proto.means().empty() && proto.means_size() != layout.motivation_count + 1)) {
    return false;
  }
  trials = {.epoch = proto.epoch(),
            .longest = proto.longest(),
            .tried = proto.tried(),
            .harmful = proto.harmful(),
            .staleness = FromBytes<uint8_t>(proto.staleness()),
            .least_wait = proto.least_wait()};
  for (const v1::TrialState& state : proto.trials()) {
    if (!DecodeTrial(layout, state, trials.all.emplace_back())) return false;
  }
  for (int i = 0; i < proto.means_size(); ++i) {
    trials.means.push_back(DecodeMean(proto.means(i)));
    trials.variances.push_back(DecodeMean(proto.variances(i)));
    if (!IsBounded(proto.means(i).mean(), std::sqrt(proto.variances(i).mean()))) return false;
  }
  return IsBounded(trials.longest, trials.least_wait);
}

}  // namespace mhics::internal
