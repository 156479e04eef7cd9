// What a monster perceives.

#ifndef CROSSFIRE_SENSES_H_
#define CROSSFIRE_SENSES_H_

#include <optional>
#include <vector>

#include "game.h"
#include "mhics/capi/mhics.h"

namespace crossfire {

// Players, their pets and friendly NPCs are one side, and all other monsters the other.
bool IsOnPlayersSide(Object creature);

struct Creature {
  Object body;
  Square square;
  bool on_players_side = false;
  int enemy_tag = 0;
};

// Those of a map that can be seen and fought, from west to east.
std::vector<Creature> Survey(Map map);

// Each list has the nearest first. They point into the survey.
struct View {
  std::vector<const Creature*> allies;
  std::vector<const Creature*> enemies;
};
View LookAround(const Creature& monster, const std::vector<Creature>& survey);

// The middle of its allies, unless it has none or is there.
std::optional<Square> RallyPoint(const Creature& monster, const View& view);

// Describes the frame's last NPC, which has an enemy in view. Gives its targets.
std::vector<Object> Perceive(const Creature& monster, const View& view, mhics_frame* frame);

}  // namespace crossfire

#endif  // CROSSFIRE_SENSES_H_
