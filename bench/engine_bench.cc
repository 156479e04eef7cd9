// What the engine alone costs with many mature soldiers on one core: CPU for each NPC frame, and
// bytes for each brain. Run it from the root of the source tree.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <vector>

#include "mhics/bench/mature_brains.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/brain_codec.h"

namespace mhics::bench {
namespace {

constexpr int kVeterans = 4;
constexpr double kFrameSeconds = 0.1;
// Past three horizons, so that credit is settled at its steady rate.
constexpr int kWarmUpFrames = 500;
constexpr int kBatch = 100;

const std::vector<Veteran>& Veterans() {
  static const std::vector<Veteran> kTrained =
      TrainVeterans(LoadArchetype("archetypes/soldier.yaml").value(), kVeterans, /*seed=*/1)
          .value();
  return kTrained;
}

// Brains that play in turn, in batches whose observations are made off the clock.
class Crowd {
 public:
  Crowd(int npcs, int moving_one_in)
      : moving_one_in_(moving_one_in), seen_(kBatch), decisions_(kBatch) {
    for (int npc = 0; npc < npcs; ++npc) {
      npcs_.push_back(Veterans()[npc % kVeterans]);
      npcs_.back().game.Reseed(npc);
    }
  }

  void Observe() {
    if (first_ == 0) ++frame_;
    for (int i = 0; i < kBatch; ++i) {
      const bool still = (frame_ + i) % moving_one_in_ != 0;
      npcs_[first_ + i].game.Observe(frame_ * kFrameSeconds, seen_[i], still);
    }
  }

  // Returns how many of the batch were at a decision point.
  int Decide() {
    int decided = 0;
    for (int i = 0; i < kBatch; ++i) {
      if (!npcs_[first_ + i].brain.Decide(seen_[i].View(), workspace_, decisions_[i]).ok()) {
        std::abort();
      }
      decided += workspace_.activity().decided ? 1 : 0;
    }
    return decided;
  }

  void Act() {
    for (int i = 0; i < kBatch; ++i) npcs_[first_ + i].game.Act(decisions_[i]);
    first_ = (first_ + kBatch) % static_cast<int>(npcs_.size());
  }

  const std::vector<Veteran>& npcs() const { return npcs_; }

 private:
  int moving_one_in_;
  int frame_ = 0;
  std::vector<Veteran> npcs_;
  std::vector<ObservationBuilder> seen_;
  std::vector<Decision> decisions_;
  Workspace workspace_;
  int first_ = 0;
};

void MatureSoldiers(benchmark::State& state) {
  const int npcs = static_cast<int>(state.range(0));
  Crowd crowd(npcs, static_cast<int>(state.range(1)));
  for (int batch = 0; batch < kWarmUpFrames * (npcs / kBatch); ++batch) {
    crowd.Observe();
    crowd.Decide();
    crowd.Act();
  }
  double decided = 0;
  crowd.Observe();
  while (state.KeepRunningBatch(kBatch)) {
    decided += crowd.Decide();
    state.PauseTiming();
    crowd.Act();
    crowd.Observe();
    state.ResumeTiming();
  }
  state.SetItemsProcessed(static_cast<int64_t>(state.iterations()));
  state.counters["decided"] = {decided, benchmark::Counter::kAvgIterations};
  for (const Veteran& npc : crowd.npcs()) {
    state.counters["brain_bytes"] += static_cast<double>(npc.brain.MemoryBytes()) / npcs;
    state.counters["stored_bytes"] += static_cast<double>(EncodeBrain(npc.brain).size()) / npcs;
    for (int m = 0; m < std::ssize(npc.brain.archetype()->spec().motivations); ++m) {
      state.counters["rules"] += static_cast<double>(npc.brain.rule_count(m)) / npcs;
    }
  }
}

BENCHMARK(MatureSoldiers)
    ->ArgNames({"npcs", "moving_one_in"})
    ->Args({2000, 7})
    ->Args({2000, 1})
    ->Iterations(1'000'000);

}  // namespace
}  // namespace mhics::bench

BENCHMARK_MAIN();
