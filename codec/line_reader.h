// The one place where bytes become text. DecodeText is the same for a whole file.

#ifndef MHICS_CODEC_LINE_READER_H_
#define MHICS_CODEC_LINE_READER_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>

#include "absl/status/statusor.h"

namespace mhics {

// Reads UTF-8, UTF-16 or UTF-32 with any line ends. The first four bytes tell which; after them it
// never waits for a byte past a line's end. One thread at a time may use it.
class LineReader {
 public:
  // `bytes` must outlive the reader. `max_line_bytes` counts bytes as they are in the stream.
  LineReader(std::streambuf& bytes, size_t max_line_bytes);
  ~LineReader();

  // The next line in UTF-8, with "\n" for its end if it has one; unset at the end of the stream.
  // A line past the limit is kOutOfRange as soon as that shows. Any other fault is kInvalidArgument
  // and reads "column N: ...". Later lines are still read.
  std::optional<absl::StatusOr<std::string>> Next();

  // Of the last line returned, from 1.
  size_t line_number() const { return line_number_; }

 private:
  class ByteStream;
  class Decoder;

  const std::unique_ptr<Decoder> decoder_;
  const size_t max_line_bytes_;
  size_t line_number_ = 0;
};

}  // namespace mhics

#endif  // MHICS_CODEC_LINE_READER_H_
