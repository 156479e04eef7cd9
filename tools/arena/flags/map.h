#ifndef MHICS_TOOLS_ARENA_FLAGS_MAP_H_
#define MHICS_TOOLS_ARENA_FLAGS_MAP_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "mhics/tools/arena/flags/soldier.h"

namespace mhics::arena::flags {

using Cell = int;  // y * Map::kWidth + x.

enum Colour { kRed, kBlue };  // Red's base is on the left.

constexpr Colour Other(Colour colour) { return colour == kRed ? kBlue : kRed; }

// The battlefield, with every path and line of sight worked out beforehand. Its right half mirrors
// its left, and so does every answer for blue. Immutable; for any thread.
class Map {
 public:
  static constexpr int kWidth = 52;
  static constexpr int kHeight = 19;
  static constexpr int kCells = kWidth * kHeight;
  static constexpr int kLanes = 3;  // The ways across the middle.
  static constexpr int kTunnelLane = kLanes - 1;
  static constexpr int kMedkits = 6;  // Red's half has the first half of them.

  // Lengths are in tenths of a cell.
  static constexpr int kCellLength = 10;
  static constexpr int kSightRange = 12 * kCellLength;

  // One colour's fixed places.
  struct Home {
    Cell flag_stand = 0;
    Cell guard_post = 0;     // In the flag room.
    Cell capture_point = 0;  // In the base.
    std::vector<Cell> spawn_points;
  };

  struct Step {
    Cell to = 0;
    int length = 0;
  };

  static const Map& Get();

  static int X(Cell cell) { return cell % kWidth; }
  static int Y(Cell cell) { return cell / kWidth; }
  static Cell Mirror(Cell cell) { return Y(cell) * kWidth + kWidth - 1 - X(cell); }
  static bool IsWall(Cell cell);
  static Zone ZoneOf(Cell cell, Colour colour);

  const Home& home(Colour colour) const { return homes_[colour]; }
  std::span<const Cell> medkits() const { return medkits_; }

  // The straight distance, unless a wall is in the way or it is more than kSightRange.
  std::optional<int> SightDistance(Cell from, Cell to) const {
    const uint8_t distance = sight_[from * kCells + to];
    return distance == kHidden ? std::nullopt : std::optional<int>(distance);
  }

  // The rest take open cells.

  int WalkingDistance(Cell from, Cell to) const { return routes_[to].shortest[from]; }

  // The first step towards another cell. The way to a fixed place crosses the middle by `lane`,
  // unless that is a long detour; any other way is the shortest.
  Step StepTowards(Cell from, Cell to, Colour colour, int lane) const;

 private:
  static constexpr uint8_t kHidden = 255;

  using Field = std::vector<uint16_t>;  // How far each cell is from one destination.
  struct Routes {
    Field shortest;
    std::vector<Field> by_lane;  // Only to fixed places.
  };

  Map();

  void FindPlaces();
  void ListSteps(Cell cell);
  Field FieldTo(Cell destination, std::optional<int> lane) const;
  void TraceSight(Cell from);

  std::array<Home, 2> homes_;
  std::vector<Cell> medkits_;
  // By colour and cell. The order settles ties between paths, and is mirrored for blue.
  std::array<std::vector<std::vector<Step>>, 2> steps_;
  std::vector<Routes> routes_;  // By destination.
  std::vector<uint8_t> sight_;
};

}  // namespace mhics::arena::flags

#endif  // MHICS_TOOLS_ARENA_FLAGS_MAP_H_
