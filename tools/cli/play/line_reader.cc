#include "mhics/tools/cli/play/line_reader.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "mhics/codec/text.h"

namespace mhics::cli {
namespace {

// One code unit of UTF-16 or UTF-32.
std::string WideUnit(char16_t code, TextEncoding encoding) {
  const bool utf16 = encoding == TextEncoding::kUtf16Le || encoding == TextEncoding::kUtf16Be;
  std::string unit = {static_cast<char>(code & 0xFF), static_cast<char>(code >> 8)};
  unit.resize(utf16 ? 2 : 4);
  const bool big = encoding == TextEncoding::kUtf16Be || encoding == TextEncoding::kUtf32Be;
  return big ? std::string(unit.rbegin(), unit.rend()) : unit;
}

}  // namespace

LineReader::LineReader(int descriptor, size_t max_line_bytes)
    : descriptor_(descriptor), max_line_bytes_(max_line_bytes) {}

bool LineReader::Fill() {
  buffer_.erase(0, begin_);
  scanned_ -= std::exchange(begin_, 0);
  std::array<char, 1 << 16> block;
  while (!ended_) {
    const ssize_t count = read(descriptor_, block.data(), block.size());
    if (count > 0) {
      buffer_.append(block.data(), count);
      return true;
    }
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) status_ = absl::ErrnoToStatus(errno, "cannot read the input");
    ended_ = true;
  }
  return false;
}

void LineReader::LearnEncoding() {
  // Two bytes are enough to tell UTF-8, whose first line may be shorter than four.
  while (buffer_.size() < 2 ||
         (buffer_.size() < 4 && DetectEncoding(buffer_) != TextEncoding::kUtf8)) {
    if (!Fill()) break;
  }
  const TextEncoding encoding = DetectEncoding(buffer_);
  const bool narrow = encoding == TextEncoding::kUtf8;
  mark_ = narrow ? "\xEF\xBB\xBF" : WideUnit(u'\uFEFF', encoding);
  line_feed_ = narrow ? "\n" : WideUnit(u'\n', encoding);
  carriage_return_ = narrow ? "\r" : WideUnit(u'\r', encoding);
}

absl::StatusOr<std::string> LineReader::Decode(size_t end) const {
  absl::StatusOr<std::string> line = DecodeText(mark_ + buffer_.substr(begin_, end - begin_), "");
  if (line.ok()) return line;
  return absl::InvalidArgumentError(
      absl::StrCat("column ", absl::StripPrefix(line.status().message(), ":1:")));
}

std::optional<absl::StatusOr<std::string>> LineReader::Next() {
  if (mark_.empty()) LearnEncoding();
  const size_t width = line_feed_.size();
  do {
    while (scanned_ + width <= buffer_.size()) {
      const size_t end = std::exchange(scanned_, scanned_ + width);
      const std::string_view unit(buffer_.data() + end, width);
      const bool ends_crlf =
          std::exchange(after_return_, unit == carriage_return_) && unit == line_feed_;
      const bool ends_line = after_return_ || unit == line_feed_;
      if (ends_crlf || skipping_) {
        skipping_ = skipping_ && !ends_line;
        begin_ = scanned_;
      } else if (ends_line) {
        ++line_number_;
        absl::StatusOr<std::string> line = Decode(end);
        begin_ = scanned_;
        return line;
      } else if (scanned_ - begin_ > max_line_bytes_) {
        ++line_number_;
        skipping_ = true;
        begin_ = scanned_;
        return absl::InvalidArgumentError(absl::StrCat("the line is longer than the limit of ",
                                                       FormatSize(max_line_bytes_),
                                                       "; --max-line-size raises it"));
      }
    }
  } while (Fill());

  if (skipping_ || begin_ == buffer_.size()) return std::nullopt;
  ++line_number_;
  absl::StatusOr<std::string> line = Decode(buffer_.size());
  begin_ = scanned_ = buffer_.size();
  return line;
}

}  // namespace mhics::cli
