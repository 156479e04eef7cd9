// Byte strings as keys and numbers.

#ifndef MHICS_STORAGE_BYTES_H_
#define MHICS_STORAGE_BYTES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mhics::internal {

inline std::string BigEndian(uint64_t number, size_t size) {
  std::string bytes(size, '\0');
  for (size_t i = size; i-- > 0; number >>= 8) bytes[i] = static_cast<char>(number & 0xff);
  return bytes;
}

inline uint64_t FromBigEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

// The least key above all that start with `prefix`. Unset if there is none.
inline std::optional<std::string> PrefixSuccessor(std::string_view prefix) {
  std::string past(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (past.empty()) return std::nullopt;
  past.back() = static_cast<char>(static_cast<unsigned char>(past.back()) + 1);
  return past;
}

}  // namespace mhics::internal

#endif  // MHICS_STORAGE_BYTES_H_
