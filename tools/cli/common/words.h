// Small pieces of English that several commands print.

#ifndef MHICS_TOOLS_CLI_COMMON_WORDS_H_
#define MHICS_TOOLS_CLI_COMMON_WORDS_H_

#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace mhics::cli {

// "1 brain" or "2 brains".
inline std::string Count(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

// "discover" for MODE_DISCOVER.
inline std::string Word(const std::string& enum_name) {
  return absl::AsciiStrToLower(enum_name.substr(enum_name.find('_') + 1));
}

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_WORDS_H_
