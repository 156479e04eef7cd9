// The one signal: the harm that a monster does to its enemies, against that to its allies, and its
// death. Its own wounds cost nothing, or the weaker species would learn to keep out of every fight.

#ifndef CROSSFIRE_MERIT_H_
#define CROSSFIRE_MERIT_H_

#include <unordered_map>

#include "game.h"

namespace crossfire {

// Running totals. The unit is the whole health of whoever was hurt.
struct Merit {
  double gains = 0;
  double costs = 0;
};

class Ledger {
 public:
  // By a monster's tag. Only monsters that have an account are credited.
  std::unordered_map<int, Merit> accounts;

  // The game says who strikes before the blow, and never how hard. So the victim's health is read
  // now, and again when the blow is closed: at the next event of any kind.
  void OpenBlow(Object victim, Object hitter);
  void CloseBlow();
  void CloseFatalBlow(Object victim);

 private:
  void Credit(double harm);

  Object victim_;
  int culprit_tag_ = 0;
  int health_before_ = 0;
};

}  // namespace crossfire

#endif  // CROSSFIRE_MERIT_H_
