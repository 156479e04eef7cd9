#ifndef MHICS_TOOLS_ARENA_ACTION_TIMER_H_
#define MHICS_TOOLS_ARENA_ACTION_TIMER_H_

#include <optional>

#include "mhics/engine/observation.h"

namespace mhics::arena {

// A world's record of the action that holds one of an NPC's resources. For one thread.
class ActionTimer {
 public:
  // Takes up the decision's action among those for which `belongs(action)` holds. An action that
  // starts, even on the same target again, starts from nothing. Returns whether one started.
  template <typename Predicate>
  bool Follow(const Decision& decision, Predicate belongs) {
    for (const ChosenAction& chosen : decision.actions) {
      if (!belongs(chosen.ref.action)) continue;
      if (!chosen.started && running_ == chosen.ref) return false;
      running_ = chosen.ref;
      ticks_ = 0;
      return true;
    }
    running_.reset();
    return false;
  }

  // For an NPC with one resource.
  bool Follow(const Decision& decision) {
    return Follow(decision, [](int) { return true; });
  }

  const std::optional<ActionRef>& running() const { return running_; }

  // Counts a tick, and returns for how many the action has now run without a break; 0 if none runs.
  int Tick() { return running_ ? ++ticks_ : 0; }

  // Ends the running action, if there is one, and keeps the news for Report.
  void Finish() {
    if (running_) finished_ = running_;
    running_.reset();
  }

  void Report(ObservationBuilder& seen) {
    if (finished_) seen.Finished(*finished_);
    finished_.reset();
  }

 private:
  std::optional<ActionRef> running_;
  std::optional<ActionRef> finished_;
  int ticks_ = 0;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_ACTION_TIMER_H_
