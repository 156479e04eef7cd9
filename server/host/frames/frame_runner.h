#ifndef MHICS_SERVER_HOST_FRAMES_FRAME_RUNNER_H_
#define MHICS_SERVER_HOST_FRAMES_FRAME_RUNNER_H_

#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/observation.h"
#include "mhics/server/host/archetypes/translation.h"
#include "mhics/server/host/decisions/decision_log.h"
#include "mhics/server/host/frames/frame_tally.h"
#include "mhics/server/host/residents/resident.h"
#include "mhics/v1/packed_frame.pb.h"

namespace mhics {

// What a game says of one NPC in one frame.
struct NpcInput {
  const ArchetypeVersion* version = nullptr;  // Whose positions the game uses.
  Observation observation;
  bool died = false;
  const v1::Blackboard* blackboard = nullptr;  // As in PackedFrame.
  bool may_be_left_out = false;
};

// Runs one NPC's frame on its brain, for a stream or a unary call, and has the memory for that.
// Keep one a thread, and it stops allocating.
class FrameRunner {
 public:
  // Empties the tally. The frame's decisions go to `log`. `shedding` is as for Workspace.
  void BeginFrame(DecisionLog& log, bool shedding = false) {
    tally_.Clear();
    workspace_.set_shedding(shedding);
    log_ = log.on() ? &log : nullptr;
    began_ = DecisionLog::Now();
  }

  // Runs the frame of an NPC that has a brain or shares one. The caller holds its NpcLock. With
  // `in_lane`, other threads share the lock of its brain, which is then theirs to upgrade and mark.
  absl::Status Decide(Resident& npc, const NpcInput& input, Translations& translations,
                      bool in_lane = false) ABSL_EXCLUSIVE_LOCKS_REQUIRED(npc.mutex());

  // Takes in what another thread has done of this frame.
  void AddTally(const FrameRunner& other) { tally_.Add(other.tally_); }
  void CountLoading() { ++tally_.loading; }
  void CountError(const absl::Status& status) { ++tally_.errors[static_cast<int>(status.code())]; }

  // Of the last Decide that succeeded, in the game's positions.
  const Decision& decision() const { return decision_; }
  // Further actions to stop, which have no position in the game's version.
  const std::vector<StrandedAction>& removed() const { return removed_; }
  // As QuietMilliseconds, if the NPC may be left out; otherwise 0.
  uint32_t quiet_ms() const { return quiet_ms_; }
  const Activity& activity() const { return workspace_.activity(); }
  const FrameTally& tally() const { return tally_; }

 private:
  absl::Status Run(Brain& brain, Member* member, const Observation& observation, bool died);
  absl::Status RunAfterReplacement(const ArchetypeVersion& version, Brain& brain,
                                   Carryover& carryover, Observation observation, bool died);
  void StopStranded(const std::vector<StrandedAction>& stranded, const NpcInput& input,
                    Translations& translations);
  void Log(LogEntry entry, const Brain& brain, const Member* member);

  ObservationBuilder translated_;
  Blackboard blackboard_;
  std::vector<int> unknown_;  // As in Translation::Forward.
  std::vector<StrandedAction> removed_;
  Workspace workspace_;
  Decision decision_;
  uint32_t quiet_ms_ = 0;
  FrameTally tally_;
  DecisionLog* log_ = nullptr;  // Null if it is off.
  uint64_t began_ = 0;
  std::vector<char> moment_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_FRAME_RUNNER_H_
