// The plug-in for headless fights: it sets each one up, leads the opposing party, and prints the
// result as a line of JSON. It is the same whoever leads the monsters.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <stdexcept>

#include "plugin.h"

namespace crossfire {
namespace {

constexpr const char* kArena = "/HallOfSelection";  // Where the game puts a new player.
constexpr int kLongestFight = 1500;                 // Ticks; three minutes.
constexpr int kPause = 8;  // Ticks, in which the monsters' brains hear how it ended.

double ThreadSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

struct Side {
  std::vector<Object> living;
  int full_health = 0;

  void Add(Object creature) {
    living.push_back(creature);
    full_health += creature.Get(kMaxHealth);
  }
  void DropDead() {
    std::erase_if(living, [](Object creature) { return !creature.exists(); });
  }
  [[nodiscard]] double HealthLeft() const {
    double health = 0;
    for (const Object creature : living) {
      health += std::max(0, std::min(creature.Get(kHealth), creature.Get(kMaxHealth)));
    }
    return health / full_health;
  }
};

class Referee : public Plugin {
 public:
  void OnClock() override {
    const Map arena = Map::WithPlayers(kArena);
    if (!arena.valid() || finished_) return;
    if (!started_) {
      started_ = std::ranges::any_of(arena.Creatures(),
                                     [](Object player) { return player.Is(kDungeonMaster); });
    } else if (fighting_) {
      Watch();
    } else if (++ticks_ >= kPause) {
      Sweep(arena);
      Begin(arena);
    }
  }

 private:
  // Loading the roster anew rolls everyone's spells and gear.
  void Begin(Map arena) {
    unsigned seed = 0;
    std::string path;
    if (!(schedule_ >> seed >> path >> reach_)) {
      std::puts(R"({"end": true})");
      std::fflush(stdout);
      finished_ = true;
      return;
    }
    srandom(seed);  // The game's own generator.
    const Map roster = Map::Load(path);
    monsters_ = party_ = {};
    for (const Object creature : roster.Creatures()) {
      const bool in_party = creature.Is(kFriendly);
      (in_party ? party_ : monsters_).Add(creature);
      const int from_wall = 3 + static_cast<int>(random() % 3);
      arena.Bring(creature, {in_party ? arena.Get(kWidth) - 1 - from_wall : from_wall,
                             3 + static_cast<int>(random() % (arena.Get(kHeight) - 8))});
    }
    roster.Unload();
    fighting_ = true;
    ticks_ = 0;
    cpu_at_start_ = ThreadSeconds();
  }

  void Watch() {
    monsters_.DropDead();
    party_.DropDead();
    if (++ticks_ < kLongestFight && !monsters_.living.empty() && !party_.living.empty()) {
      for (const Object member : party_.living) Aim(member);
      return;
    }
    std::printf(
        "{\"won\": %d, \"lost\": %d, \"health\": %.4f, \"rival_health\": %.4f, \"ticks\": %d, "
        "\"cpu\": %.6f}\n",
        party_.living.empty() && !monsters_.living.empty() ? 1 : 0,
        monsters_.living.empty() ? 1 : 0, monsters_.HealthLeft(), party_.HealthLeft(), ticks_,
        ThreadSeconds() - cpu_at_start_);
    std::fflush(stdout);
    for (const Object member : party_.living) member.Destroy();
    fighting_ = false;
    ticks_ = 0;
  }

  // Left to itself a friendly NPC only hits back, so monsters could pick a party off one by one.
  // Each goes for the weakest monster within its party's reach, or else the nearest.
  void Aim(Object member) const {
    const Square here = member.square();
    member.Set(kEnemy, std::ranges::min(monsters_.living, {}, [&](Object monster) {
                 return std::pair(std::max(reach_, Distance(here, monster.square())),
                                  monster.Get(kHealth));
               }));
  }

  // Walls are floors here, so that only they and the player stay.
  static void Sweep(Map arena) {
    for (int x = 0; x < arena.Get(kWidth); ++x) {
      for (int y = 0; y < arena.Get(kHeight); ++y) {
        for (Object object = arena.At({x, y}); object.exists();) {
          if (object.Is(kFloor) || object.Get(kType) == kPlayer) {
            object = object.Get(kAbove);
            continue;
          }
          const Object head = object.Get(kHead);
          (head.exists() ? head : object).Destroy();
          object = arena.At({x, y});  // It has dropped what it carried.
        }
      }
    }
  }

  // A line for each fight: a seed, a roster's map, and the party's reach.
  std::ifstream schedule_{ConfigurationFolder() + "/fights"};
  bool started_ = false;
  bool fighting_ = false;
  bool finished_ = false;
  int ticks_ = 0;
  int reach_ = 0;
  double cpu_at_start_ = 0;
  Side monsters_;
  Side party_;
};

}  // namespace

const char* PluginName() { return "referee"; }

std::unique_ptr<Plugin> StartPlugin() { return std::make_unique<Referee>(); }

}  // namespace crossfire
