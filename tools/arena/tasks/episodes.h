#ifndef MHICS_TOOLS_ARENA_TASKS_EPISODES_H_
#define MHICS_TOOLS_ARENA_TASKS_EPISODES_H_

#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

#include "mhics/tools/arena/rng.h"
#include "mhics/tools/arena/world.h"

namespace mhics::arena {

// Episodes that each show random bits and last 3 to 7 s. A right answer pays 1 four times in five
// and a wrong one once in five, up to 3 s late. For one thread.
class Episodes {
 public:
  void Begin(Rng rng) {
    bits_ = rng.Bits();
    ticks_ = rng.Between(3, 7) * kTicksPerSecond;
    delay_ticks_ = rng.Between(0, kMaxDelay) * kTicksPerSecond;
    pay_draw_ = rng.Uniform();
  }

  uint64_t bits() const { return bits_; }
  int ticks() const { return ticks_; }  // For which an action must run unbroken.

  void Answer(bool right, int tick) {
    if (pay_draw_ < (right ? 0.8 : 0.2)) ++owed_[(tick + delay_ticks_) % owed_.size()];
  }
  // Call it in every tick.
  int TakeDuePay(int tick) { return std::exchange(owed_[tick % owed_.size()], 0); }
  int owed() const { return std::accumulate(owed_.begin(), owed_.end(), 0); }

 private:
  static constexpr int kMaxDelay = 3;

  uint64_t bits_ = 0;
  int ticks_ = 0;
  int delay_ticks_ = 0;
  double pay_draw_ = 0;
  std::array<int, kMaxDelay * kTicksPerSecond + 1> owed_{};  // By the tick at which it is due.
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_TASKS_EPISODES_H_
