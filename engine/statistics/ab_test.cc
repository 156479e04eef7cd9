#include "mhics/engine/statistics/ab_test.h"

#include <algorithm>
#include <cmath>

namespace mhics {

std::optional<AbTest> AbTest::FromNumbers(std::span<const double> numbers) {
  if (numbers.size() != kNumbers) return std::nullopt;
  for (size_t i = 0; i < kNumbers; ++i) {
    if (!std::isfinite(numbers[i]) || (i % 2 == 1 && numbers[i] < 0)) return std::nullopt;
  }
  AbTest test;
  std::ranges::copy(numbers, test.numbers_.begin());
  return test;
}

void AbTest::Add(bool treated, uint64_t unit, double sum, double weight) {
  const size_t at = At(treated, unit % kBuckets);
  numbers_[at] += sum;
  numbers_[at + 1] += weight;
}

AbTest& AbTest::operator+=(const AbTest& other) {
  for (size_t i = 0; i < kNumbers; ++i) numbers_[i] += other.numbers_[i];
  return *this;
}

double AbTest::Weight(bool treated) const {
  double weight = 0;
  for (size_t bucket = 0; bucket < kBuckets; ++bucket) weight += numbers_[At(treated, bucket) + 1];
  return weight;
}

double AbTest::Mean(bool treated) const {
  double sum = 0;
  for (size_t bucket = 0; bucket < kBuckets; ++bucket) sum += numbers_[At(treated, bucket)];
  const double weight = Weight(treated);
  return weight > 0 ? sum / weight : 0;
}

// The greater of two estimates. Apart, a small arm that has yet to see a rare reward would look
// certain; pooled, so would a small arm that has just seen one.
double AbTest::Error() const {
  constexpr int kFewestBuckets = 3;
  double apart = 0;
  double squares = 0;
  double inverse_weights = 0;
  int freedom = 0;
  for (const bool treated : {false, true}) {
    const double mean = Mean(treated);
    const double whole = Weight(treated);
    double variance = 0;
    int filled = 0;
    for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
      const double weight = numbers_[At(treated, bucket) + 1];
      if (weight == 0) continue;
      const double residual = numbers_[At(treated, bucket)] - mean * weight;
      variance += residual * residual / (whole * whole);
      squares += residual * residual / weight;
      ++filled;
    }
    if (filled < kFewestBuckets) return INFINITY;
    apart += variance * filled / (filled - 1);
    inverse_weights += 1 / whole;
    freedom += filled - 1;
  }
  // A variance from few buckets may well be too low.
  return std::sqrt(std::max(apart, squares / freedom * inverse_weights) * freedom / (freedom - 3));
}

}  // namespace mhics
