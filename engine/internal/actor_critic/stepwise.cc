#include "mhics/engine/internal/actor_critic/stepwise.h"

#include <algorithm>
#include <cmath>

namespace mhics::internal::actor_critic {
namespace {

constexpr int kMaxMoves = 32;

// All prices are in squared standard errors. Short rules read better, and so do those that vote
// for their action.
constexpr double kPriceOfCondition = 0.94;
constexpr double kPriceOfVeto = 0.5;
// These keep a table from changing at every refit.
constexpr double kPriceOfDeleting = 0.93;
constexpr double kPriceOfSwapping = 0.25;

// The first rules pay the most, as with a false discovery rate: where nothing has been found yet,
// there may be nothing to find.
double PriceOfNth(int nth) { return 4.7 + 11.0 / (nth + 1); }

struct Move {
  double gain = 0;
  int entering = -1;
  int leaving = -1;
};

Move BestMove(std::span<const Term> terms, const Phases& blend, double variance, int most,
              const Regression& regression) {
  std::vector<int> kept;
  std::vector<double> prices(terms.size());
  for (int term = 0; term < std::ssize(terms); ++term) {
    if (terms[term].optional && regression.Has(term)) kept.push_back(term);
    prices[term] = kPriceOfCondition * terms[term].conditions +
                   (regression.Effect(term, blend) < 0 ? kPriceOfVeto : 0);
  }
  const int count = static_cast<int>(kept.size());
  Move best = {.gain = count > most ? -INFINITY : 0};
  const auto consider = [&](const Move& move) { best = move.gain > best.gain ? move : best; };
  for (const int term : kept) {
    const double saved = PriceOfNth(count) + prices[term] - kPriceOfDeleting;
    consider({saved - regression.Explained(term, blend) / variance, -1, term});
  }
  if (count > most) return best;
  for (int term = 0; term < std::ssize(terms); ++term) {
    if (regression.Has(term)) continue;
    const double worth = regression.Explained(term, blend) / variance - prices[term];
    if (count < most) consider({worth - PriceOfNth(count + 1), term, -1});
    for (const int old : kept) {
      const double lost = regression.ExplainedBeside(old, term, blend) / variance - prices[old];
      consider({worth - lost - kPriceOfSwapping, term, old});
    }
  }
  return best;
}

}  // namespace

void SelectTerms(std::span<const Term> terms, const Phases& blend, double variance, int most,
                 Regression& regression) {
  for (int moves = 0; moves < kMaxMoves; ++moves) {
    const Move move = BestMove(terms, blend, variance, most, regression);
    if (move.entering < 0 && move.leaving < 0) return;
    if (move.entering >= 0) regression.Toggle(move.entering);
    if (move.leaving >= 0) regression.Toggle(move.leaving);
  }
}

}  // namespace mhics::internal::actor_critic
