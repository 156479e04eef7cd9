// A log's choices as examples for one motivation's regression. A rule's feature in an example is
// the sum of the shares of the rivals that it matches. Shares average 0 in every situation, so what
// a situation is worth in itself adds noise to a fit, but no bias.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_EXAMPLES_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_EXAMPLES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "mhics/engine/internal/state/knowledge.h"

namespace mhics::internal::actor_critic {

// What one refit works on.
struct Subject {
  const Layout& layout;
  int motivation;
  int group;
  const ChoiceLog& log;
  const Fit& fit;
};

class Examples {
 public:
  struct Feature {
    int rule = 0;
    float value = 0;      // Times the number of choices that the example stands for.
    uint64_t rivals = 0;  // A bit for each one that the rule matches.
  };

  // `rules` may have more rules than the motivation, to be tried on the choices.
  Examples(const Subject& subject, const ClassifierSystem& rules);

  // Goes to the next choice that the motivation has a use for. Returns false at the end.
  bool Next();

  uint32_t position() const { return read_ - 1; }  // In the log.
  const LoggedChoice& choice() const { return choice_; }
  std::span<const Feature> features() const { return features_; }
  float going_on() const { return going_on_; }  // The feature of the incumbents.
  const Phases& errors() const { return errors_; }
  // One over the number of choices that it stands for.
  float rarity() const { return 1.0F / static_cast<float>(1 << choice_.thinning); }
  // The errors as the last fit blended them, and what its effects leave of that.
  float advantage() const { return advantage_; }
  float residual() const { return residual_; }

 private:
  void Match();

  const Subject& subject_;
  const ClassifierSystem& rules_;
  ChoiceLog::Reader reader_;
  uint32_t read_ = 0;
  LoggedChoice choice_;
  Eligibility eligible_;
  std::vector<Feature> features_;
  std::vector<int> places_;  // By rule: its position in features_, or -1.
  float going_on_ = 0;
  Phases errors_ = {};
  float advantage_ = 0;
  float residual_ = 0;
};

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_EXAMPLES_H_
