#ifndef MHICS_TOOLS_CLI_PLAY_FRAME_READER_H_
#define MHICS_TOOLS_CLI_PLAY_FRAME_READER_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/codec/line_reader.h"
#include "mhics/v1/frame.pb.h"

namespace mhics::cli {

inline constexpr size_t kMaxLineBytes = size_t{32} << 20;  // Unless --max-line-size says otherwise.

// Skips blank lines and comments. Unset at the end. A fault is kInvalidArgument.
std::optional<absl::StatusOr<std::string>> NextFrameLine(LineReader& lines);

// Reads the frames of one run, each a mhics.v1.DecideRequest in JSON. For one thread.
class FrameReader {
 public:
  // NPCs must be of `archetypes`, unless that is empty; it must outlive the reader.
  // `max_line_bytes` sets how many JSON values a line may have.
  FrameReader(std::span<const std::shared_ptr<const Archetype>> archetypes, size_t max_line_bytes);

  // Overwrites `frame`, leaving out each NPC whose entry is bad. Fails if the whole line is.
  absl::Status Read(const std::string& line, v1::DecideRequest& frame);
  // Each NPC's id and error, in the last line read.
  const std::vector<std::pair<std::string, absl::Status>>& entries() const { return entries_; }

  // The NPCs of the last line read: those of its `reply`, and in their places those left out.
  std::vector<Reply::Npc> Answers(const Reply& reply) const;

 private:
  absl::Status CheckIdentity(v1::NpcFrame& npc);

  std::span<const std::shared_ptr<const Archetype>> archetypes_;
  size_t max_values_;
  std::map<std::string, std::string> spellings_;  // Of the ids beyond ASCII, by Composed form.
  std::vector<std::pair<std::string, absl::Status>> entries_;
};

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_PLAY_FRAME_READER_H_
