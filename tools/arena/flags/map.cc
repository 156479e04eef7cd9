#include "mhics/tools/arena/flags/map.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <string_view>
#include <utility>

namespace mhics::arena::flags {
namespace {

// Red's half. # wall, F flag stand, G guard post, C capture point, S spawn point, + medkit, and
// 0 to 2 the gates of the lanes. Lane 2 reaches the flag by a tunnel that no guard can see, so a
// team that only defends still loses flags.
constexpr std::array<std::string_view, Map::kHeight> kLeftHalf = {
    "##########################",  //
    "########........#........0",  //
    "########.+...............0",  //
    "#......#........#...##...0",  //
    "#...............#...######",  //
    "#......#...##...#........#",  //
    "#......#...##...#.....+..#",  //
    "#......#SS......####..####",  //
    "#....G..........#........1",  //
    "#####..#...C........##...1",  //
    "#...#..#........#........1",  //
    "#......#SS......####..####",  //
    "#...#..#...##...#........#",  //
    "#.F.####...##...#........#",  //
    "#...####........#...######",  //
    "#22##############...##...2",  //
    "#..#####....#####........2",  //
    "#.........#...........+..2",  //
    "##########################",  //
};
constexpr int kFirstBaseColumn = 7;
constexpr int kFirstFieldColumn = 17;
constexpr int kDiagonalLength = 14;
constexpr int kOtherGateLength = 15 * Map::kCellLength;  // What keeps a walker to its lane.

char Symbol(Cell cell) {
  return kLeftHalf[Map::Y(cell)][std::min(Map::X(cell), Map::X(Map::Mirror(cell)))];
}

// Whether the line between two cells' centres meets no wall; touching a corner counts as meeting
// it. In whole numbers, so that the answer is the same from either end and in the mirror.
bool LineIsClear(Cell from, Cell to) {
  const int x0 = Map::X(from);
  const int y0 = Map::Y(from);
  const int dx = Map::X(to) - x0;
  const int dy = Map::Y(to) - y0;
  for (int y = std::min(0, dy); y <= std::max(0, dy); ++y) {
    for (int x = std::min(0, dx); x <= std::max(0, dx); ++x) {
      const bool crossed = 2 * std::abs(x * dy - y * dx) <= std::abs(dx) + std::abs(dy);
      if (crossed && Map::IsWall(from + y * Map::kWidth + x)) return false;
    }
  }
  return true;
}

}  // namespace

const Map& Map::Get() {
  static const Map* const kMap = new Map;
  return *kMap;
}

bool Map::IsWall(Cell cell) { return Symbol(cell) == '#'; }

Zone Map::ZoneOf(Cell cell, Colour colour) {
  const int from_own_end = X(colour == kRed ? cell : Mirror(cell));
  const int from_enemy_end = kWidth - 1 - from_own_end;
  if (from_own_end < kFirstBaseColumn) return kOwnFlagRoom;
  if (from_own_end < kFirstFieldColumn) return kOwnBase;
  if (from_enemy_end < kFirstBaseColumn) return kEnemyFlagRoom;
  return from_enemy_end < kFirstFieldColumn ? kEnemyBase : kField;
}

Map::Map() : routes_(kCells), sight_(size_t{kCells} * kCells, kHidden) {
  FindPlaces();
  for (auto& steps : steps_) steps.resize(kCells);
  for (Cell cell = 0; cell < kCells; ++cell) {
    if (!IsWall(cell)) ListSteps(cell);
  }
  for (Cell cell = 0; cell < kCells; ++cell) {
    if (IsWall(cell)) continue;
    routes_[cell].shortest = FieldTo(cell, std::nullopt);
    TraceSight(cell);
  }
  for (const Home& home : homes_) {
    for (const Cell place : {home.flag_stand, home.guard_post, home.capture_point}) {
      for (int lane = 0; lane < kLanes; ++lane)
        routes_[place].by_lane.push_back(FieldTo(place, lane));
    }
  }
}

void Map::FindPlaces() {
  for (const Colour colour : {kRed, kBlue}) {
    Home& home = homes_[colour];
    for (Cell left = 0; left < kCells; ++left) {
      if (X(left) >= kWidth / 2) continue;
      const Cell cell = colour == kRed ? left : Mirror(left);
      const char symbol = Symbol(cell);
      if (symbol == 'F') home.flag_stand = cell;
      if (symbol == 'G') home.guard_post = cell;
      if (symbol == 'C') home.capture_point = cell;
      if (symbol == 'S') home.spawn_points.push_back(cell);
      if (symbol == '+') medkits_.push_back(cell);
    }
  }
}

void Map::ListSteps(Cell cell) {
  for (const Colour colour : {kRed, kBlue}) {
    const int forward = colour == kRed ? 1 : -1;
    for (const int dx : {forward, 0, -forward}) {
      for (const int dy : {0, -kWidth, kWidth}) {
        const Cell to = cell + dx + dy;
        if (to == cell || IsWall(to) || IsWall(cell + dx) || IsWall(cell + dy)) continue;
        steps_[colour][cell].push_back({to, dx != 0 && dy != 0 ? kDiagonalLength : kCellLength});
      }
    }
  }
}

Map::Field Map::FieldTo(Cell destination, std::optional<int> lane) const {
  Field field(kCells, std::numeric_limits<uint16_t>::max());
  using Entry = std::pair<int, Cell>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  field[destination] = 0;
  frontier.emplace(0, destination);
  while (!frontier.empty()) {
    const auto [distance, cell] = frontier.top();
    frontier.pop();
    if (distance > field[cell]) continue;
    for (const Step& step : steps_[kRed][cell]) {
      const int gate = Symbol(step.to) - '0';
      const bool other_gate = lane && gate >= 0 && gate < kLanes && gate != *lane;
      const int through = distance + step.length + (other_gate ? kOtherGateLength : 0);
      if (through >= field[step.to]) continue;
      field[step.to] = static_cast<uint16_t>(through);
      frontier.emplace(through, step.to);
    }
  }
  return field;
}

void Map::TraceSight(Cell from) {
  for (Cell to = from; to < kCells; ++to) {
    const int dx = X(to) - X(from);
    const int dy = Y(to) - Y(from);
    const auto distance = std::lround(kCellLength * std::sqrt(dx * dx + dy * dy));
    if (distance > kSightRange || IsWall(to) || !LineIsClear(from, to)) continue;
    sight_[from * kCells + to] = sight_[to * kCells + from] = static_cast<uint8_t>(distance);
  }
}

Map::Step Map::StepTowards(Cell from, Cell to, Colour colour, int lane) const {
  const Routes& routes = routes_[to];
  const Field& field = routes.by_lane.empty() ? routes.shortest : routes.by_lane[lane];
  return *std::ranges::min_element(steps_[colour][from], {},
                                   [&](const Step& step) { return step.length + field[step.to]; });
}

}  // namespace mhics::arena::flags
