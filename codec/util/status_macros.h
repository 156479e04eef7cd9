// Early returns for functions that return a Status or a StatusOr. Not for installed headers.

#ifndef MHICS_CODEC_UTIL_STATUS_MACROS_H_
#define MHICS_CODEC_UTIL_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define RETURN_IF_ERROR(...) \
  MHICS_RETURN_IF_ERROR(MHICS_NUMBERED(status_, __COUNTER__), __VA_ARGS__)

// ASSIGN_OR_RETURN(const Row row, Read(key)); declares `row`, or assigns to an existing variable.
// It is several statements, so it needs braces as the body of an `if` or a loop.
#define ASSIGN_OR_RETURN(target, ...) \
  MHICS_ASSIGN_OR_RETURN(MHICS_NUMBERED(result_, __COUNTER__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and declarations.
#define MHICS_JOIN(a, b) a##b
#define MHICS_NUMBERED(name, number) MHICS_JOIN(name, number)
#define MHICS_RETURN_IF_ERROR(name, ...)                              \
  do {                                                                \
    if (::absl::Status name = (__VA_ARGS__); !name.ok()) return name; \
  } while (false)
#define MHICS_ASSIGN_OR_RETURN(name, target, ...)  \
  auto name = (__VA_ARGS__);                       \
  if (!name.ok()) return std::move(name).status(); \
  target = *std::move(name)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // MHICS_CODEC_UTIL_STATUS_MACROS_H_
