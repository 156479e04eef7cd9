// Statistics of 16 bits. They are rounded when they are made, not when they are stored, so a brain
// that is saved and loaded is the same brain.

#ifndef MHICS_ENGINE_INTERNAL_BASE_SHORT_NUMBERS_H_
#define MHICS_ENGINE_INTERNAL_BASE_SHORT_NUMBERS_H_

#include <algorithm>
#include <bit>
#include <cstdint>

namespace mhics::internal {

// The upper half of a float: the same range, and 8 significant bits.
class ShortFloat {
 public:
  ShortFloat() = default;
  explicit ShortFloat(float number)
      : bits_(static_cast<uint16_t>((std::bit_cast<uint32_t>(number) + 0x8000) >> 16)) {}

  float value() const { return std::bit_cast<float>(uint32_t{bits_} << 16); }

 private:
  uint16_t bits_ = 0;
};

// A sum of numbers that are not negative, in sixteenths.
using Count = uint16_t;
inline constexpr int kCountUnit = 16;
inline constexpr int kMaxCount = UINT16_MAX;

inline void AddUpTo(int most, int more, Count& count) {
  count = static_cast<Count>(std::min(most, count + more));
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_SHORT_NUMBERS_H_
