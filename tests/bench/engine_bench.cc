// What the engine alone costs with mature soldiers on one core: each step for one brain that is in
// the cache, and whole frames for a crowd that is not. Run it from the root of the source tree.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/brain_codec.h"
#include "mhics/engine/internal/frame/frame.h"
#include "mhics/engine/internal/frame/selection.h"
#include "mhics/tests/engine/plain_matcher.h"
#include "mhics/tools/bench/mature_brains.h"

namespace mhics::bench {
namespace {

constexpr int kMatureBrains = 4;
constexpr int kFrameRate = 10;
constexpr double kFrameSeconds = 1.0 / kFrameRate;
// Long enough for every copy of a brain to have settled credit and grown its queues.
constexpr int kWarmUpFrames = 80;
constexpr int kBatch = 100;
// Too many for the processor to learn their branches.
constexpr int kSituations = 512;

// With credit open as when one frame in `moving_one_in` brings a change.
std::vector<MatureBrain> MatureBrains(int count, int moving_one_in) {
  static const std::vector<MatureBrain> kTrained =
      TrainMatureBrains(LoadArchetype("archetypes/soldier.yaml").value(), kMatureBrains, /*seed=*/1)
          .value();
  return SeasonMatureBrains(kTrained, count, kFrameRate, 1.0 / moving_one_in).value();
}

// One brain, and what its NPC was doing in each of many frames.
struct Life {
  Life() : brain(MatureBrains(1, 10).front().brain) {
    MatureBrain player = MatureBrains(1, 10).front();
    Workspace workspace;
    ObservationBuilder seen;
    Decision decision;
    for (int frame = 1; frame <= kSituations; ++frame) {
      player.game.Observe(frame, seen);
      if (!player.brain.Decide(seen.View(), workspace, decision).ok()) std::abort();
      player.game.Act(decision);
      moments.push_back(player.brain.state().npc);
    }
  }

