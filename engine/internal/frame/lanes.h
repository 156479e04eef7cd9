// A crowd's members decide on many cores. Each belongs to one of a fixed number of lanes, and its
// frame changes only that lane: the lane's own critics, and its experience. Once a tick the brain
// gathers the experience and learns from it. When lanes open, close and are gathered follows from
// the sequence of frames alone, so replies do not depend on how many threads there are.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_LANES_H_
#define MHICS_ENGINE_INTERNAL_FRAME_LANES_H_

#include <cstdint>
#include <span>

#include "mhics/engine/internal/state/brain_state.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

inline constexpr int kLaneCount = 16;

// Its low bits, as its size says who is in the control group.
inline int LaneNumber(const NpcState& member) {
  return static_cast<int>(static_cast<uint64_t>(member.control_hash * 0x1p53) % kLaneCount);
}

// Whether members' frames at `time` change nothing of the brain but their lanes.
bool InLanes(const BrainState& brain, double time);

// The member's lane, or null if its frames at `time` teach the brain itself.
Lane* LaneFor(BrainState& brain, const NpcState& member, double time);

// Counts a member's frame, after any gathering that is due.
void CountMemberFrame(BrainState& brain, const NpcState& member, double time, Scratch& scratch);

// Learns from what the lanes hold.
void GatherLanes(BrainState& brain, Scratch& scratch);

// Learns from experience, as LearningAlgorithm::Absorb, and steers the difficulty by it.
void Absorb(std::span<const Experience* const> all, uint32_t most_choices, BrainState& brain,
            Scratch& scratch);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_LANES_H_
