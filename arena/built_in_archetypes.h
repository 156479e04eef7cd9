#ifndef MHICS_ARENA_BUILT_IN_ARCHETYPES_H_
#define MHICS_ARENA_BUILT_IN_ARCHETYPES_H_

#include <string_view>

namespace mhics::arena {

// The text that archetypes/`file` had when the program was built; empty if it is not built in.
std::string_view BuiltInArchetype(std::string_view file);

}  // namespace mhics::arena

#endif  // MHICS_ARENA_BUILT_IN_ARCHETYPES_H_
