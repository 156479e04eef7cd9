// Frames and replies as lines of proto3 JSON. Any thread may call these.

#ifndef MHICS_CLI_FRAME_JSON_H_
#define MHICS_CLI_FRAME_JSON_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "mhics/client/client.h"

namespace mhics::cli {

// Overwrites `frame` with a mhics.v1.DecideRequest whose NPCs must be of `archetypes`. Fails if
// the frame as a whole is at fault; a fault within one NPC becomes that NPC's answer.
absl::Status ReadFrameJson(std::string_view line,
                           std::span<const std::shared_ptr<const Archetype>> archetypes,
                           Frame& frame);

// Each is a mhics.v1.DecideResponse. An NPC that was served has all its lists and flags, even empty
// or false, so that a script need not test for them; one that was refused has only `id` and
// `error`. `explanations` has the JSON of each NPC's `explanation` field, or is empty where there
// is none.
std::string ReplyJson(const Reply& reply, std::span<const std::string> explanations = {});
std::string RefusalJson(const absl::Status& status);

}  // namespace mhics::cli

#endif  // MHICS_CLI_FRAME_JSON_H_
