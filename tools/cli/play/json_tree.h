// JSON as it was written. Unlike a library's own tree it keeps repeated keys, and takes numbers
// that are not finite, so that such faults can be laid to the one NPC that has them.

#ifndef MHICS_TOOLS_CLI_PLAY_JSON_TREE_H_
#define MHICS_TOOLS_CLI_PLAY_JSON_TREE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace mhics::cli {

struct JsonNode {
  enum class Type : uint8_t { kNull, kBool, kNumber, kString, kList, kObject };

  Type type = Type::kNull;
  double number = 0;  // A bool is 0 or 1.
  std::string key;    // If its parent is an object.
  std::string text;   // A string; or a number's digits, which `number` may have rounded.
  std::vector<JsonNode> children;
};

// A bare word that JSON does not allow but that spells a boolean or a number, such as True, .5, NaN
// or 1e999, is read as a string. A comma may follow the last item. A failure is kInvalidArgument.
// Any thread may call this.
absl::StatusOr<JsonNode> ParseJsonLine(std::string_view line, size_t max_values);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_PLAY_JSON_TREE_H_
