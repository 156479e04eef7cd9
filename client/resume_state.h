#ifndef MHICS_CLIENT_RESUME_STATE_H_
#define MHICS_CLIENT_RESUME_STATE_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "mhics/client/frame_data.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"
#include "mhics/v1/packed_frame.pb.h"

namespace mhics::internal {

// What a brain that missed an NPC's earlier frames needs in order to go on from them: the input
// that the game will not repeat, the actions that it was told to run, and its blackboard. Input is
// kept by name, since the archetype may be unknown while a brain loads. Every archetype given must
// have the same names. For one thread.
class ResumeState {
 public:
  bool has_input() const { return !input_.view().empty(); }
  // Whether a frame has been recorded.
  bool begun() const { return last_time_.has_value(); }

  // Keeps the perceptions, signals and events of a frame that met a loading brain. Fails, keeping
  // none of them, rather than hold more than any archetype could use.
  absl::Status Hold(EncodedFacts facts, bool died);

  // Keeps the perceptions and signals of a frame that a brain accepted as `seen`. Corrects that
  // brain's decision to start and stop what the game really lacks and runs.
  void Record(EncodedFacts facts, bool died, const ArchetypeSpec& spec, const Observation& seen,
              Decision& decision);
  // The same for a frame that repeated the last.
  void RecordStill(double time) { last_time_ = time; }
  // The same for a valid frame that got no decision, so that the NPC goes on as it was.
  void RecordUndecided(EncodedFacts facts, const ArchetypeSpec& spec, const Observation& seen);

  // The last that a brain had. Before there is one, a blank one.
  const v1::Blackboard& blackboard() const;
  void KeepServersBlackboard(const v1::Blackboard& blackboard);
  // For one that a local brain has worked on. Call it after Record.
  void KeepLocalBlackboard(v1::Blackboard blackboard);

  // Adds to `observation` all that still holds at `time` and that `facts` do not supersede.
  absl::Status Replay(EncodedFacts facts, double time, const Archetype& archetype,
                      ObservationBuilder& observation) const;

  // After a replay was refused: drops the facts that a brain would refuse by themselves, which
  // would otherwise spoil every later frame.
  void DropInvalid(const std::shared_ptr<const Archetype>& archetype);

 private:
  void RecordActions(bool died, const ArchetypeSpec& spec, const Observation& seen,
                     Decision& decision);
  void End(const ArchetypeSpec& spec, int action, double time);

  std::optional<double> last_time_;
  FactList input_;  // The latest fact on each subject.
  std::vector<TimedAction> running_;
  std::vector<TimedAction> ended_;  // Of the actions that have a cooldown, each at most once.
  std::unique_ptr<v1::Blackboard> blackboard_;
  bool from_blank_ = true;  // Until the server sends a blackboard, or the NPC is reset.
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_RESUME_STATE_H_
