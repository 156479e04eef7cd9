// A fast hash of plain values, and a place to remember one.

#ifndef MHICS_ENGINE_INTERNAL_BASE_FINGERPRINT_H_
#define MHICS_ENGINE_INTERNAL_BASE_FINGERPRINT_H_

#include <atomic>
#include <cstdint>
#include <cstring>

#include "mhics/engine/internal/base/random.h"

namespace mhics::internal {

// Takes what a ByteWriter takes, in values of up to eight bytes.
class Fingerprint {
 public:
  template <typename T>
  void Value(const T& value) {
    static_assert(sizeof(value) <= sizeof(uint64_t));
    uint64_t word = 0;
    std::memcpy(&word, &value, sizeof(value));
    const auto product = static_cast<unsigned __int128>(state_ ^ word) * kGoldenRatio;
    state_ = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
  template <typename List>
  void Values(const List& list) {
    Value(list.size());
    for (const auto& item : list) Value(item);
  }

  uint64_t value() const { return Mix(state_); }

 private:
  uint64_t state_ = Mix(1);
};

// The fingerprint of its owner, once asked for. It is no part of the owner's value, and threads
// that only read the owner may all fill it in.
class KeptFingerprint {
 public:
  KeptFingerprint() = default;
  KeptFingerprint(const KeptFingerprint& /*other*/) noexcept {}
  KeptFingerprint& operator=(const KeptFingerprint& /*other*/) noexcept {  // NOLINT(cert-oop54-cpp)
    Forget();
    return *this;
  }
  bool operator==(const KeptFingerprint& /*other*/) const { return true; }

  void Forget() { value_.store(0, std::memory_order_relaxed); }
  template <typename Compute>
  uint64_t Get(Compute compute) const {
    uint64_t value = value_.load(std::memory_order_relaxed);
    if (value == 0) value_.store(value = compute(), std::memory_order_relaxed);
    return value;
  }

 private:
  mutable std::atomic<uint64_t> value_ = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_FINGERPRINT_H_
