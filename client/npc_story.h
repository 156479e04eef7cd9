#ifndef MHICS_CLIENT_NPC_STORY_H_
#define MHICS_CLIENT_NPC_STORY_H_

#include <optional>
#include <vector>

#include "mhics/engine/archetype_spec.h"
#include "mhics/engine/observation.h"

namespace mhics::internal {

// What the game has said of one NPC and been told to do: all that another brain needs to take the
// NPC on where the last one left off. Every `spec` must have the same names. For one thread.
class NpcStory {
 public:
  bool begun() const { return last_time_.has_value(); }

  // Adds to `observation`, before the facts of the frame at `time`, what makes it resume.
  void Retell(const ArchetypeSpec& spec, double time, ObservationBuilder& observation) const;

  // Takes in a frame that a brain accepted, whose targets do not matter, and that brain's decision.
  // Corrects the decision to start and stop what the game really lacks and runs.
  void Continue(const ArchetypeSpec& spec, const Observation& seen, bool died, Decision& decision);

  // The same for a frame that was sound but got no decision, so that the NPC goes on as it was.
  void GoOn(const ArchetypeSpec& spec, const Observation& seen);

 private:
  bool IsJump(const ArchetypeSpec& spec, double time) const;
  void End(const ArchetypeSpec& spec, int action, double time);

  std::optional<double> last_time_;
  // By key, with NaN for what was never said.
  std::vector<double> perceptions_;
  std::vector<double> signals_;
  std::vector<TimedAction> running_;
  std::vector<TimedAction> ended_;  // Of the actions that have a cooldown, each at most once.
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_NPC_STORY_H_
