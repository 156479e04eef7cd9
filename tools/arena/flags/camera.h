#ifndef MHICS_TOOLS_ARENA_FLAGS_CAMERA_H_
#define MHICS_TOOLS_ARENA_FLAGS_CAMERA_H_

#include "mhics/tools/arena/camera.h"

namespace mhics::arena::flags {

// Only for worlds that are a Game.
Camera GameCamera();

}  // namespace mhics::arena::flags

#endif  // MHICS_TOOLS_ARENA_FLAGS_CAMERA_H_
