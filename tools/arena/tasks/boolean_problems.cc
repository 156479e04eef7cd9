// List and the multiplexers: one action is right for each pattern of bits, and the pay for it is
// noisy and late.

#include "mhics/tools/arena/action_timer.h"
#include "mhics/tools/arena/tasks/episodes.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

constexpr double kMeanEpisode = 5;  // Seconds.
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

struct Problem {
  int bits;
  int (*answer)(uint64_t bits);
  bool inverts = false;  // At half time, actions 0 and 1 change places, and so do 2 and 3.

  int Answer(uint64_t pattern, double time, int match_seconds) const {
    return answer(pattern) ^ (inverts && 2 * time >= match_seconds ? 1 : 0);
  }
};

class ProblemWorld final : public World {
 public:
  ProblemWorld(const Problem& problem, uint64_t seed, int seconds)
      : problem_(problem), seed_(seed), match_seconds_(seconds) {
    BeginEpisode();
  }

  void Observe(int /*npc*/, ObservationBuilder& seen) override {
    for (int i = 0; i < problem_.bits; ++i) seen.Perceive(i, Bit(episodes_.bits(), i));
    const int whole_seconds = tick_ / kTicksPerSecond;
    seen.Signal(0, SignalField::kOwn, paid_);
    seen.Signal(0, SignalField::kRival, kRivalGainPerSecond * whole_seconds);
    timer_.Report(seen);
  }

  void Act(int /*npc*/, const Decision& decision) override { timer_.Follow(decision); }

  void Tick() override {
    ++tick_;
    const std::optional<ActionRef> action = timer_.running();
    if (action && timer_.Tick() == episodes_.ticks()) Complete(action->action);
    paid_ += episodes_.TakeDuePay(tick_);
  }

  Totals totals() const override {
    return {{"right", right_}, {"completed", completed_}, {"paid", paid_}};
  }

 private:
  void BeginEpisode() {
    episodes_.Begin(Rng(seed_, 0, completed_));
    right_action_ = problem_.Answer(episodes_.bits(), static_cast<double>(tick_) / kTicksPerSecond,
                                    match_seconds_);
  }

  void Complete(int action) {
    const bool right = action == right_action_;
    if (right) ++right_;
    episodes_.Answer(right, tick_);
    ++completed_;
    timer_.Finish();
    BeginEpisode();
  }

  Problem problem_;
  uint64_t seed_;
  int match_seconds_;
  int tick_ = 0;
  Episodes episodes_;
  int right_action_ = 0;
  ActionTimer timer_;
  int right_ = 0;
  int completed_ = 0;
  int paid_ = 0;
};

Script MakeSolver(const Problem& problem, int seconds) {
  return [=](const ScriptInput& input, std::vector<ActionRef>& choices) {
    uint64_t bits = 0;
    for (int i = 0; i < problem.bits; ++i) bits |= static_cast<uint64_t>(input.perceptions[i]) << i;
    choices = input.running;
    choices.push_back({problem.Answer(bits, input.time, seconds)});
  };
}

Task ProblemTask(const std::string& name, const std::string& archetype, const Problem& problem) {
  return {
      .name = name,
      .score_meaning = "right answers in 5 s; 1 is perfect",
      .archetype_files = {"tasks/" + archetype + ".yaml"},
      .make_world =
          [problem](uint64_t seed, int seconds) {
            return std::make_unique<ProblemWorld>(problem, seed, seconds);
          },
      .metrics = {{.name = "score", .total = "right", .scale = kMeanEpisode / kSecondsPerHour},
                  {.name = "accuracy", .total = "right", .per = "completed"},
                  {.name = "pay", .total = "paid", .per = "completed", .in_table = false}},
      .reference = [problem](uint64_t, int, int seconds) { return MakeSolver(problem, seconds); },
  };
}

}  // namespace

Task ListTask() { return ProblemTask("list", "list", {.bits = 10, .answer = ListAnswer}); }

Task Mux6Task() { return ProblemTask("mux6", "mux6", {.bits = 8, .answer = MultiplexerAnswer<2>}); }

Task Mux11Task() {
  return ProblemTask("mux11", "mux11", {.bits = 13, .answer = MultiplexerAnswer<3>});
}

Task InvertedListTask() {
  Task task =
      ProblemTask("inverted_list", "list", {.bits = 10, .answer = ListAnswer, .inverts = true});
  task.hours = 24;
  task.recovery_score = 0.8;
  return task;
}

}  // namespace mhics::arena
