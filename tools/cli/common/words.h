// Small pieces of English that several commands print.

#ifndef MHICS_TOOLS_CLI_COMMON_WORDS_H_
#define MHICS_TOOLS_CLI_COMMON_WORDS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace mhics::cli {

// "1 brain" or "2 brains".
inline std::string Count(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

// "discover" for MODE_DISCOVER.
inline std::string Word(const std::string& enum_name) {
  return absl::AsciiStrToLower(enum_name.substr(enum_name.find('_') + 1));
}

// With at least three digits, and no exponent.
inline std::string Figure(double number) {
  const int magnitude =
      number == 0 ? 2 : static_cast<int>(std::floor(std::log10(std::abs(number))));
  return absl::StrFormat("%.*f", std::clamp(2 - magnitude, 0, 9), number);
}

inline std::string TimeText(int64_t unix_ms) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%SZ", absl::FromUnixMillis(unix_ms), absl::UTCTimeZone());
}

inline std::string SizeText(uint64_t bytes) {
  auto size = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (size < 1024) return absl::StrFormat("%.1f %s", size, unit);
    size /= 1024;
  }
  return absl::StrFormat("%.1f GiB", size);
}

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_WORDS_H_
