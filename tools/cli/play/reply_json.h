#ifndef MHICS_TOOLS_CLI_PLAY_REPLY_JSON_H_
#define MHICS_TOOLS_CLI_PLAY_REPLY_JSON_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "mhics/client/client.h"

namespace mhics::cli {

// Each is a mhics.v1.DecideResponse on one line. An NPC that was served has all its lists and
// flags, even empty or false, so that a script need not test for them; one that was refused has
// only `id` and `error`. `explanations` has each NPC's `explanation` as JSON, or "" where there is
// none.
std::string ReplyJson(std::span<const Reply::Npc> npcs, std::span<const std::string> explanations);
std::string RefusalJson(const absl::Status& status);

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_PLAY_REPLY_JSON_H_
