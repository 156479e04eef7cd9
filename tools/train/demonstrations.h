// The frames of a game whose own AI was in charge, kept compactly so that they can be played again.

#ifndef MHICS_TOOLS_TRAIN_DEMONSTRATIONS_H_
#define MHICS_TOOLS_TRAIN_DEMONSTRATIONS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics::train {

// One NPC's frame with `did`, which a frozen brain has just watched.
struct Watched {
  uint32_t npc = 0;  // Numbers the ids.
  const Brain& brain;
  const Member& member;
  const Observation& observation;
  const Activity& activity;
  const Decision& decision;
  bool held_out = false;  // From training, to measure the result.
};

// For one thread.
class Demonstrations {
 public:
  static constexpr size_t kMaxBytes = size_t{2} << 30;

  explicit Demonstrations(std::shared_ptr<const Archetype> archetype);

  // The ids and the clock of one log have nothing to do with those of the last.
  void BeginLog() { playing_.clear(); }
  // Fails, and keeps nothing, if a brain would refuse the frame or it would pass kMaxBytes.
  absl::Status Add(const std::string& id, const Observation& observation, bool died);

  const std::shared_ptr<const Archetype>& archetype() const { return archetype_; }
  uint64_t watched() const { return watched_; }  // The frames with `did`.

  // Plays all frames to NPCs of `variant`, in which what a frame names has the same positions.
  // Every fifth stretch of them is held out.
  absl::Status Replay(const std::shared_ptr<const Archetype>& variant,
                      const std::function<void(const Watched&)>& visit) const;

 private:
  struct Npc {
    uint32_t number = 0;
    Member member;
  };

  std::shared_ptr<const Archetype> archetype_;
  Brain checker_;
  Workspace workspace_;
  std::map<std::string, Npc> playing_;
  std::vector<size_t> last_frames_;  // By NPC.
  std::vector<std::string> frames_;  // Each a PackedFrame, whose one handle is the NPC's number.
  size_t bytes_ = 0;
  uint64_t watched_ = 0;
};

}  // namespace mhics::train

#endif  // MHICS_TOOLS_TRAIN_DEMONSTRATIONS_H_
