// The working memory of one frame, and what every step of it is given.

#ifndef MHICS_ENGINE_INTERNAL_STATE_SCRATCH_H_
#define MHICS_ENGINE_INTERNAL_STATE_SCRATCH_H_

#include <cstdint>
#include <limits>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/internal/state/choice_log.h"
#include "mhics/engine/internal/state/classifier_system.h"
#include "mhics/engine/internal/state/crowd.h"
#include "mhics/engine/internal/state/npc_state.h"

namespace mhics::internal {

// An observation that has been checked, in the form in which NpcState keeps it.
struct Percept {
  std::vector<Sensed> perceptions;
  std::vector<uint64_t> targets;
  std::vector<Sensed> target_perceptions;
  std::vector<ActionRef> unavailable;
  std::vector<double> numbers;
};

// Why an action cannot be chosen on a target. The last two also stop it if it is running.
enum class Mask : uint8_t {
  kNone,
  kFirstStep,
  kBackoff,
  kRequires,
  kCooldown,
  kUnavailable,
  kNever
};

// Level II's output. A cell is an action in a slot of Eligibility.
struct Proposals {
  struct Support {
    bool proposed = false;
    bool authored = false;
  };

  // What the matching authored rules say of a cell beyond their strengths.
  struct Claim {
    int priority = std::numeric_limits<int>::min();  // The highest.
    // Of the rule whose motivation is the most intense.
    float intensity = -1;
    float prior = kNoPrior;
  };

  int Cell(int action, int slot) const { return slot * actions + action; }
  // The motivation's strength for the cell; 0 if it does not propose it.
  float Strength(int motivation, int cell) const { return strengths[Index(motivation, cell)]; }
  size_t Index(int motivation, int cell) const {
    return static_cast<size_t>(motivation) * cells + cell;
  }

  int actions = 0;
  int cells = 0;
  std::vector<Eligibility> eligible;  // By motivation.
  std::vector<float> strengths;       // By motivation and cell.
  std::vector<Support> support;       // By cell.
  std::vector<Claim> claims;          // By cell, if Layout::ranks_claims.
  std::vector<Mask> masks;            // By cell.
};

// An action with one target, or idling on a channel.
struct Candidate {
  int action = 0;
  int slot = 0;
  int cell = -1;          // None for idling.
  bool authored = false;  // For idling: one of its rivals is.
  bool incumbent = false;
  bool committed = false;
  bool midway = false;  // A running sequence, which only a higher priority displaces.
  int priority = 0;
  float yielded = 0;      // The part of its authored bonus that it gives up to its rivals.
  float persistence = 0;  // What learning adds to an incumbent's bonus.
  double distance = 0;    // From the zenith.
  double executable_intensity = 0;  // The distance less any bonuses. Lowest wins.
  double noise = 0;
  float draw = 0;  // The noise before scaling, which breaks ties.
};

// Whether the choice between two candidates is left to motivations, learning and noise.
inline bool AreEquals(const Candidate& a, const Candidate& b) {
  return a.committed == b.committed && a.priority == b.priority && a.midway == b.midway;
}

// A candidate that won its resources, and those that it took them from, itself included.
struct Pick {
  int candidate = 0;
  int first_rival = 0;
  int rival_count = 0;
};

struct Scratch {
  std::span<const int> RivalsOf(const Pick& pick) const {
    return std::span(rivals).subspan(pick.first_rival, pick.rival_count);
  }

  bool shedding = false;  // See Workspace.
  Activity activity;
  Percept percept;
  std::vector<int> order;

  Proposals proposals;
  std::vector<Candidate> candidates;
  std::vector<double> weights;   // By motivation.
  std::vector<double> zenith;    // By motivation.
  std::vector<uint8_t> redrawn;  // By channel.
  std::vector<uint8_t> cooling;  // By action.
  std::vector<Pick> picks;
  std::vector<int> rivals;

  // For the learners.
  std::vector<float> numbers;
  std::vector<ShortFloat> prior_errors;
  std::vector<uint8_t> target_counts;
  LoggedChoice logged;
};

// How one brain behaves in one frame.
struct Context {
  bool learning() const { return mode != Mode::kFrozen; }
  // Where a copy of what the frame teaches goes, if anywhere.
  Experience* experience() const {
    if (lane != nullptr) return &lane->experience;
    return crowd != nullptr && crowd->outbox ? &*crowd->outbox : nullptr;
  }
  template <typename KnowledgeType>
  auto& CriticOf(KnowledgeType& knowledge, int motivation) const {
    return lane != nullptr ? lane->critics[motivation] : knowledge.motivations[motivation].critic;
  }

  const Archetype& archetype;
  const ArchetypeSpec& spec;
  const Layout& layout;
  Mode mode;
  double exploration;
  double now;
  Scratch& scratch;
  bool shared = false;  // It learns from members.
  double skill = 1;
  const Trials* trials = nullptr;  // Whose variations the NPC plays by, if any.
  Crowd* crowd = nullptr;          // The brain's, if it may change.
  // If set, other members may be deciding at the same time, and nothing of the brain may change but
  // this.
  Lane* lane = nullptr;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_SCRATCH_H_
