// Compares two arms of a randomized experiment. Outcomes that belong together, such as those of one
// team, are summed in one bucket, and the error is taken from how the buckets differ. So it holds
// however much such outcomes have in common, and tests that ran apart can simply be added.

#ifndef MHICS_ENGINE_STATISTICS_AB_TEST_H_
#define MHICS_ENGINE_STATISTICS_AB_TEST_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace mhics {

class AbTest {
 public:
  static constexpr size_t kBuckets = 16;  // In each arm.
  static constexpr size_t kNumbers = 4 * kBuckets;

  // Unset unless there are kNumbers, as numbers() could have given them.
  static std::optional<AbTest> FromNumbers(std::span<const double> numbers);

  // `unit` is a hash of what was assigned to an arm as a whole.
  void Add(bool treated, uint64_t unit, double sum, double weight);
  AbTest& operator+=(const AbTest& other);

  double Weight(bool treated) const;
  double Mean(bool treated) const;  // 0 without weight.
  double Difference() const { return Mean(true) - Mean(false); }
  // The standard error of that. Infinite until each arm has a few units.
  double Error() const;

  // For each arm, untreated first, and each bucket: its sum and its weight.
  std::span<const double> numbers() const { return numbers_; }

  bool operator==(const AbTest&) const = default;

 private:
  static size_t At(bool treated, size_t bucket) { return 2 * ((treated ? kBuckets : 0) + bucket); }

  std::array<double, kNumbers> numbers_ = {};
};

}  // namespace mhics

#endif  // MHICS_ENGINE_STATISTICS_AB_TEST_H_
