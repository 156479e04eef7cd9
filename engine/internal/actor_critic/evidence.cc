#include "mhics/engine/internal/actor_critic/evidence.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mhics::internal::actor_critic {
namespace {

// Just under 1, which keeps the unfolded equations solvable.
constexpr double kOverlapKept = 0.97;
// Even rules that explain everything leave this much doubt, so that learning goes on.
constexpr double kMinUnexplained = 0.17;

using TermValue = std::pair<int, float>;

// Each product of two different terms goes into one of its two cells.
void AddExample(std::span<const TermValue> values, const Examples& example, NormalEquations& sums) {
  for (size_t i = 0; i < values.size(); ++i) {
    const auto [term, value] = values[i];
    double* const row = sums[term];
    const double scaled = value * example.rarity();
    for (const auto& [other, other_value] : values.first(i + 1)) row[other] += scaled * other_value;
    for (int phase = 0; phase < kPhases; ++phase) {
      sums.phases(term)[phase] += double{value} * example.errors()[phase];
    }
  }
}

void Symmetrize(NormalEquations& sums) {
  for (int a = 0; a < sums.terms(); ++a) {
    for (int b = 0; b < a; ++b) sums[a][b] = sums[b][a] = sums[a][b] + sums[b][a];
  }
}

// Of choices that have left the log, a rule keeps only its effects and their weight. How it
// overlapped with other rules is taken to be as in the `logged` ones.
NormalEquations Unfold(const Fit& fit, const ClassifierSystem& rules, std::span<const Term> terms,
                       const NormalEquations& logged) {
  NormalEquations sums(logged.terms());
  std::vector<Folded> folded = {fit.going_on_folded};
  for (const Term& term : terms.subspan(1)) folded.push_back(rules.folded(term.rule));
  const auto ratio = [&](int term) { return folded[term].weight / (logged[term][term] + 1e-3); };
  for (int a = 0; a < sums.terms(); ++a) {
    if (folded[a].weight == 0) continue;
    for (int b = 0; b < sums.terms(); ++b) {
      sums[a][b] =
          a == b ? folded[a].weight : kOverlapKept * logged[a][b] * std::min(ratio(a), ratio(b));
      for (int phase = 0; phase < kPhases; ++phase) {
        sums.phases(a)[phase] += sums[a][b] * folded[b].effects[phase];
      }
    }
  }
  return sums;
}

}  // namespace

double Evidence::Variance(const Phases& blend) const {
  double sum = 0;
  for (int a = 0; a < kPhases; ++a) {
    for (int b = 0; b < kPhases; ++b) sum += covariances[a][b] * blend[a] * blend[b];
  }
  return sum;
}

Evidence GatherEvidence(const Subject& subject, const ClassifierSystem& rules,
                        std::span<const Term> terms, uint32_t cut) {
  const int count = static_cast<int>(terms.size());
  Evidence evidence = {.all = NormalEquations(count),
                       .old = NormalEquations(count),
                       .uses = std::vector<float>(rules.size())};
  std::vector<int> term_of(rules.size(), -1);
  for (int term = 1; term < count; ++term) term_of[terms[term].rule] = term;

  // An example's errors disturb a fit by as much as its shares are large.
  double weights = 0;
  double thinned_weights = 0;
  double advantages = 0;
  double residuals = 0;
  std::vector<TermValue> values;
  for (Examples example(subject, rules); example.Next();) {
    values.clear();
    if (example.going_on() != 0) values.emplace_back(0, example.going_on());
    for (const Examples::Feature& feature : example.features()) {
      evidence.uses[feature.rule] += std::abs(feature.value);
      const int term = term_of[feature.rule];
      if (term >= 0 && feature.value != 0) values.emplace_back(term, feature.value);
    }
    const bool leaves = example.position() < cut;
    AddExample(values, example, leaves ? evidence.old : evidence.all);
    evidence.leaving += leaves ? 1 : 0;

    double weight = 0;
    for (const LoggedChoice::Rival& rival : example.choice().rivals) {
      weight += rival.units * rival.units;
    }
    weights += weight;
    thinned_weights += weight * example.rarity();
    advantages += weight * example.advantage() * example.advantage();
    residuals += weight * example.residual() * example.residual();
    for (int a = 0; a < kPhases; ++a) {
      for (int b = 0; b < kPhases; ++b) {
        evidence.covariances[a][b] += weight * example.errors()[a] * example.errors()[b];
      }
    }
  }
  if (advantages > 0) {
    evidence.unexplained = std::clamp(residuals / advantages, kMinUnexplained, 1.0);
    evidence.inflation = weights / thinned_weights;
    for (auto& row : evidence.covariances) {
      for (double& covariance : row) covariance /= weights;
    }
  }
  evidence.all += evidence.old;
  Symmetrize(evidence.all);
  Symmetrize(evidence.old);
  const NormalEquations folded = Unfold(subject.fit, rules, terms, evidence.all);
  evidence.all += folded;
  evidence.old += folded;
  return evidence;
}

}  // namespace mhics::internal::actor_critic
