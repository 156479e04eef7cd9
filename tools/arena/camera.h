#ifndef MHICS_TOOLS_ARENA_CAMERA_H_
#define MHICS_TOOLS_ARENA_CAMERA_H_

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "mhics/tools/arena/world.h"

namespace mhics::arena {

// A world from above, at one moment. Places are cells. Side 0 is the measured one.
struct Scene {
  struct Actor {
    int x = 0;
    int y = 0;
    int health = 0;    // Out of 100; 0 is dead.
    int aims_at = -1;  // Another actor, or -1.
    bool shooting = false;
  };
  struct Flag {
    int x = 0;
    int y = 0;
    int carrier = -1;  // An actor, or -1.
  };

  std::vector<Actor> actors;  // One for each NPC.
  std::vector<Flag> flags;    // By the side that defends it.
  std::vector<std::array<int, 2>> medkits;
  std::array<int, 2> scores{};
};

// How a task's worlds are filmed. Any thread may call these.
struct Camera {
  // Rows of cells: '#' is a wall, 'a' and 'b' the ground of sides 0 and 1, 'A' and 'B' where they
  // score, and '.' other ground.
  std::function<std::vector<std::string>(const World&)> map;
  std::function<Scene(const World&)> shoot;
};

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_CAMERA_H_
