// Crossfire's plug-in API with types. Only the game's own thread may use it.

#ifndef CROSSFIRE_GAME_H_
#define CROSSFIRE_GAME_H_

#include <string>
#include <vector>

#include "interface.h"

namespace crossfire {

using Call = void (*)(int* type, ...);
using Listener = int (*)(int* type, ...);

void FindCalls(Call finder);
void Listen(Event event, const char* plugin, Listener listener);
void Log(const std::string& line);
std::string ConfigurationFolder();

struct Square {
  int x = 0;
  int y = 0;
};
// In steps, of which a diagonal one counts as one.
int Distance(Square a, Square b);

// A weak reference. The game reuses the memory of its objects, and tells them apart by their tags.
class Object {
 public:
  Object() = default;
  explicit Object(void* pointer);

  // Of a reference that may have outlived its object, ask this first.
  [[nodiscard]] bool exists() const;
  [[nodiscard]] int tag() const { return tag_; }
  [[nodiscard]] Square square() const { return {Get(kX), Get(kY)}; }

  [[nodiscard]] int Get(IntProperty property) const;
  [[nodiscard]] Object Get(LinkProperty property) const;
  [[nodiscard]] const char* Get(TextProperty property) const;
  [[nodiscard]] bool Is(Flag flag) const;
  void Set(IntProperty property, int value) const;
  void Set(LinkProperty property, Object value) const;
  void Set(Flag flag, bool value) const;

  // Has the game call `plugin` at this object's kTurn or kAttacked. The game calls one listener
  // only, so it gives false if the object has another's. Nothing of this is saved with a map.
  [[nodiscard]] bool Subscribe(Event event, const char* plugin) const;
  // Gives false if the way is blocked.
  [[nodiscard]] bool StepTowards(Square goal) const;
  void Destroy() const;

 private:
  friend class Map;
  void* pointer_ = nullptr;
  int tag_ = 0;
};

// Valid until the tick ends.
class Map {
 public:
  // One without players may have been swapped out, and is not `valid`.
  static Map WithPlayers(const std::string& path);
  static Map Load(const std::string& path);

  [[nodiscard]] bool valid() const { return pointer_ != nullptr; }
  [[nodiscard]] int Get(MapProperty property) const;
  // The lowest object of a square.
  [[nodiscard]] Object At(Square square) const;
  // Its monsters and players, from west to east.
  [[nodiscard]] std::vector<Object> Creatures() const;
  // Moves it here, to the first free square around `square`.
  void Bring(Object object, Square square) const;
  void Unload() const;

 private:
  void* pointer_ = nullptr;
};

}  // namespace crossfire

#endif  // CROSSFIRE_GAME_H_
