#ifndef MHICS_TOOLS_ARENA_FLAGS_GAME_H_
#define MHICS_TOOLS_ARENA_FLAGS_GAME_H_

#include <array>
#include <cstdint>
#include <optional>

#include "mhics/tools/arena/action_timer.h"
#include "mhics/tools/arena/flags/map.h"
#include "mhics/tools/arena/world.h"

namespace mhics::arena::flags {

inline constexpr int kSoldiers = 2 * kTeamSize;
inline constexpr int kFullHealth = 100;
inline constexpr int kShotDamage = 13;
inline constexpr int kMedkitHealth = 50;
inline constexpr int kCapturePoints = 10;

inline constexpr int kRespawnTicks = 10 * kTicksPerSecond;
inline constexpr int kFlagReturnTicks = 20 * kTicksPerSecond;
inline constexpr int kMedkitReturnTicks = 20 * kTicksPerSecond;
inline constexpr int kLookTicks = 3 * kTicksPerSecond;
// How long a move lasts that starts where it leads. Without it a guard would have to choose its
// post again in every frame.
inline constexpr int kStandTicks = 4 * kTicksPerSecond;

struct Soldier {
  Colour colour = kRed;
  Cell cell = 0;
  int health = kFullHealth;  // 0 while it waits to respawn.
  int respawn_at = 0;        // A tick, as is the next.
  int reloaded_at = 0;

  ActionTimer legs;
  bool began_there = false;  // Of the running move.
  bool walking = false;
  int stride = 0;     // Length walked towards the next cell.
  int heading_x = 0;  // Of the last step.
  int heading_y = 0;
  int lane = 0;
  int trips = 0;  // Numbers the draws of its lane.

  ActionTimer gaze;  // Looking or shooting.
  // As of the last tick, so that more frames between two ticks show a soldier nothing more.
  std::optional<int> aims_at;
  bool shooting = false;
  int aim_ticks = 0;

  int captures = 0;
  int kills = 0;
  int teammates_killed = 0;
  int deaths = 0;
  int shots = 0;
  int shots_at_teammates = 0;

  bool alive() const { return health > 0; }
  int score() const { return kCapturePoints * captures + kills - teammates_killed; }
};

struct Flag {
  Cell cell = 0;
  std::optional<int> carrier;
  std::optional<int> returns_at;  // The tick at which a dropped flag goes home.

  bool at_home() const { return !carrier && !returns_at; }
};

// The paper's capture the flag, four against four; docs/arena.md gives the rules. Soldiers 0 to 3
// are the measured team. A soldier knows its own team as targets 0 to 3, and the enemy as 4 to 7.
class Game final : public World {
 public:
  // Random draws go by colour, so the same play with the colours swapped is another match.
  Game(uint64_t seed, Colour measured);

  void Observe(int npc, ObservationBuilder& seen) override;
  void Act(int npc, const Decision& decision) override;
  void Tick() override;
  Totals totals() const override;
  // In replay.cc.
  std::vector<std::string> DrawMap() const override;
  void DrawShot(nlohmann::ordered_json& shot) const override;

  // The whole state, for tests.
  const Soldier& soldier(int npc) const { return soldiers_[npc]; }
  const Flag& flag(Colour colour) const { return flags_[colour]; }
  bool medkit_present(int medkit) const { return tick_ >= medkit_back_at_[medkit]; }

  // Turns a soldier's number into the id by which `npc` knows it, and back.
  static int Relative(int npc, uint64_t other) {
    return static_cast<int>(other) ^ (npc < kTeamSize ? 0 : kTeamSize);
  }

 private:
  // In game.cc: the rules.
  uint64_t RngKey(int npc) const;
  void Spawn(int npc);
  void DrawLane(int npc);
  std::optional<Cell> NearestMedkit(const Soldier& soldier) const;
  std::optional<Cell> Destination(int npc) const;
  bool Arrived(int npc, Cell destination) const;
  void Walk(int npc, std::optional<Cell> destination);
  void EndMove(int npc);
  void TurnGaze(int npc);
  bool Fire(int npc);
  void Fight();
  void Kill(int victim, int killer);
  void TendFlag(Colour colour);
  void TendMedkit(int medkit);

  // In senses.cc: what a soldier is told.
  bool Notices(int npc, int other, int distance) const;
  int ObserveTargets(int npc, ObservationBuilder& seen) const;
  void ObserveScores(int npc, ObservationBuilder& seen) const;

  const Map& map_ = Map::Get();
  uint64_t seed_;
  int tick_ = 0;
  std::array<Soldier, kSoldiers> soldiers_;
  std::array<Flag, 2> flags_;  // By the colour that defends it.
  std::array<int, Map::kMedkits> medkit_back_at_{};
};

}  // namespace mhics::arena::flags

#endif  // MHICS_TOOLS_ARENA_FLAGS_GAME_H_
