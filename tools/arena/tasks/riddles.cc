// List and the multiplexers: one action is right for each pattern of bits, and the pay for it is
// noisy and late.

#include <array>
#include <utility>

#include "mhics/tools/arena/effort.h"
#include "mhics/tools/arena/luck.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

constexpr int kShortestEpisode = 3;  // Seconds, as are the next two.
constexpr int kLongestEpisode = 7;
constexpr int kLatestPay = 3;
constexpr double kMeanEpisode = (kShortestEpisode + kLongestEpisode) / 2.0;
constexpr double kPayChanceIfRight = 0.8;
constexpr double kPayChanceIfWrong = 0.2;
constexpr double kRivalGainPerSecond = 0.1;

int Bit(uint64_t bits, int position) { return static_cast<int>(bits >> position & 1); }

int ListAnswer(uint64_t bits) {
  if (Bit(bits, 0) == 1 && Bit(bits, 1) == 1) return 0;
  if (Bit(bits, 2) == 1) return 1;
  return Bit(bits, 3) == 1 && Bit(bits, 4) == 0 ? 2 : 3;
}

template <int kAddressBits>
int MultiplexerAnswer(uint64_t bits) {
  int address = 0;
  for (int i = 0; i < kAddressBits; ++i) address = 2 * address + Bit(bits, i);
  return Bit(bits, kAddressBits + address);
}

struct Riddle {
  int bits;
  int (*answer)(uint64_t bits);
  bool inverts = false;  // At half time, actions 0 and 1 change places, and so do 2 and 3.

  int Answer(uint64_t pattern, double time, int match_seconds) const {
    return answer(pattern) ^ (inverts && 2 * time >= match_seconds ? 1 : 0);
  }
};

class RiddleWorld final : public World {
 public:
  RiddleWorld(const Riddle& riddle, uint64_t seed, int seconds)
      : riddle_(riddle), seed_(seed), match_seconds_(seconds) {
    BeginEpisode();
  }

  void Observe(int /*npc*/, ObservationBuilder& seen) override {
    for (int i = 0; i < riddle_.bits; ++i) seen.Perceive(i, Bit(episode_.bits, i));
    const int whole_seconds = tick_ / kTicksPerSecond;
    seen.Signal(0, SignalField::kOwn, paid_);
    seen.Signal(0, SignalField::kRival, kRivalGainPerSecond * whole_seconds);
    effort_.Report(seen);
  }

  void Act(int /*npc*/, const Decision& decision) override { effort_.Follow(decision); }

  void Tick() override {
    ++tick_;
    const std::optional<ActionRef> action = effort_.running();
    if (action && effort_.Tick() == episode_.ticks) Complete(action->action);
    paid_ += std::exchange(owed_[tick_ % owed_.size()], 0);
  }

  Totals totals() const override {
    return {{"right", right_}, {"completed", completed_}, {"paid", paid_}};
  }

 private:
  struct Episode {
    uint64_t bits = 0;
    int right_action = 0;
    int ticks = 0;
    int pay_delay_ticks = 0;
    double pay_luck = 0;
  };

  void BeginEpisode() {
    Luck luck(seed_, 0, completed_);
    episode_.bits = luck.Bits();
    episode_.ticks = luck.Between(kShortestEpisode, kLongestEpisode) * kTicksPerSecond;
    episode_.pay_delay_ticks = luck.Between(0, kLatestPay) * kTicksPerSecond;
    episode_.pay_luck = luck.Uniform();
    episode_.right_action =
        riddle_.Answer(episode_.bits, static_cast<double>(tick_) / kTicksPerSecond, match_seconds_);
  }

  void Complete(int action) {
    const bool right = action == episode_.right_action;
    if (right) ++right_;
    if (episode_.pay_luck < (right ? kPayChanceIfRight : kPayChanceIfWrong)) {
      ++owed_[(tick_ + episode_.pay_delay_ticks) % owed_.size()];
    }
    ++completed_;
    effort_.Finish();
    BeginEpisode();
  }

  Riddle riddle_;
  uint64_t seed_;
  int match_seconds_;
  int tick_ = 0;
  Episode episode_;
  Effort effort_;
  std::array<int, kLatestPay * kTicksPerSecond + 1> owed_{};  // By the tick at which it is due.
  int right_ = 0;
  int completed_ = 0;
  int paid_ = 0;
};

class Solver final : public Script {
 public:
  Solver(const Riddle& riddle, int seconds) : riddle_(riddle), match_seconds_(seconds) {}

  void Choose(const Sight& sight, std::vector<ActionRef>& wishes) override {
    uint64_t bits = 0;
    for (int i = 0; i < riddle_.bits; ++i) bits |= static_cast<uint64_t>(sight.perceptions[i]) << i;
    wishes = sight.running;
    wishes.push_back({riddle_.Answer(bits, sight.time, match_seconds_)});
  }

 private:
  Riddle riddle_;
  int match_seconds_;
};

Task RiddleTask(const std::string& name, const std::string& archetype, const Riddle& riddle) {
  return {
      .name = name,
      .score_meaning = "right answers in 5 s; 1 is perfect",
      .archetype_file = "tasks/" + archetype + ".yaml",
      .make_world =
          [riddle](uint64_t seed, int seconds) {
            return std::make_unique<RiddleWorld>(riddle, seed, seconds);
          },
      .figures = {{.name = "score", .total = "right", .scale = kMeanEpisode / kSecondsPerHour},
                  {.name = "accuracy", .total = "right", .per = "completed"},
                  {.name = "pay", .total = "paid", .per = "completed", .in_table = false}},
      .reference = [riddle](uint64_t, int,
                            int seconds) { return std::make_unique<Solver>(riddle, seconds); },
  };
}

}  // namespace

Task ListTask() { return RiddleTask("list", "list", {.bits = 10, .answer = ListAnswer}); }

Task Mux6Task() { return RiddleTask("mux6", "mux6", {.bits = 8, .answer = MultiplexerAnswer<2>}); }

Task Mux11Task() {
  return RiddleTask("mux11", "mux11", {.bits = 13, .answer = MultiplexerAnswer<3>});
}

Task InvertedListTask() {
  Task task =
      RiddleTask("inverted_list", "list", {.bits = 10, .answer = ListAnswer, .inverts = true});
  task.hours = 24;
  task.recovery_score = 0.8;
  return task;
}

}  // namespace mhics::arena
