// Lets a share of an archetype's spawns play by a trained brain's rules, and compares them with the
// other spawns. The rules are only lent: an NPC plays frozen by them and its own brain stays as it
// was, so when the rollout ends there is nothing to undo.

#ifndef MHICS_ENGINE_POPULATION_ROLLOUT_H_
#define MHICS_ENGINE_POPULATION_ROLLOUT_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/engine/statistics/ab_test.h"
#include "mhics/engine/steering.h"

namespace mhics {

// What spawns have earned. Evidence of one archetype version can be added up.
struct RolloutEvidence {
  RolloutEvidence& operator+=(const RolloutEvidence& other);
  // Of the trained brain over all motivations, in standard errors; 0 while there is no telling.
  double Lead(const ArchetypeSpec& spec) const;
  bool ProvesWorse(const ArchetypeSpec& spec) const;

  uint64_t candidates = 0;
  uint64_t incumbents = 0;
  // By motivation, or none. A score is the reward of a spawn, so a life that ends early has earned
  // that much less. A need is its mean level, negated.
  std::vector<AbTest> tests;
};

// Immutable, and usable from any thread. In each call the NPC is `member`, or else the brain's own.
class Rollout {
 public:
  // `id` is not 0, and differs from every earlier rollout's.
  Rollout(uint64_t id, double share, StartingBrain candidate)
      : id_(id), share_(share), candidate_(std::move(candidate)) {}

  uint64_t id() const { return id_; }
  const StartingBrain& candidate() const { return candidate_; }

  // Before a frame of an NPC of the candidate's archetype version. It takes part if it is enrolled
  // in this rollout, is in charge, and is not in the control group. Returns whether it does.
  bool Assign(Brain& brain, Member* member, const Observation& observation) const;
  // After that frame. The lanes of one brain must take turns at it.
  void Count(Brain& brain, Member* member, const Activity& activity,
             RolloutEvidence& evidence) const;

  // Whether the brain's own NPC has been playing by the candidate.
  bool Treats(const Brain& brain) const;
  // That, or it is a shared brain whose members have taken part.
  bool Reaches(const Brain& brain) const;
  // Lets a decoded brain explain its last decision, as the lent rules are not stored with it.
  void LendAgain(Brain& brain) const;

 private:
  uint64_t id_;
  double share_;
  StartingBrain candidate_;
};

// Call it at a spawn. With a `rollout` of 0, the NPC plays by its own brain again.
void Enrol(uint64_t rollout, Brain& brain, Member* member);
// The id of its rollout, which may have ended; or 0.
uint64_t EnrolmentOf(const Brain& brain, const Member* member);

}  // namespace mhics

#endif  // MHICS_ENGINE_POPULATION_ROLLOUT_H_
