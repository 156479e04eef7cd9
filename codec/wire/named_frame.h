// Frames and replies by name. The unary Decide call, the client and `mhics play` all go through
// these functions, so they accept the same input and refuse the rest in the same words.
//
// A frame is checked by CheckFrame, and then each NPC in this order: CheckNpcId; RepeatedNpcError;
// CheckSharedBrainId; CheckSameSharedBrain for an NPC that exists; ChooseArchetype for a new brain
// or CheckSameArchetype for an old one; ReadNpcFrame; Brain::Decide, or Die if the frame says
// `died`. Every failure here is kInvalidArgument.

#ifndef MHICS_CODEC_WIRE_NAMED_FRAME_H_
#define MHICS_CODEC_WIRE_NAMED_FRAME_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"
#include "mhics/v1/frame.pb.h"

namespace mhics {

// Refuses a frame whose time is missing or not finite.
absl::Status CheckFrame(const v1::DecideRequest& frame);

// An id is UTF-8 text of 1 to kMaxNameBytes bytes.
absl::Status CheckNpcId(std::string_view id);

// `shared_brain` is empty, or an id other than the NPC's own.
absl::Status CheckSharedBrainId(std::string_view id, std::string_view shared_brain);

// Refuses a frame that names another shared brain than the NPC's, which is empty if the NPC has a
// brain of its own. The frame may name none.
absl::Status CheckSameSharedBrain(std::string_view of_npc, std::string_view of_frame);

// The answer to a new member whose `shared_brain` is the id of another member.
absl::Status SharedBrainIsMemberError(std::string_view shared_brain);

// The answer to each entry after the first for one id or handle in a frame, whatever became of
// the first.
absl::Status RepeatedNpcError();

// The archetype called `name`, or the only one if `name` is empty.
absl::StatusOr<std::shared_ptr<const Archetype>> ChooseArchetype(
    std::span<const std::shared_ptr<const Archetype>> archetypes, std::string_view name);

// Refuses a frame that names another archetype than its brain's. It may name none.
absl::Status CheckSameArchetype(std::string_view of_brain, std::string_view of_frame);

// Overwrites `observation`; `died` is the caller's to read. A name that no entry has stands for its
// Composed form, or for the entry that `was` called so. Of several faults, the one reported does
// not depend on the order of the maps. Numbers' ranges, the kinds of signals and the set of targets
// are for the brain to check.
absl::Status ReadNpcFrame(const v1::NpcFrame& npc, double time, const Archetype& archetype,
                          ObservationBuilder& observation);

// The inverse of ReadNpcFrame, which also names the archetype. A brain of `archetype` must have
// accepted the observation.
void WriteNpcFrame(const Observation& observation, const Archetype& archetype, v1::NpcFrame& npc);

// Adds the decision's actions and stops to `reply`. Its id is the caller's to set.
void WriteNpcReply(const Decision& decision, const Archetype& archetype, v1::NpcReply& reply);

// One thing that a frame says about an NPC, before its names are looked up. It owns no text.
struct NamedFact {
  enum class Kind : uint8_t {
    kPerception,
    kTarget,
    kTargetPerception,  // Of the last kTarget.
    kMotivation,        // Only names a motivation, which must exist.
    kSignal,
    kUnavailable,
    kFinished,
    kRefused,
    kReset,
    kResume,
    kRunning,  // This and the next have their time in `number`.
    kEnded,
    kWatch,
    kDid,
    kCohort,  // This and the next are in `text`.
    kOutcome,
    kSkill,
  };
  // What a perception was given. A bool is in `number`, as 0 or 1.
  enum class Value : uint8_t { kBool, kNumber, kText, kOther };

  Kind kind = Kind::kPerception;
  Value value = Value::kNumber;
  SignalField field = SignalField::kOwn;
  std::string_view name;  // Of the perception, motivation or action.
  std::string_view text;
  double number = 0;
  std::optional<uint64_t> target;
};

// The two halves of ReadNpcFrame, for a caller that learns the archetype later than the facts.
void ForEachFact(const v1::NpcFrame& npc, absl::FunctionRef<void(const NamedFact&)> visit);
absl::Status AddFact(const NamedFact& fact, const Archetype& archetype,
                     ObservationBuilder& observation);

}  // namespace mhics

#endif  // MHICS_CODEC_WIRE_NAMED_FRAME_H_
