// One zone of a game server, and its loop with the brains.

#ifndef MHICS_EXAMPLES_ZONE_ZONE_H_
#define MHICS_EXAMPLES_ZONE_ZONE_H_

#include <array>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "world.h"

namespace zone {

enum class Pace {
  kLive,      // Never waits for a brain, as in a real game. An answer comes a tick or more late.
  kLockstep,  // Waits for each answer, so it can run flat out and repeats exactly.
};

// How the zone did over some ticks.
struct Figures {
  std::array<double, 3> scores{};  // The wolves', the villagers' and the boss's.
  double local_share = 0;          // Of the answers, those that the server did not give.
};

class Zone {
 public:
  Zone(mhics::Client client, Pace pace, uint64_t seed);

  // Fails if a frame or an NPC is refused. A real game would log that and play on.
  absl::Status Tick(Tactic tactic);
  // The means since the last call.
  Figures TakeFigures();
  // Waits until the brains are saved.
  absl::Status Close() { return client_.Close(); }

 private:
  void Describe();
  absl::Status Obey();
  absl::Status ThinkLive();
  absl::Status ThinkInLockstep();

  mhics::Client client_;
  mhics::Frame frame_;
  mhics::Reply reply_;
  Pace pace_;
  bool frame_unsent_ = false;

  Dice dice_;
  World world_;
  int64_t tick_ = 0;
  std::array<std::unique_ptr<Population>, 3> populations_;

  struct Totals {
    std::array<double, 3> scores{};
    double ticks = 0;
    double answers = 0;
    double local_answers = 0;
  } totals_;
};

}  // namespace zone

#endif  // MHICS_EXAMPLES_ZONE_ZONE_H_
