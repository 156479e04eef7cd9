// Villagers weigh three needs, and learn what meets each in the day's weather.

#include <array>
#include <string>
#include <vector>

#include "body.h"
#include "world.h"

namespace zone {
namespace {

constexpr int kVillagers = 4;
constexpr int kChoreSeconds = 5;
constexpr double kNeedGrowthPerSecond = 0.01;

enum Need { kHunger, kFatigue, kLoneliness };
constexpr std::array kNeedNames = {"hunger", "fatigue", "loneliness"};

struct Relief {
  Need need;
  bool works;
};

// What each villager must find out.
Relief ReliefFrom(const std::string& chore, const World& world) {
  if (chore == "harvest") return {kHunger, !world.raining};
  if (chore == "fish") return {kHunger, world.raining};
  if (chore == "sleep_at_home") return {kFatigue, world.night};
  if (chore == "nap_in_hay") return {kFatigue, !world.night && !world.raining};
  if (chore == "visit_market") return {kLoneliness, !world.raining};
  return {kLoneliness, world.night || world.raining};  // The inn is empty on a fine day.
}

struct Villager {
  std::string id;
  Body body{kChoreSeconds};
  std::array<double, kNeedNames.size()> needs = {0.5, 0.5, 0.5};
};

class Villagers final : public Population {
 public:
  explicit Villagers(uint64_t seed) : dice_(seed) {
    for (int i = 1; i <= kVillagers; ++i) villagers_.push_back({"farmer-" + std::to_string(i)});
  }

  void Describe(const World& world, mhics::Frame& frame) override {
    for (Villager& villager : villagers_) {
      frame.AddNpc(villager.id, "farmer");
      frame.Perceive("night", world.night).Perceive("raining", world.raining);
      for (size_t i = 0; i < kNeedNames.size(); ++i) frame.Need(kNeedNames[i], villager.needs[i]);
      villager.body.Report(frame);
    }
  }

  void Obey(const mhics::Reply::Npc& answer) override {
    for (Villager& villager : villagers_) {
      if (villager.id == answer.id) villager.body.Obey(answer);
    }
  }

  // Contentment: 100 with every need met, and 0 with every need desperate.
  double Tick(const World& world) override {
    double unmet = 0;
    for (Villager& villager : villagers_) {
      if (const std::optional<Deed> chore = villager.body.Tick()) {
        const Relief relief = ReliefFrom(chore->action, world);
        if (relief.works) villager.needs[relief.need] *= 0.5 + 0.3 * dice_.Uniform();
      }
      // A need nears 0 and 1 but never sticks there, where it could reward nothing.
      for (double& need : villager.needs) {
        need += (1 - need) * kNeedGrowthPerSecond / kTicksPerSecond;
        unmet += need;
      }
    }
    return 100 * (1 - unmet / (kVillagers * kNeedNames.size()));
  }

 private:
  Dice dice_;
  std::vector<Villager> villagers_;
};

}  // namespace

std::unique_ptr<Population> MakeVillagers(uint64_t seed) {
  return std::make_unique<Villagers>(seed);
}

}  // namespace zone
