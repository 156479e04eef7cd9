#ifndef MHICS_ENGINE_INTERNAL_EXACT_TEXT_H_
#define MHICS_ENGINE_INTERNAL_EXACT_TEXT_H_

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace mhics::internal {

// For messages: text that reads back as exactly `number`. StrCat alone keeps six digits.
inline std::string ExactText(double number) {
  std::string text = absl::StrCat(number);
  double read = 0;
  if (std::isnan(number) || (absl::SimpleAtod(text, &read) && read == number)) return text;
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_EXACT_TEXT_H_
