// Least squares for the five phases at once, in a form that lets terms enter and leave cheaply: the
// sweep operator on the normal equations.

#ifndef MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REGRESSION_H_
#define MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REGRESSION_H_

#include <cstdint>
#include <vector>

#include "mhics/engine/internal/state/classifier_system.h"

namespace mhics::internal::actor_critic {

// A row for each term: its products with every term, and then with each phase.
class NormalEquations {
 public:
  explicit NormalEquations(int terms)
      : terms_(terms), cells_(static_cast<size_t>(terms) * (terms + kPhases)) {}

  int terms() const { return terms_; }
  double* operator[](int term) { return &cells_[static_cast<size_t>(term) * (terms_ + kPhases)]; }
  const double* operator[](int term) const {
    return &cells_[static_cast<size_t>(term) * (terms_ + kPhases)];
  }
  double* phases(int term) { return (*this)[term] + terms_; }
  const double* phases(int term) const { return (*this)[term] + terms_; }

  NormalEquations& operator+=(const NormalEquations& other);

 private:
  int terms_;
  std::vector<double> cells_;
};

// A ridge regression on some of the terms, which are the model. It starts with none. A `blend`
// gives each phase its weight in the response.
class Regression {
 public:
  // `ridge` must be above 0.
  Regression(NormalEquations equations, double ridge);

  int terms() const { return swept_.terms(); }
  bool Has(int term) const { return in_model_[term] != 0; }
  void Toggle(int term);

  // The coefficient that a term has, or would get by entering.
  double Effect(int term, const Phases& blend) const;
  // How much of the sum of squares a term explains, or would.
  double Explained(int term, const Phases& blend) const;
  // What `leaving` would explain, once `entering` had entered.
  double ExplainedBeside(int leaving, int entering, const Phases& blend) const;
  // By the whole model.
  double ExplainedOfPhase(int phase) const { return explained_[phase]; }
  // What the model would explain of pure noise with a variance of 1.
  double DegreesOfFreedom() const;

 private:
  double Response(int term, const Phases& blend) const;

  NormalEquations swept_;
  double ridge_;
  std::vector<uint8_t> in_model_;
  std::array<double, kPhases> explained_ = {};
};

}  // namespace mhics::internal::actor_critic

#endif  // MHICS_ENGINE_INTERNAL_ACTOR_CRITIC_REGRESSION_H_
