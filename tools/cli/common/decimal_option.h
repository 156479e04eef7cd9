#ifndef MHICS_TOOLS_CLI_COMMON_DECIMAL_OPTION_H_
#define MHICS_TOOLS_CLI_COMMON_DECIMAL_OPTION_H_

#include <cstdint>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics::cli {

// A CLI11 transform. Left to itself, CLI11 reads "010" as eight and "-1" as the largest number.
inline std::string AsDecimal(std::string& text) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(text, &number)) return Quoted(text) + " is not a whole number from 0 up";
  text = absl::StrCat(number);
  return "";
}

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_DECIMAL_OPTION_H_
