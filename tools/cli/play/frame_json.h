// Frames and replies as lines of proto3 JSON.

#ifndef MHICS_TOOLS_CLI_PLAY_FRAME_JSON_H_
#define MHICS_TOOLS_CLI_PLAY_FRAME_JSON_H_

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/tools/cli/play/json_tree.h"

namespace mhics::cli {

// Reads the frames of one run. For one thread.
class FrameJsonReader {
 public:
  // NPCs must be of `archetypes`, which must outlive the reader. `max_line_bytes` sets how many
  // JSON values a line may have.
  FrameJsonReader(std::span<const std::shared_ptr<const Archetype>> archetypes,
                  size_t max_line_bytes);

  // Overwrites `frame` with a mhics.v1.DecideRequest. Fails if the frame as a whole is at fault; a
  // fault within one NPC becomes that NPC's answer.
  absl::Status Read(std::string_view line, Frame& frame);

 private:
  void AddNpc(const JsonNode& node, Frame& frame);
  absl::Status CheckSpelling(const std::string& id);

  std::span<const std::shared_ptr<const Archetype>> archetypes_;
  size_t max_values_;
  std::map<std::string, std::string> spellings_;  // Of the ids beyond ASCII, by Composed form.
};

// Any thread may call these.
// Each is a mhics.v1.DecideResponse. An NPC that was served has all its lists and flags, even empty
// or false, so that a script need not test for them; one that was refused has only `id` and
// `error`. `explanations` has the JSON of each NPC's `explanation` field, or is empty where there
// is none.
std::string ReplyJson(const Reply& reply, std::span<const std::string> explanations = {});
std::string RefusalJson(const absl::Status& status);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_PLAY_FRAME_JSON_H_
