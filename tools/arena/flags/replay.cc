// The game from above, for a report's replay.

#include <nlohmann/json.hpp>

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

}  // namespace

std::vector<std::string> Game::DrawMap() const {
  const Colour measured = soldiers_[0].colour;
  std::vector<std::string> rows(Map::kHeight);
  for (Cell cell = 0; cell < Map::kCells; ++cell) rows[Map::Y(cell)] += Symbol(cell, measured);
  return rows;
}

void Game::DrawShot(nlohmann::ordered_json& shot) const {
  std::array<int, 2> scores{};
  for (int npc = 0; npc < kSoldiers; ++npc) scores[npc / kTeamSize] += soldiers_[npc].captures;
  shot["scores"] = scores;
  for (const Soldier& one : soldiers_) {
    shot["actors"].push_back({Map::X(one.cell), Map::Y(one.cell), one.health,
                              one.aims_at.value_or(-1), one.shooting ? 1 : 0});
  }
  for (const int npc : {0, kTeamSize}) {
    const Flag& own = flags_[soldiers_[npc].colour];
    shot["flags"].push_back({Map::X(own.cell), Map::Y(own.cell), own.carrier.value_or(-1)});
  }
  shot["medkits"] = nlohmann::ordered_json::array();
  for (int medkit = 0; medkit < Map::kMedkits; ++medkit) {
    const Cell cell = map_.medkits()[medkit];
    if (medkit_present(medkit)) shot["medkits"].push_back({Map::X(cell), Map::Y(cell)});
  }
}

}  // namespace mhics::arena::flags
