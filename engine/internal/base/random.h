// Counter-based randomness: a draw is a pure function of a key, so it can be held and repeated
// without being stored, and does not depend on the order in which things are looked at.

#ifndef MHICS_ENGINE_INTERNAL_BASE_RANDOM_H_
#define MHICS_ENGINE_INTERNAL_BASE_RANDOM_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace mhics::internal {

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// The SplitMix64 finalizer.
constexpr uint64_t Mix(uint64_t key) {
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
  key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
  return key ^ (key >> 31);
}

// The same on every platform and in every run, unlike the standard and Abseil hashes.
constexpr uint64_t HashText(uint64_t seed, std::string_view text) {
  uint64_t hash = Mix(seed + kGoldenRatio);
  for (const char byte : text) hash = Mix(hash + kGoldenRatio + static_cast<uint8_t>(byte));
  return hash;
}

// From 0 to below 1, by the id alone. Stored brains hold it, so it must never change.
constexpr double ControlHash(std::string_view id) {
  // Keeps it apart from the generators of small seeds.
  constexpr uint64_t kSeed = 0x636f6e74726f6c;
  return static_cast<double>(HashText(kSeed, id) >> 11) * 0x1p-53;
}

// Advances `generator` and returns a new key.
constexpr uint64_t NextKey(uint64_t& generator) { return Mix(generator += kGoldenRatio); }

// Strictly between 0 and 1.
inline float Uniform(uint64_t key) {
  return (static_cast<float>(Mix(key) >> 41) + 0.5F) * 0x1p-23F;
}

// The natural logarithm of a normal, positive number, to within a few last places. Unlike std::log,
// it is the same on every platform, and a compiler can work it out for several numbers at once.
inline float Log(float number) {
  // The number is 2^power times a mantissa from the root of 1/2 to the root of 2.
  constexpr int32_t kRootOfHalf = 0x3f3504f3;
  const int32_t offset = std::bit_cast<int32_t>(number) - kRootOfHalf;
  const auto power = static_cast<float>(offset >> 23);
  const auto mantissa = std::bit_cast<float>((offset & 0x7fffff) + kRootOfHalf);
  // The series of 2 artanh(x).
  const float x = (mantissa - 1) / (mantissa + 1);
  const float xx = x * x;
  return power * std::numbers::ln2_v<float> +
         x * ((2 + xx * (2.0F / 3)) + xx * xx * (2.0F / 5 + xx * (2.0F / 7)));
}

inline float GumbelOf(float uniform) { return -Log(-Log(uniform)); }

inline float Gaussian(uint64_t key) {
  return std::sqrt(-2 * std::log(Uniform(key))) *
         std::cos(2 * std::numbers::pi_v<float> * Uniform(key + kGoldenRatio));
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_RANDOM_H_
