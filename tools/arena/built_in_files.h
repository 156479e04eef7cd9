#ifndef MHICS_TOOLS_ARENA_BUILT_IN_FILES_H_
#define MHICS_TOOLS_ARENA_BUILT_IN_FILES_H_

#include <string_view>

namespace mhics::arena {

// The text that `file`, in the source tree, had when the program was built; empty if it is not
// built in.
std::string_view BuiltInFile(std::string_view file);

}  // namespace mhics::arena

#endif  // MHICS_TOOLS_ARENA_BUILT_IN_FILES_H_
