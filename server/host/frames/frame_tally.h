// What NPCs did in one frame, gathered so that metrics are recorded once a frame, not once an NPC.

#ifndef MHICS_SERVER_HOST_FRAMES_FRAME_TALLY_H_
#define MHICS_SERVER_HOST_FRAMES_FRAME_TALLY_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"
#include "mhics/server/host/archetypes/version.h"

namespace mhics {

// An archetype's NPCs are counted in two groups. These index arrays.
inline constexpr int kLearningGroup = 0;
inline constexpr int kControlGroup = 1;
inline constexpr std::array<const char*, 2> kGroupNames = {"learning", "control"};

// Weighted sums over the sampled NPC frames in a FrameTally; means over recent ones in
// ArchetypeTotals.
struct MotivationMeans {
  double level = 0;  // The Motivation Value.
  double rules = 0;  // That the NPC decides by.
  // These are as in Lead. A brain that has none yet counts as 0, 0 and 0.5.
  double learned = 0;
  double baseline = 0;
  double confidence = 0;

  // Each becomes `kept` times itself plus `added` times that of `other`.
  void Mix(double kept, double added, const MotivationMeans& other);
};

struct MotivationCounts {
  double gain = 0;  // Reward is gain less loss. Neither ever falls.
  double loss = 0;
  uint64_t rules_made = 0;
  uint64_t rules_deleted = 0;
  uint64_t reheats = 0;
  double level_seconds = 0;  // The level, summed over GroupCounts::sampled_seconds.
  MotivationMeans means;
};

struct ActionCounts {
  uint64_t starts = 0;
  double seconds = 0;  // Of game time.
};

// Of one group of one archetype. The lists are in the order of the archetype's.
struct GroupCounts {
  // All but the two lists.
  void AddTotals(const GroupCounts& other);

  uint64_t npc_frames = 0;
  uint64_t sampled = 0;    // The sum of the weights of the means, in a FrameTally.
  double npc_seconds = 0;  // Of game time, summed over the NPCs.
  uint64_t decisions = 0;
  uint64_t explorations = 0;    // Decisions in which noise changed a choice.
  uint64_t switches = 0;        // Running actions that lost to another choice.
  uint64_t clock_faults = 0;    // NPC frames after which HasClockFault held.
  double baseline_seconds = 0;  // The part of `npc_seconds` played by the archetype's rules alone.
  uint64_t fallbacks = 0;
  uint64_t watched = 0;  // NPC frames with `did`.
  uint64_t agreed = 0;
  uint64_t wins = 0;
  uint64_t losses = 0;
  // These are estimated from a sample. The last three are sums over the first.
  double sampled_seconds = 0;
  double trial_seconds = 0;
  double skill_seconds = 0;
  double racing_seconds = 0;
  double adopted_seconds = 0;
  std::vector<MotivationCounts> motivations;
  std::vector<ActionCounts> actions;
};

// For one thread. Reuse one, and it stops allocating.
struct FrameTally {
  struct OfVersion {
    const ArchetypeVersion* version = nullptr;
    std::array<GroupCounts, 2> groups;  // One without NPC frames holds nothing of use.
  };

  static constexpr int kStatusCodes = 17;

  void Clear();
  // Adds the frame that `brain`, or its `member` if not null, has just run.
  void Count(const ArchetypeVersion& version, const Brain& brain, const Member* member,
             const Activity& activity, const Decision& decision, std::optional<bool> won = {});
  // Adds all that `other` was given by Count.
  void Add(const FrameTally& other);

  OfVersion& Of(const ArchetypeVersion& version);

  std::vector<OfVersion> versions;  // Those of recent frames.
  uint64_t phase = 0;               // Picks the NPCs to sample, and is another in each frame.
  uint64_t loading = 0;
  std::array<uint64_t, kStatusCodes> errors{};  // By absl::StatusCode.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_FRAME_TALLY_H_
