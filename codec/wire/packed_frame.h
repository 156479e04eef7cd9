// The stream's packed frames and replies, to and from the engine's observations and decisions.
// Reuse the messages and the readers, and nothing here allocates unless there is an error.

#ifndef MHICS_CODEC_WIRE_PACKED_FRAME_H_
#define MHICS_CODEC_WIRE_PACKED_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"
#include "mhics/v1/packed_frame.pb.h"

namespace mhics {

// gRPC's default limit on one message.
inline constexpr size_t kMaxMessageBytes = size_t{4} << 20;

// Of one reply's `woken`.
inline constexpr int kMaxWoken = 4096;

// `status` must not be OK.
v1::Error ErrorToProto(const absl::Status& status);
// Never OK: a code that is 0 or unknown reads as kUnknown.
absl::Status ErrorFromProto(const v1::Error& error);

// Refuses a time that is NaN or infinite.
absl::Status CheckFrameTime(double time);

// Adds one NPC. The frame's time is the caller's to set.
void AppendObservation(uint64_t handle, const Observation& observation, v1::PackedFrame& frame,
                       bool died = false);

// No fewer than the bytes that AppendObservation adds to a serialized frame's columns, provided
// that keys and actions are within the limits of an archetype.
size_t PackedSizeBound(const Observation& observation);

// Reads a frame in place. After Open, any threads may call the const methods at once.
class PackedFrameReader {
 public:
  // Checks the time and that the columns agree with each other; what they say is for each brain to
  // check. A failure is kInvalidArgument and leaves the reader empty. `frame` must stay unchanged
  // for as long as the reader and its observations are used.
  absl::Status Open(const v1::PackedFrame& frame);

  int size() const { return size_; }
  uint64_t handle(int npc) const { return frame_->handles(npc); }
  Observation observation(int npc) const;
  // The observation is the NPC's last, and is for Die in place of Decide.
  bool died(int npc) const { return starts_[npc + 1].died != starts_[npc].died; }
  // Null if the frame has none for the NPC.
  const v1::Blackboard* blackboard(int npc) const;

 private:
  // Where an NPC's entries begin in each column. They end where the next NPC's begin.
  struct Start {
    uint32_t perception = 0;
    uint32_t signal = 0;
    uint32_t target = 0;
    uint32_t target_perception = 0;
    uint32_t unavailable = 0;
    uint32_t finished = 0;
    uint32_t refused = 0;
    uint32_t reset = 0;
    uint32_t died = 0;
    uint32_t resume = 0;
    uint32_t running = 0;
    uint32_t ended = 0;
    uint32_t did = 0;
    uint32_t watch = 0;
    uint32_t won = 0;
    uint32_t lost = 0;
    int cohort = 0;
    int skill = 0;
    int event = 0;
    int time = 0;
    int still = 0;  // Past the time of the last such event.
  };

  absl::Status ReadEvent(int event, Start& next);

  const v1::PackedFrame* frame_ = nullptr;
  int size_ = 0;
  std::vector<Start> starts_;
  std::vector<uint32_t> zeros_;  // Stands in for an empty target_perception_counts.
  std::vector<ActionRef> unavailable_;
  std::vector<ActionRef> finished_;
  std::vector<ActionRef> refused_;
  std::vector<TimedAction> running_;
  std::vector<TimedAction> ended_;
  std::vector<ActionRef> did_;
};

// One entry of a reply's columns.
struct PackedAction {
  uint64_t target = 0;
  uint32_t action = 0;
  v1::ActionState state = v1::ACTION_STATE_UNSPECIFIED;
};

// Adds the decision's entries to `actions`, for a caller that decides NPCs out of order.
void ListActions(const Decision& decision, std::vector<PackedAction>& actions);

// Each answers the next NPC of the frame: call exactly one of them for every NPC, in order.
void AppendDecision(const Decision& decision, v1::PackedReply& reply);
void AppendActions(std::span<const PackedAction> actions, v1::PackedReply& reply);
void AppendLoading(v1::PackedReply& reply);
void AppendError(const absl::Status& status, v1::PackedReply& reply);

// Reads a reply in place. After Open, any threads may call the const methods at once.
class PackedReplyReader {
 public:
  // `npcs` is the size of the frame that `reply` answers. Fails with the reply's own error if the
  // frame was refused, and with kInternal if its columns disagree. `reply` must stay unchanged for
  // as long as the reader is used.
  absl::Status Open(const v1::PackedReply& reply, int npcs);

  bool loading(int npc) const { return outcomes_[npc].loading; }
  absl::Status status(int npc) const;
  // As QuietMilliseconds; 0 if the reply does not say.
  uint32_t quiet_ms(int npc) const {
    return npc < reply_->quiet_ms_size() ? reply_->quiet_ms(npc) : 0;
  }
  // Null if the reply has none for the NPC.
  const v1::Blackboard* blackboard(int npc) const;
  // Overwrites `decision`. Fails with kInternal if the reply names an action that `archetype`
  // lacks.
  absl::Status Read(int npc, const Archetype& archetype, Decision& decision) const;

 private:
  struct Outcome {
    uint32_t first_action = 0;
    uint32_t action_count = 0;
    const v1::Error* error = nullptr;
    bool loading = false;
  };

  const v1::PackedReply* reply_ = nullptr;
  std::vector<Outcome> outcomes_;
};

}  // namespace mhics

#endif  // MHICS_CODEC_WIRE_PACKED_FRAME_H_
