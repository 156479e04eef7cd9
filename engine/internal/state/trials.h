// What a shared brain keeps of its trials. See trials/race.h.

#ifndef MHICS_ENGINE_INTERNAL_STATE_TRIALS_H_
#define MHICS_ENGINE_INTERNAL_STATE_TRIALS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/internal/state/running_mean.h"
#include "mhics/engine/statistics/ab_test.h"

namespace mhics::internal {

// One change to how a brain plays: a decisive vote for or against an action, or a motivation's
// Personality Factor doubled or halved.
struct Variation {
  bool of_personality = false;
  int subject = 0;  // The action, or the motivation.
  bool raises = false;
  Conditions when;

  bool operator==(const Variation&) const = default;
};

struct Trial {
  // Each stage has a test of its own, on fresh stints. An adopted variation is being retested.
  enum class Stage : uint8_t { kScreened, kConfirmed, kAdopted };

  bool adopted() const { return stage == Stage::kAdopted; }

  Variation variation;
  Stage stage = Stage::kScreened;
  uint32_t epoch = 0;  // The first whose stints count for `test`.
  uint64_t key = 0;
  AbTest test;
  // By motivation: its outcomes in that test, without the variation and with it; and those two
  // again with the bonus for `own`.
  std::vector<std::array<double, 4>> sums;

  // Once adopted, from the last test that it passed.
  std::vector<double> gains;  // By motivation, in a stint's outcome.
  double evidence = 0;
  uint32_t retests = 0;

  bool operator==(const Trial&) const = default;
};

struct Trials {
  std::vector<Trial> all;
  // The race's own clock, as members' clocks need not agree. An epoch lasts about as long as the
  // longest stints.
  uint32_t epoch = 0;
  float longest = 0;  // In ticks.
  uint32_t tried = 0;
  uint32_t harmful = 0;
  // Of stints' outcomes: by motivation, and last of their weighted sum. Empty before the first.
  std::vector<RunningMean> means;
  std::vector<RunningMean> variances;
  std::vector<uint8_t> staleness;  // By vote: how long it must wait. See trials/ideas.h.
  float least_wait = 0;            // Of the ideas that stints have lately brought.

  bool operator==(const Trials&) const = default;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_TRIALS_H_
