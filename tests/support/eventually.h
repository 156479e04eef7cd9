#ifndef MHICS_TESTS_SUPPORT_EVENTUALLY_H_
#define MHICS_TESTS_SUPPORT_EVENTUALLY_H_

#include <chrono>
#include <functional>
#include <thread>

namespace mhics::test {

// How long a test waits for anything. Only a failing test waits it out.
inline constexpr std::chrono::seconds kPatience(180);

// Whether `condition` comes to hold within kPatience.
inline bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace mhics::test

#endif  // MHICS_TESTS_SUPPORT_EVENTUALLY_H_
