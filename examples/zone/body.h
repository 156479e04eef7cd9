// The game's half of the contract: carry out what the brain starts, and report when it is done.

#ifndef MHICS_EXAMPLES_ZONE_BODY_H_
#define MHICS_EXAMPLES_ZONE_BODY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "mhics/client/client.h"
#include "world.h"

namespace zone {

struct Deed {
  std::string action;
  std::optional<uint64_t> target;
};

// Does one thing at a time, as each archetype here has one resource. A game with several would
// keep one of these for each.
class Body {
 public:
  explicit Body(int seconds_per_deed) : ticks_per_deed_(seconds_per_deed * kTicksPerSecond) {}

  void Obey(const mhics::Reply::Npc& answer) {
    if (!answer.stopped.empty()) running_.reset();
    for (const mhics::Reply::Action& action : answer.actions) {
      if (!action.started) continue;
      running_ = Deed{std::string(action.name), action.target};
      ticks_left_ = ticks_per_deed_;
    }
  }

  // The deed that ends in this tick, if any.
  std::optional<Deed> Tick() {
    if (!running_ || --ticks_left_ > 0) return std::nullopt;
    unreported_ = std::exchange(running_, std::nullopt);
    return unreported_;
  }

  // Call it after Frame::AddNpc.
  void Report(mhics::Frame& frame) {
    // A saved brain may remember an action that this body never started.
    if (std::exchange(just_spawned_, false)) frame.Reset();
    if (unreported_) frame.Finished(unreported_->action, unreported_->target);
    unreported_.reset();
  }

 private:
  int ticks_per_deed_;
  int ticks_left_ = 0;
  bool just_spawned_ = true;
  std::optional<Deed> running_;
  std::optional<Deed> unreported_;
};

}  // namespace zone

#endif  // MHICS_EXAMPLES_ZONE_BODY_H_
