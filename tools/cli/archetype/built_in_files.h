#ifndef MHICS_TOOLS_CLI_ARCHETYPE_BUILT_IN_FILES_H_
#define MHICS_TOOLS_CLI_ARCHETYPE_BUILT_IN_FILES_H_

#include <string_view>

namespace mhics::cli {

// The text of one of the archetypes that cli/CMakeLists.txt builds in, by its path in the source.
std::string_view BuiltInFile(std::string_view file);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_ARCHETYPE_BUILT_IN_FILES_H_
