#ifndef MHICS_TOOLS_CLI_PLAY_LINE_READER_H_
#define MHICS_TOOLS_CLI_PLAY_LINE_READER_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace mhics::cli {

// Cuts a stream of text into lines as they arrive, never waiting for a byte past a line's end. It
// takes the encodings and line ends that DecodeText does. One thread at a time may use it.
class LineReader {
 public:
  // Does not own `descriptor`. `max_line_bytes` counts bytes as they are in the stream.
  LineReader(int descriptor, size_t max_line_bytes);

  // The next line in UTF-8 without its end, or why it is unreadable; later lines are still read.
  // Unset at the end of the stream. A line past the limit is refused as soon as that shows.
  std::optional<absl::StatusOr<std::string>> Next();

  // Of the last line returned, from 1.
  size_t line_number() const { return line_number_; }
  // Why the stream ended early, if it did.
  const absl::Status& status() const { return status_; }

 private:
  bool Fill();
  void LearnEncoding();
  absl::StatusOr<std::string> Decode(size_t end) const;

  const int descriptor_;
  const size_t max_line_bytes_;
  std::string mark_;  // The encoding's byte order mark. Empty until it is known.
  std::string line_feed_;
  std::string carriage_return_;

  std::string buffer_;
  size_t begin_ = 0;    // Of the current line.
  size_t scanned_ = 0;  // No line ends between begin_ and here.
  bool after_return_ = false;
  bool skipping_ = false;  // The current line was already refused.
  bool ended_ = false;
  size_t line_number_ = 0;
  absl::Status status_;
};

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_PLAY_LINE_READER_H_
