// The fuzz targets. scripts/fuzz drives them with libFuzzer, and the tests with seeded mutations.
// They run in the root of the source tree, on one thread.

#ifndef MHICS_TESTS_FUZZ_TARGET_H_
#define MHICS_TESTS_FUZZ_TARGET_H_

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tests/fuzz/mutator.h"

namespace mhics::fuzz {

struct Target {
  std::string_view name;
  // Valid inputs, made from the project's archetypes.
  std::vector<std::string> (*seeds)();
  // Changes an input a little, mostly in ways that keep its framing and checksums sound.
  void (*mutate)(std::string& input, Mutator& mutator);
  // Whether the input was accepted. Throws if the product breaks a promise.
  bool (*run)(std::string_view input);
};

Target ArchetypeTarget();
Target FrameTarget();
Target BrainTarget();
Target SnapshotTarget();

inline std::vector<Target> AllTargets() {
  return {ArchetypeTarget(), FrameTarget(), BrainTarget(), SnapshotTarget()};
}

inline void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken: ") + promise);
}

inline void Require(const absl::Status& status, const char* promise) {
  if (status.ok()) return;
  throw std::logic_error(std::string("broken: ") + promise + ": " + status.ToString());
}

template <typename T>
T Require(absl::StatusOr<T> result, const char* promise) {
  Require(result.status(), promise);
  return *std::move(result);
}

}  // namespace mhics::fuzz

#endif  // MHICS_TESTS_FUZZ_TARGET_H_
