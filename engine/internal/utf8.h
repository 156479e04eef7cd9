// Reading UTF-8, for the check on names and for the codec.

#ifndef MHICS_ENGINE_INTERNAL_UTF8_H_
#define MHICS_ENGINE_INTERNAL_UTF8_H_

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace mhics::internal {

inline bool IsCharacter(char32_t code) {
  return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

// Removes one character from the front of non-empty `bytes`. Where there is no valid one it
// returns nothing, but still removes at least a byte.
inline std::optional<char32_t> TakeUtf8(std::string_view& bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC0 || lead >= 0xF8) return std::nullopt;
  const size_t trailing = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
  if (bytes.size() < trailing) return std::nullopt;
  char32_t code = lead & (0x3FU >> trailing);
  for (size_t i = 0; i < trailing; ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[trailing] || !IsCharacter(code)) return std::nullopt;
  bytes.remove_prefix(trailing);
  return code;
}

inline bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!TakeUtf8(text)) return false;
  }
  return true;
}

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_UTF8_H_
