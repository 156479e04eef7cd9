// How a brain's actions become a monster's turn.

#ifndef CROSSFIRE_ORDERS_H_
#define CROSSFIRE_ORDERS_H_

#include <optional>
#include <string>
#include <vector>

#include "game.h"
#include "mhics/capi/mhics.h"

namespace crossfire {

struct Orders {
  enum Legs { kHabit, kChase, kHold, kFlee, kRegroup };
  Legs legs = kHabit;
  Object enemy;  // Without one, the stock AI chooses.
  bool cast = false;
  bool shoot = false;
  std::vector<std::string> untargeted;  // The names of all the actions but the attack.
};

Orders ReadOrders(const mhics_reply* reply, int npc, const std::vector<Object>& targets);
// Tells the frame's last NPC that they have been carried out.
void Finish(const Orders& orders, mhics_frame* frame);

// The stock AI plays every turn, so a monster has the same paths, blows, odds of casting and
// healing with a brain as without. Orders only change, for one tick, the settings that it reads.
class Overrides {
 public:
  void Apply(Object monster, const Orders& orders, std::optional<Square> rally_point);
  // Before the tick ends, so that no map is saved with them.
  void Undo();

 private:
  template <typename Key, typename Value>
  struct Old {
    Object monster;
    Key key;
    Value value;
  };
  void Override(Object monster, Flag flag, bool value);
  void Override(Object monster, IntProperty property, int value);

  std::vector<Old<Flag, bool>> flags_;
  std::vector<Old<IntProperty, int>> numbers_;
};

}  // namespace crossfire

#endif  // CROSSFIRE_ORDERS_H_
