#ifndef MHICS_TOOLS_ARENA_RNG_H_
#define MHICS_TOOLS_ARENA_RNG_H_

#include <cmath>
#include <cstdint>
#include <numbers>

namespace mhics::arena {

// A small seeded generator (SplitMix64) with its own distributions, so that a seed gives the same
// match with every standard library. For one thread.
//
// A world makes one for each event, from the event's stream and number, instead of drawing from a
// single sequence. Two players of one seed then meet the same events, however differently they
// play.
class Rng {
 public:
  Rng(uint64_t seed, uint64_t stream, uint64_t number)
      : state_(Mix(Mix(Mix(seed + kIncrement) + stream) + number)) {}

  uint64_t Bits() { return Mix(state_ += kIncrement); }

  // From 0 up to, but not including, 1.
  double Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }

  bool Chance(double probability) { return Uniform() < probability; }

  // Both ends included.
  int Between(int low, int high) { return low + static_cast<int>(Uniform() * (high - low + 1)); }

  // Of mean 0 and deviation 1.
  double Gaussian() {
    const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

 private:
  static constexpr uint64_t kIncrement = 0x9e3779b97f4a7c15;

  static constexpr uint64_t Mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  uint64_t state_;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_RNG_H_
