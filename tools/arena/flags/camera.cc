#include "mhics/tools/arena/flags/camera.h"

#include "mhics/tools/arena/flags/game.h"

namespace mhics::arena::flags {
namespace {

char Symbol(Cell cell, Colour measured) {
  if (Map::IsWall(cell)) return '#';
  if (cell == Map::Get().home(measured).capture_point) return 'A';
  if (cell == Map::Get().home(Other(measured)).capture_point) return 'B';
  const Zone zone = Map::ZoneOf(cell, measured);
  if (zone == kField) return '.';
  return zone < kField ? 'a' : 'b';
}

std::vector<std::string> DrawMap(const World& world) {
  const Colour measured = dynamic_cast<const Game&>(world).soldier(0).colour;
  std::vector<std::string> rows(Map::kHeight);
  for (Cell cell = 0; cell < Map::kCells; ++cell) rows[Map::Y(cell)] += Symbol(cell, measured);
  return rows;
}

Scene Shoot(const World& world) {
  const auto& game = dynamic_cast<const Game&>(world);
  Scene scene;
  for (int npc = 0; npc < kSoldiers; ++npc) {
    const Soldier& soldier = game.soldier(npc);
    scene.actors.push_back({.x = Map::X(soldier.cell),
                            .y = Map::Y(soldier.cell),
                            .health = soldier.health,
                            .aims_at = soldier.aims_at.value_or(-1),
                            .shooting = soldier.shooting});
    scene.scores[npc / kTeamSize] += soldier.captures;
  }
  for (const int npc : {0, kTeamSize}) {
    const Flag& flag = game.flag(game.soldier(npc).colour);
    scene.flags.push_back({Map::X(flag.cell), Map::Y(flag.cell), flag.carrier.value_or(-1)});
  }
  for (int medkit = 0; medkit < Map::kMedkits; ++medkit) {
    const Cell cell = Map::Get().medkits()[medkit];
    if (game.medkit_present(medkit)) scene.medkits.push_back({Map::X(cell), Map::Y(cell)});
  }
  return scene;
}

}  // namespace

Camera GameCamera() { return {.map = DrawMap, .shoot = Shoot}; }

}  // namespace mhics::arena::flags
