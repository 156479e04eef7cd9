// The names that Crossfire looks for in a plug-in.

#include "plugin.h"

#include <cstdarg>
#include <cstdio>
#include <exception>

namespace crossfire {
namespace {

// A plain pointer, so that a game that exits without closing its plug-ins destroys nothing.
Plugin* plugin = nullptr;

int OnGlobalEvent(int* type, ...) {
  va_list arguments;
  va_start(arguments, type);
  if (va_arg(arguments, int) == kKill) {
    plugin->OnKill(Object(va_arg(arguments, void*)));
  } else {
    plugin->OnClock();
  }
  va_end(arguments);
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

char SvnRevPlugin[] = "unknown";  // It must equal the game's own, which this is in Debian.

int initPlugin(const char* /*version*/, Call finder) {
  FindCalls(finder);
  return 0;
}

// The game asks for an id and a full name, and nothing else.
void* getPluginProperty(int* type, ...) {
  va_list arguments;
  va_start(arguments, type);
  const std::string property = va_arg(arguments, const char*);
  if (property == "Identification" || property == "FullName") {
    char* text = va_arg(arguments, char*);
    std::snprintf(text, va_arg(arguments, int), "%s", PluginName());
  }
  va_end(arguments);
  return nullptr;
}

int postInitPlugin() {
  try {
    plugin = StartPlugin().release();
    Listen(kClock, PluginName(), OnGlobalEvent);
    Listen(kKill, PluginName(), OnGlobalEvent);
  } catch (const std::exception& error) {
    Log(std::string(PluginName()) + " is off: " + error.what());
  }
  return 0;
}

// Giving 0 lets the game's own code go on, with the turn or the blow.
int eventListener(int* type, ...) {
  va_list arguments;
  va_start(arguments, type);
  const Object subject(va_arg(arguments, void*));
  const Object hitter(va_arg(arguments, void*));  // A turn has none.
  va_end(arguments);
  if (plugin == nullptr) return 0;
  if (hitter.exists()) {
    plugin->OnAttacked(subject, hitter);
  } else {
    plugin->OnTurn(subject);
  }
  return 0;
}

int closePlugin() {
  delete plugin;
  plugin = nullptr;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

}  // namespace crossfire
