#ifndef MHICS_BENCH_LOAD_GENERATOR_H_
#define MHICS_BENCH_LOAD_GENERATOR_H_

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/bench/mature_brains.h"

namespace mhics::bench {

using Milliseconds = std::chrono::duration<double, std::milli>;

struct LoadOptions {
  int npcs = 10'000;
  int npcs_per_frame = 1'000;  // The NPCs take turns.
  double frames_per_second = 30;
};

// A game that drives a server's NPCs in lockstep, on one stream of packed frames, in real time. For
// one thread.
class LoadGenerator {
 public:
  // Attaches the NPCs that StoreVeterans gave the server at `address`, and waits for their brains.
  static absl::StatusOr<std::unique_ptr<LoadGenerator>> Attach(const std::string& address,
                                                               std::span<const Veteran> veterans,
                                                               const LoadOptions& options);
  ~LoadGenerator();

  // Waits until the next frame is due, and plays it. Returns the time from sending it to having its
  // reply. An NPC that gets no decision is an error.
  absl::StatusOr<Milliseconds> PlayFrame();

 private:
  struct State;

  explicit LoadGenerator(std::unique_ptr<State> state);

  const std::unique_ptr<State> state_;
};

// The least of `times`, which is not empty, that this share of them does not exceed.
Milliseconds Percentile(std::vector<Milliseconds> times, double share);

}  // namespace mhics::bench

#endif  // MHICS_BENCH_LOAD_GENERATOR_H_
