// Bounds on reading an archetype file, which keep a mistaken or hostile one from using up memory.

#ifndef MHICS_CODEC_FILE_LIMITS_H_
#define MHICS_CODEC_FILE_LIMITS_H_

#include <cstddef>

namespace mhics {

struct FileLimits {
  size_t bytes = size_t{4} << 20;
  size_t nesting = 32;
  size_t nodes = 500'000;  // Keys and values, with every alias counted as a full copy.
};

// No limit may be set higher. The YAML parser counts bytes in an int, and recurses.
inline constexpr FileLimits kHighestFileLimits = {
    .bytes = size_t{1} << 30, .nesting = 200, .nodes = 100'000'000};

}  // namespace mhics

#endif  // MHICS_CODEC_FILE_LIMITS_H_