  Brain brain;
  std::vector<internal::NpcState> moments;
};

const Life& OneLife() {
  static const Life kLife;
  return kLife;
}

// Every motivation's rules, against the NPC alone and with each target.
void Matching(benchmark::State& state) {
  const Life& life = OneLife();
  internal::Eligibility eligible;
  while (state.KeepRunningBatch(kSituations)) {
    for (const internal::NpcState& npc : life.moments) {
      for (const internal::MotivationKnowledge& known :
           life.brain.state().knowledge().motivations) {
        known.rules.Match(life.brain.archetype()->layout(), npc.situation(), eligible);
        benchmark::DoNotOptimize(eligible);
      }
    }
  }
}
BENCHMARK(Matching);

engine_test::Values PlainValues(const internal::Sensed* sensed, size_t count) {
  engine_test::Values values(count);
  for (size_t i = 0; i < count; ++i) {
    if (sensed[i] != internal::kUnknown) values[i] = sensed[i] - 1;
  }
  return values;
}

// The same work by the reference matcher of the property tests.
void PlainMatching(benchmark::State& state) {
  const Life& life = OneLife();
  const ArchetypeSpec& spec = life.brain.archetype()->spec();
  std::vector<std::vector<LearnedRule>> rules(spec.motivations.size());
  for (int m = 0; m < std::ssize(rules); ++m) rules[m] = life.brain.Rules(m);
  // In each situation, the NPC's own values and then each target's.
  std::vector<std::vector<engine_test::Values>> situations;
  const size_t width = spec.target_perceptions.size();
  for (const internal::NpcState& npc : life.moments) {
    situations.push_back({PlainValues(npc.perceptions.data(), npc.perceptions.size())});
    for (size_t i = 0; i < npc.targets.size(); ++i) {
      situations.back().push_back(PlainValues(npc.target_perceptions.data() + i * width, width));
    }
  }
  while (state.KeepRunningBatch(kSituations)) {
    for (const std::vector<engine_test::Values>& slots : situations) {
      for (const std::vector<LearnedRule>& motivation : rules) {
        for (size_t slot = 0; slot < slots.size(); ++slot) {
          benchmark::DoNotOptimize(engine_test::PlainlyEligible(
              spec, motivation, slots[0], slot == 0 ? nullptr : &slots[slot]));
        }
      }
    }
  }
}
BENCHMARK(PlainMatching);

// Levels II to IV, matching included.
void Selection(benchmark::State& state) {
  const Life& life = OneLife();
  const internal::BrainState& brain = life.brain.state();
  internal::Scratch scratch;
  while (state.KeepRunningBatch(kSituations)) {
    for (const internal::NpcState& npc : life.moments) {
      const internal::Context context = internal::ContextOf(brain, npc, npc.decided_at, scratch);
      internal::MaskForbidden(context, npc);
      internal::Propose(context, brain.knowledge(), npc);
      internal::Select(context, brain.knowledge(), npc);
      benchmark::DoNotOptimize(scratch.picks);
    }
  }
}
BENCHMARK(Selection);

// An item is one choice that is settled and logged.
void Learning(benchmark::State& state) {
  const Life& life = OneLife();
  internal::Scratch scratch;
  scratch.activity.motivations.resize(life.moments.front().last_signals.size());
  Brain brain = life.brain;
  internal::NpcState& npc = brain.state().npc;
  size_t choices = 0;
  for (size_t moment = 0; state.KeepRunning(); moment += 47) {
    state.PauseTiming();
    brain.state().learned = life.brain.state().learned;
    npc = life.moments[moment % kSituations];
    choices += npc.credit.choices.size();
    state.ResumeTiming();
    internal::SettleCredit(brain.state(), npc, scratch);
  }
  state.SetItemsProcessed(static_cast<int64_t>(choices));
}
BENCHMARK(Learning);

// A soldier's first six game hours. Its slowest frames are those with a refit.
void Growing(benchmark::State& state) {
  const auto soldier = LoadArchetype("archetypes/soldier.yaml").value();
  Brain brain(soldier, /*seed=*/1, "soldier");
  Skirmish game(soldier, /*seed=*/1);
  Workspace workspace;
  ObservationBuilder seen;
  Decision decision;
  std::vector<double> microseconds;
  size_t most_bytes = 0;
  for (int frame = 0; state.KeepRunning(); ++frame) {
    game.Observe(frame * kFrameSeconds, seen, /*still=*/frame % 10 != 0);
    const auto start = std::chrono::steady_clock::now();
    if (!brain.Decide(seen.View(), workspace, decision).ok()) std::abort();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    state.SetIterationTime(taken.count());
    microseconds.push_back(1e6 * taken.count());
    game.Act(decision);
    most_bytes = std::max(most_bytes, brain.MemoryBytes());
  }
  std::ranges::sort(microseconds, std::greater());
  state.counters["slowest_us"] = microseconds.front();
  state.counters["p99.9_us"] = microseconds[microseconds.size() / 1000];
  state.counters["most_bytes"] = static_cast<double>(most_bytes);
}
BENCHMARK(Growing)->UseManualTime()->Iterations(int64_t{6} * 3600 * kFrameRate);

void Copying(benchmark::State& state) {
  const Brain& brain = OneLife().brain;
  while (state.KeepRunning()) benchmark::DoNotOptimize(Brain(brain));
}
BENCHMARK(Copying);

void Encoding(benchmark::State& state) {
  const Brain& brain = OneLife().brain;
  while (state.KeepRunning()) benchmark::DoNotOptimize(EncodeBrain(brain));
}
BENCHMARK(Encoding);

void Decoding(benchmark::State& state) {
  const Brain& brain = OneLife().brain;
  const std::string bytes = EncodeBrain(brain);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(DecodeBrain(bytes, brain.archetype()).value());
}
BENCHMARK(Decoding);

// Brains that play in turn, in batches whose observations are made off the clock.
class Crowd {
 public:
  Crowd(int npcs, int moving_one_in)
      : moving_one_in_(moving_one_in), seen_(kBatch), decisions_(kBatch) {
    const std::vector<MatureBrain> mature_brains = MatureBrains(5 * kMatureBrains, moving_one_in);
    for (int npc = 0; npc < npcs; ++npc) {
      npcs_.push_back(mature_brains[npc % mature_brains.size()]);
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
      if (i + 4 < kBatch) npcs_[first_ + i + 4].brain.whereabouts().Prefetch();
      if (i + 2 < kBatch) npcs_[first_ + i + 2].brain.Prefetch();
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

  const std::vector<MatureBrain>& npcs() const { return npcs_; }

 private:
  int moving_one_in_;
  int frame_ = 0;
  std::vector<MatureBrain> npcs_;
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
  for (const MatureBrain& npc : crowd.npcs()) {
    state.counters["brain_bytes"] += static_cast<double>(npc.brain.MemoryBytes()) / npcs;
    state.counters["stored_bytes"] += static_cast<double>(EncodeBrain(npc.brain).size()) / npcs;
    for (int m = 0; m < std::ssize(npc.brain.archetype()->spec().motivations); ++m) {
      state.counters["rules"] += static_cast<double>(npc.brain.rule_count(m)) / npcs;
    }
  }
}

BENCHMARK(MatureSoldiers)
    ->ArgNames({"npcs", "moving_one_in"})
    ->Args({10'000, 10})
    ->Args({10'000, 1})
    ->Iterations(1'200'000);

}  // namespace
}  // namespace mhics::bench

BENCHMARK_MAIN();
