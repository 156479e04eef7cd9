#include "mhics/engine/internal/actor_critic/regression.h"

#include <cmath>
#include <utility>

namespace mhics::internal::actor_critic {

NormalEquations& NormalEquations::operator+=(const NormalEquations& other) {
  for (size_t i = 0; i < cells_.size(); ++i) cells_[i] += other.cells_[i];
  return *this;
}

Regression::Regression(NormalEquations equations, double ridge)
    : swept_(std::move(equations)), ridge_(ridge), in_model_(terms()) {
  for (int term = 0; term < terms(); ++term) swept_[term][term] += ridge;
}

// Among the model's terms the matrix is the negated inverse, and their phases are their
// coefficients. Among the others it holds what the model leaves unexplained.
void Regression::Toggle(int term) {
  const int width = terms() + kPhases;
  double* const pivot_row = swept_[term];
  const double inverse = 1 / pivot_row[term];
  const double scale = Has(term) ? -inverse : inverse;
  for (int phase = 0; phase < kPhases; ++phase) {
    explained_[phase] += swept_.phases(term)[phase] * swept_.phases(term)[phase] * inverse;
  }
  for (int other = 0; other < terms(); ++other) {
    double* const row = swept_[other];
    const double product = row[term];
    if (other == term || product == 0) continue;
    for (int i = 0; i < width; ++i) row[i] -= product * inverse * pivot_row[i];
    row[term] = product * scale;
  }
  for (int i = 0; i < width; ++i) pivot_row[i] *= scale;
  pivot_row[term] = -inverse;
  in_model_[term] ^= 1;
}

double Regression::Response(int term, const Phases& blend) const {
  double sum = 0;
  for (int phase = 0; phase < kPhases; ++phase) sum += blend[phase] * swept_.phases(term)[phase];
  return sum;
}

double Regression::Effect(int term, const Phases& blend) const {
  return Has(term) ? Response(term, blend) : Response(term, blend) / swept_[term][term];
}

double Regression::Explained(int term, const Phases& blend) const {
  const double response = Response(term, blend);
  return response * response / std::abs(swept_[term][term]);
}

double Regression::ExplainedBeside(int leaving, int entering, const Phases& blend) const {
  const double overlap = swept_[leaving][entering] / swept_[entering][entering];
  const double effect = Response(leaving, blend) - overlap * Response(entering, blend);
  return effect * effect / (overlap * swept_[leaving][entering] - swept_[leaving][leaving]);
}

double Regression::DegreesOfFreedom() const {
  double sum = 0;
  for (int term = 0; term < terms(); ++term) sum += Has(term) ? 1 + ridge_ * swept_[term][term] : 0;
  return sum;
}

}  // namespace mhics::internal::actor_critic
