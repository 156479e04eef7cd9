// What plugin.cc calls in each of this folder's two plug-ins.

#ifndef CROSSFIRE_PLUGIN_H_
#define CROSSFIRE_PLUGIN_H_

#include <memory>

#include "game.h"

namespace crossfire {

class Plugin {
 public:
  virtual ~Plugin() = default;

  // At the end of each tick.
  virtual void OnClock() = 0;
  // Before the stock AI plays a subscribed monster's turn.
  virtual void OnTurn(Object /*monster*/) {}
  // Before a subscribed creature is hurt by a creature, a missile or a spell.
  virtual void OnAttacked(Object /*victim*/, Object /*hitter*/) {}
  // When any creature has been hurt to death, before it is removed.
  virtual void OnKill(Object /*victim*/) {}
};

const char* PluginName();
// Throws std::runtime_error if it cannot start. The game then goes on without it.
std::unique_ptr<Plugin> StartPlugin();

}  // namespace crossfire

#endif  // CROSSFIRE_PLUGIN_H_
