#ifndef MHICS_SERVER_INSPECTOR_PAGE_FILES_H_
#define MHICS_SERVER_INSPECTOR_PAGE_FILES_H_

#include <string_view>

namespace mhics::inspector {

// The text that one of the page's files had when the program was built, by its path in the source
// tree; empty if the page has no such file.
std::string_view BuiltInFile(std::string_view file);

}  // namespace mhics::inspector

#endif  // MHICS_SERVER_INSPECTOR_PAGE_FILES_H_
