#ifndef MHICS_TOOLS_BENCH_LOAD_GENERATOR_H_
#define MHICS_TOOLS_BENCH_LOAD_GENERATOR_H_

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/tools/bench/mature_brains.h"
#include "mhics/tools/bench/zone.h"

namespace mhics::bench {

using Milliseconds = std::chrono::duration<double, std::milli>;

// From sending a frame to having its reply.
struct RoundTrips {
  Milliseconds server{};
  Milliseconds baseline{};  // 0 if there is none.
};

// A game that drives a server's NPCs in lockstep, on one stream of packed frames. For one thread.
class LoadGenerator {
 public:
  // Attaches the NPCs that StoreMatureBrains gave the server at `address`, and waits for their
  // brains. `proceed` is called now and then, and returns false to cancel.
  static absl::StatusOr<std::unique_ptr<LoadGenerator>> Attach(
      const std::string& address, std::span<const MatureBrain> mature_brains,
      const LoadOptions& options, const std::function<bool(double share_done)>& proceed = nullptr);
  ~LoadGenerator();

  // Game seconds in a real one; at first 1. At infinity, no frame is waited for.
  void set_speed(double speed);
  void set_npcs_per_frame(int npcs);
  // Each later frame also goes to the service at `address`, in turn before and after the server.
  void AddBaseline(const std::string& address);

  // Waits until the next frame is due, and plays it. An NPC that gets no decision is an error.
  absl::StatusOr<RoundTrips> PlayFrame();
  // The server's last PlayResponse, serialized.
  std::string LastReply() const;
  // Returns once the brains are saved.
  absl::Status Flush();

 private:
  struct State;

  explicit LoadGenerator(std::unique_ptr<State> state);

  const std::unique_ptr<State> state_;
};

// In milliseconds.
struct Latency {
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
};
Latency LatencyOf(const std::vector<Milliseconds>& times);

// The least of `times`, which is not empty, that this share of them does not exceed.
Milliseconds Percentile(std::vector<Milliseconds> times, double share);

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_LOAD_GENERATOR_H_
