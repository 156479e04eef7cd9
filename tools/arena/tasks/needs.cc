// Needs: three needs grow, and what lowers one depends on what is at hand and may raise another.

#include <algorithm>
#include <array>

#include "mhics/tools/arena/action_timer.h"
#include "mhics/tools/arena/rng.h"
#include "mhics/tools/arena/tasks/tasks.h"

namespace mhics::arena {
namespace {

enum Perception {
  kBerry,
  kWater,
  kShelter,
  kFruit,
  kMeat,
  kPredator,
  kWindy,
  kCloudy,
  kPerceptions
};
enum Action { kEatBerry, kDrink, kEatFruit, kEatMeat, kSleep, kWander, kActions };
enum RngStream { kGrowthStream, kActionStream, kStartStream };

constexpr int kNeeds = 3;  // Hunger, thirst and fatigue.
using Needs = std::array<double, kNeeds>;

constexpr int kActionTicks = 4 * kTicksPerSecond;
constexpr double kGrowthPerSecond = 0.007;
constexpr double kGrowthDeviation = 0.005;
constexpr double kMeanRelief = 0.1;
constexpr double kRedrawChance = 0.3;

// By how many times kMeanRelief an action lowers each need.
Needs Relief(int action, std::span<const int> at_hand) {
  const auto has = [at_hand](Perception thing) { return at_hand[thing] == 1; };
  if (action == kEatBerry && has(kBerry)) return {1, 0, 0};
  if (action == kDrink && has(kWater) && !has(kPredator)) return {0, 1.2, 0};
  if (action == kEatFruit && has(kFruit)) return {0.7, 0.7, 0};
  if (action == kEatMeat && has(kMeat)) return {1.5, -0.8, 0};
  if (action == kSleep && has(kShelter)) return {0, 0, 1.2};
  if (action == kSleep) return {0, 0, has(kPredator) ? -0.5 : 0.3};
  return {};
}

class NeedsWorld final : public World {
 public:
  explicit NeedsWorld(uint64_t seed) : seed_(seed) {
    Rng rng(seed, kStartStream, 0);
    for (int& present : at_hand_) present = rng.Between(0, 1);
  }

  void Observe(int /*npc*/, ObservationBuilder& seen) override {
    for (int i = 0; i < kPerceptions; ++i) seen.Perceive(i, at_hand_[i]);
    for (int i = 0; i < kNeeds; ++i) seen.Signal(i, SignalField::kNeed, needs_[i]);
    timer_.Report(seen);
  }

  void Act(int /*npc*/, const Decision& decision) override { timer_.Follow(decision); }

  void Tick() override {
    const bool whole_second = ++tick_ % kTicksPerSecond == 0;
    if (whole_second) Grow();
    const std::optional<ActionRef> action = timer_.running();
    if (action && timer_.Tick() == kActionTicks) Complete(action->action);
    if (!whole_second) return;
    for (int i = 0; i < kNeeds; ++i) {
      need_seconds_[i] += needs_[i];
      squared_need_seconds_ += needs_[i] * needs_[i];
    }
  }

  Totals totals() const override {
    return {{"squared_needs", squared_need_seconds_},
            {"hunger", need_seconds_[0]},
            {"thirst", need_seconds_[1]},
            {"fatigue", need_seconds_[2]}};
  }

 private:
  void Grow() {
    Rng rng(seed_, kGrowthStream, tick_);
    for (double& need : needs_) {
      need = std::clamp(need + kGrowthPerSecond + kGrowthDeviation * rng.Gaussian(), 0.0, 1.0);
    }
  }

  void Complete(int action) {
    Rng rng(seed_, kActionStream, completed_++);
    const double portion = kMeanRelief * (0.5 + rng.Uniform());
    const Needs relief = Relief(action, at_hand_);
    for (int i = 0; i < kNeeds; ++i)
      needs_[i] = std::clamp(needs_[i] - portion * relief[i], 0.0, 1.0);
    for (int& present : at_hand_) {
      if (rng.Chance(kRedrawChance)) present = rng.Between(0, 1);
    }
    timer_.Finish();
  }

  uint64_t seed_;
  int tick_ = 0;
  int completed_ = 0;
  std::array<int, kPerceptions> at_hand_{};
  Needs needs_ = {0.5, 0.5, 0.5};
  ActionTimer timer_;
  Needs need_seconds_{};
  double squared_need_seconds_ = 0;
};

// Knows every action's effect, and takes the one that leaves the least sum of squared needs.
void Forage(const ScriptInput& input, std::vector<ActionRef>& choices) {
  choices = input.running;
  if (!choices.empty()) return;
  std::array<double, kActions> left{};
  for (int action = 0; action < kActions; ++action) {
    const Needs relief = Relief(action, input.perceptions);
    for (int i = 0; i < kNeeds; ++i) {
      const double grown = input.needs[i] + kGrowthPerSecond * kActionTicks / kTicksPerSecond;
      const double need = std::clamp(grown - kMeanRelief * relief[i], 0.0, 1.0);
      left[action] += need * need;
    }
  }
  choices.push_back({static_cast<int>(std::min_element(left.begin(), left.end()) - left.begin())});
}

}  // namespace

Task NeedsTask() {
  constexpr double kMean = 1.0 / kSecondsPerHour;
  return {
      .name = "needs",
      .score_meaning = "the mean sum of squared needs; lower is better",
      .lower_is_better = true,
      .archetype_files = {"tasks/needs.yaml"},
      .hours = 8,
      .make_world = [](uint64_t seed, int) { return std::make_unique<NeedsWorld>(seed); },
      .metrics = {{.name = "score", .total = "squared_needs", .scale = kMean},
                  {.name = "hunger", .total = "hunger", .scale = kMean},
                  {.name = "thirst", .total = "thirst", .scale = kMean},
                  {.name = "fatigue", .total = "fatigue", .scale = kMean}},
      .reference = [](uint64_t, int, int) { return Forage; },
  };
}

}  // namespace mhics::arena
