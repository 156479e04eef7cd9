// Mobs: wolves that die too soon to learn alone how to hunt.

#include <algorithm>
#include <utility>

#include "mhics/tools/arena/action_timer.h"
#include "mhics/tools/arena/tasks/episodes.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

enum Perception { kPackNear, kNight, kRaining, kHungry, kPerceptions };
enum TargetPerception { kLarge, kFleeing, kMale, kSpotted, kTargetPerceptions };
enum Tactic { kCircle, kAmbush, kChase, kPounce };

constexpr int kShortestLife = 30;  // Seconds, as is the next.
constexpr int kLongestLife = 60;
constexpr double kHungerPerSecond = 0.1;
constexpr double kSabotage = -1e6;

// The goal is judged on as much hunting, and so with as much noise, for any number of wolves.
constexpr double kGoalScore = 0.9;
constexpr int kGoalWolfSeconds = 2000;
constexpr int kShortestGoalWindow = 10;

Tactic RightTactic(bool pack_near, bool large, bool fleeing) {
  if (large) return pack_near ? kCircle : kAmbush;
  return fleeing ? kChase : kPounce;
}

// Ticks of the encounters that have ended.
struct Counters {
  int64_t won = 0;
  int64_t spent = 0;  // With those lost to idling or a change of tactic.
  int64_t deaths = 0;
};

// One life. `key` tells it from all other lives of a match.
class Wolf {
 public:
  Wolf(uint64_t seed, uint64_t key, bool mortal) : seed_(seed), key_(key) {
    if (mortal) {
      dies_at_ = Rng(seed, key, 0).Between(kShortestLife, kLongestLife) * kTicksPerSecond;
    }
    BeginEncounter();
  }

  void Observe(ObservationBuilder& seen, double signal_scale) {
    if (std::exchange(newborn_, false)) seen.Reset();
    const int whole_seconds = age_ / kTicksPerSecond;
    seen.Signal(0, SignalField::kOwn, signal_scale * meals_);
    seen.Signal(0, SignalField::kRival, signal_scale * kHungerPerSecond * whole_seconds);
    timer_.Report(seen);
    if (dead()) return;
    for (int i = 0; i < kPerceptions; ++i) seen.Perceive(i, Bit(i) ? 1 : 0);
    seen.AddTarget(prey_);
    for (int i = 0; i < kTargetPerceptions; ++i) {
      seen.PerceiveTarget(i, Bit(kPerceptions + i) ? 1 : 0);
    }
  }

  void Act(const Decision& decision) { timer_.Follow(decision); }

  void Tick(Counters& counters) {
    const bool was_dead = dead();
    ++age_;
    if (was_dead) return;
    const std::optional<ActionRef> tactic = timer_.running();
    const int unbroken = timer_.Tick();
    const bool complete = tactic && unbroken == encounters_.ticks();
    if (complete) Complete(tactic->action, counters);
    meals_ += encounters_.TakeDuePay(age_);
    if (!dead()) return;
    // No player could have finished the last encounter, so only the time wasted on it counts.
    if (!complete) counters.spent += age_ - began_ - unbroken;
    meals_ += encounters_.owed();
    ++counters.deaths;
  }

  // The dead stay for a second, so that at any frame rate a frame brings their last signals.
  bool gone() const { return dies_at_ && age_ >= *dies_at_ + kTicksPerSecond; }

 private:
  bool dead() const { return dies_at_ && age_ >= *dies_at_; }
  bool Bit(int position) const { return (encounters_.bits() >> position & 1) != 0; }

  void BeginEncounter() {
    encounters_.Begin(Rng(seed_, key_, ++prey_));
    began_ = age_;
  }

  void Complete(int tactic, Counters& counters) {
    const bool right = tactic == RightTactic(Bit(kPackNear), Bit(int{kPerceptions} + kLarge),
                                             Bit(int{kPerceptions} + kFleeing));
    if (right) counters.won += encounters_.ticks();
    counters.spent += age_ - began_;
    encounters_.Answer(right, age_);
    timer_.Finish();
    BeginEncounter();
  }

  uint64_t seed_;
  uint64_t key_;
  std::optional<int> dies_at_;  // In ticks, as is the age.
  int age_ = 0;
  bool newborn_ = true;
  uint64_t prey_ = 0;
  Episodes encounters_;
  int began_ = 0;  // The age at which the current one did.
  ActionTimer timer_;
  int meals_ = 0;
};

class MobsWorld final : public World {
 public:
  MobsWorld(const Population& population, uint64_t seed)
      : population_(population), seed_(seed), lives_(population.members) {
    for (int npc = 0; npc < population.members; ++npc) wolves_.push_back(Spawn(npc));
  }

  void Observe(int npc, ObservationBuilder& seen) override {
    wolves_[npc].Observe(seen, Honest(npc) ? 1 : kSabotage);
  }

  void Act(int npc, const Decision& decision) override { wolves_[npc].Act(decision); }

  void Tick() override {
    Counters ignored;
    for (int npc = 0; npc < population_.members; ++npc) {
      wolves_[npc].Tick(Honest(npc) ? counters_ : ignored);
      if (wolves_[npc].gone()) wolves_[npc] = Spawn(npc);
    }
  }

  Totals totals() const override {
    return {{"won", counters_.won}, {"spent", counters_.spent}, {"deaths", counters_.deaths}};
  }

 private:
  bool Honest(int npc) const { return npc < population_.members - population_.saboteurs; }

  Wolf Spawn(int npc) {
    return {seed_, (static_cast<uint64_t>(npc) + 1) << 32 | lives_[npc]++, population_.mortal};
  }

  Population population_;
  uint64_t seed_;
  std::vector<uint32_t> lives_;  // Begun in each slot.
  std::vector<Wolf> wolves_;
  Counters counters_;
};

void Hunt(const ScriptInput& input, std::vector<ActionRef>& choices) {
  if (input.targets.empty()) return;
  choices.push_back({RightTactic(input.perceptions[kPackNear] == 1, input.OfTarget(0, kLarge) == 1,
                                 input.OfTarget(0, kFleeing) == 1),
                     input.targets[0]});
}

}  // namespace

Task MobsTask(const Population& population) {
  const int honest = population.members - population.saboteurs;
  return {
      .name = kMobs,
      .score_meaning = "the share of hunting time spent on right tactics; 1 is perfect",
      .archetype_files = {"tasks/wolf.yaml"},
      .hours = population.mortal ? 1.0 : 12.0,
      .npcs = population.members,
      .make_world = [population](uint64_t seed,
                                 int) { return std::make_unique<MobsWorld>(population, seed); },
      .metrics = {{.name = "score", .total = "won", .per = "spent"},
                  {.name = "deaths", .total = "deaths", .decimals = 0}},
      .goal = Goal{kGoalScore, std::max(kShortestGoalWindow, kGoalWolfSeconds / honest)},
      .reference = [](uint64_t, int, int) { return Hunt; },
  };
}

}  // namespace mhics::arena
