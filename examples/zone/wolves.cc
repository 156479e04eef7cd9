// Wolves die young, to boars and to players, and what they learn lives on in the pack's brain.

#include <array>
#include <string>
#include <vector>

#include "body.h"
#include "world.h"

namespace zone {
namespace {

constexpr int kPackSize = 8;
constexpr int kHuntSeconds = 4;
constexpr double kSecondsUntilPlayerKills = 120;
constexpr int kFatalWounds = 3;

enum Prey { kHare, kDeer, kBoar };
constexpr std::array kPreyNames = {"hare", "deer", "boar"};
constexpr std::array kMeat = {1.0, 2.0, 3.0};

// What the pack must find out.
double ChanceOfKill(const std::string& hunt, Prey prey, bool night) {
  if (prey == kHare) return hunt == "chase" ? 0.8 : 0.2;
  if (prey == kBoar) return hunt == "circle" ? 0.8 : 0.05;
  if (hunt == "ambush") return night ? 0.8 : 0.1;
  return hunt == "circle" ? 0.5 : 0.2;
}

struct Wolf {
  std::string id;
  Body body{kHuntSeconds};
  std::array<Prey, 2> in_sight{};
  uint64_t first_target = 0;  // The id of in_sight[0]. New prey gets new ids.
  bool pack_near = false;
  double meat = 0;
  int wounds = 0;
  bool dead = false;
};

class Wolves final : public Population {
 public:
  explicit Wolves(uint64_t seed) : dice_(seed) {
    for (int i = 0; i < kPackSize; ++i) wolves_.push_back(Spawn());
  }

  void Describe(const World& world, mhics::Frame& frame) override {
    for (Wolf& wolf : wolves_) {
      frame.AddNpc(wolf.id, "wolf").ShareBrain("wolf-pack");
      frame.Perceive("night", world.night).Perceive("pack_near", wolf.pack_near);
      frame.Score("feeding", wolf.meat, wolf.wounds);
      for (size_t i = 0; i < wolf.in_sight.size(); ++i) {
        frame.AddTarget(wolf.first_target + i).PerceiveTarget("prey", kPreyNames[wolf.in_sight[i]]);
      }
      wolf.body.Report(frame);
      if (wolf.dead) {
        frame.Died();  // Its last wound still teaches the pack.
        wolf = Spawn();
      }
    }
  }

  void Obey(const mhics::Reply::Npc& answer) override {
    for (Wolf& wolf : wolves_) {
      if (wolf.id == answer.id) wolf.body.Obey(answer);
    }
  }

  // Meat a minute.
  double Tick(const World& world) override {
    double eaten = 0;
    for (Wolf& wolf : wolves_) {
      if (wolf.dead) continue;
      if (const std::optional<Deed> hunt = wolf.body.Tick()) eaten += EndHunt(wolf, *hunt, world);
      wolf.dead = wolf.wounds >= kFatalWounds || dice_.OnceIn(kSecondsUntilPlayerKills);
    }
    return eaten * 60 * kTicksPerSecond / kPackSize;
  }

 private:
  Wolf Spawn() {
    Wolf wolf{.id = "wolf-" + std::to_string(++spawned_)};
    Roam(wolf);
    return wolf;
  }

  void Roam(Wolf& wolf) {
    wolf.first_target += wolf.in_sight.size();
    for (Prey& prey : wolf.in_sight) prey = static_cast<Prey>(dice_.Below(kPreyNames.size()));
    wolf.pack_near = dice_.Chance(0.5);
  }

  // Returns the meat won.
  double EndHunt(Wolf& wolf, const Deed& hunt, const World& world) {
    // A late answer may have named prey that is gone.
    if (hunt.target < wolf.first_target) return 0;
    const Prey prey = wolf.in_sight.at(*hunt.target - wolf.first_target);
    const bool killed = dice_.Chance(ChanceOfKill(hunt.action, prey, world.night));
    const double meat = killed ? kMeat[prey] : 0;
    wolf.meat += meat;
    if (!killed && prey == kBoar) ++wolf.wounds;
    Roam(wolf);
    return meat;
  }

  Dice dice_;
  uint64_t spawned_ = 0;
  std::vector<Wolf> wolves_;
};

}  // namespace

std::unique_ptr<Population> MakeWolves(uint64_t seed) { return std::make_unique<Wolves>(seed); }

}  // namespace zone
