// What all the inhabitants of the zone have in common.

#ifndef MHICS_EXAMPLES_ZONE_WORLD_H_
#define MHICS_EXAMPLES_ZONE_WORLD_H_

#include <cstdint>
#include <memory>
#include <random>

#include "mhics/client/client.h"

namespace zone {

inline constexpr int kTicksPerSecond = 4;

// The standard's distributions differ between libraries; these rolls do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : generator_(seed) {}

  uint64_t Seed() { return generator_(); }
  double Uniform() { return static_cast<double>(generator_() >> 11) * 0x1p-53; }
  int Below(int count) { return static_cast<int>(Uniform() * count); }
  bool Chance(double chance) { return Uniform() < chance; }
  // Rolled in every tick, it comes true this often on average.
  bool OnceIn(double seconds) { return Chance(1 / (seconds * kTicksPerSecond)); }

 private:
  std::mt19937_64 generator_;
};

// How the players fight the boss.
enum class Tactic { kHuddle, kSpread };

struct World {
  bool night = false;
  bool raining = false;
  Tactic tactic = Tactic::kHuddle;
};

// All the NPCs of one kind.
class Population {
 public:
  virtual ~Population() = default;

  // Adds each NPC, with what it perceives and what it has finished since the last frame.
  virtual void Describe(const World& world, mhics::Frame& frame) = 0;
  // Ignores an answer for an NPC that is not its own, or is dead by now.
  virtual void Obey(const mhics::Reply::Npc& answer) = 0;
  // Moves on by one tick, and returns how well an average NPC did in it.
  virtual double Tick(const World& world) = 0;
};

std::unique_ptr<Population> MakeWolves(uint64_t seed);
std::unique_ptr<Population> MakeVillagers(uint64_t seed);
std::unique_ptr<Population> MakeBoss(uint64_t seed);

}  // namespace zone

#endif  // MHICS_EXAMPLES_ZONE_WORLD_H_
