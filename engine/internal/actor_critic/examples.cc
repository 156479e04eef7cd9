#include "mhics/engine/internal/actor_critic/examples.h"

#include <cmath>
#include <numeric>

#include "mhics/engine/internal/actor_critic/timing.h"

namespace mhics::internal::actor_critic {
namespace {

// In standard deviations. A jackpot is still large; a bug in the game's score is no larger.
constexpr float kMaxAdvantage = 16;

}  // namespace

Examples::Examples(const Subject& subject, const ClassifierSystem& rules)
    : subject_(subject),
      rules_(rules),
      reader_(subject.layout, subject.log),
      places_(rules.size(), -1) {}

bool Examples::Next() {
  while (reader_.Next(choice_)) {
    const LoggedErrors errors = choice_.errors[subject_.motivation];
    if (read_++ < subject_.fit.used_up || !errors.has_value()) continue;
    errors_ = errors.value();
    const Phases blend = BlendOf(subject_.fit);
    advantage_ = std::inner_product(errors_.begin(), errors_.end(), blend.begin(), 0.0F);
    const float limit = kMaxAdvantage * subject_.fit.deviation;
    if (limit > 0 && std::abs(advantage_) > limit) {
      const float cut = limit / std::abs(advantage_);
      for (float& error : errors_) error *= cut;
      advantage_ *= cut;
    }
    Match();
    float expected = going_on_ * subject_.fit.going_on.effect;
    for (const Feature& feature : features_) {
      expected += feature.value * rules_.estimate(feature.rule).effect;
    }
    residual_ = advantage_ - expected * rarity();
    return true;
  }
  return false;
}

void Examples::Match() {
  for (const Feature& feature : features_) places_[feature.rule] = -1;
  features_.clear();
  going_on_ = 0;
  rules_.Match(subject_.layout, choice_.situation(subject_.layout.vocabulary), eligible_);
  for (size_t i = 0; i < choice_.rivals.size(); ++i) {
    const LoggedChoice::Rival rival = choice_.rivals[i];
    const float share = static_cast<float>(rival.units) * (1.0F / LoggedChoice::kUnit);
    going_on_ += rival.incumbent ? share : 0;
    for (int word = 0; word < rules_.conditions().words(); ++word) {
      const uint64_t matching = rules_.RulesOf(rival.action, eligible_, rival.slot, word);
      ForEachBit(&matching, 1, [&](int bit) {
        int& place = places_[word * 64 + bit];
        if (place < 0) {
          place = static_cast<int>(features_.size());
          features_.push_back({.rule = word * 64 + bit});
        }
        features_[place].value += share;
        features_[place].rivals |= uint64_t{1} << i;
      });
    }
  }
}

}  // namespace mhics::internal::actor_critic
