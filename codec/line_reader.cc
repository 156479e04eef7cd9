#include "mhics/codec/line_reader.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics {

// A streambuf as a RapidJSON byte stream, which yields zeros past its end.
class LineReader::ByteStream {
 public:
  using Ch = char;

  explicit ByteStream(std::streambuf& bytes)
      : bytes_(bytes), head_size_(bytes.sgetn(head_.data(), 4)) {}

  const char* Peek4() const { return head_.data(); }
  size_t Tell() const { return taken_; }
  bool ended() const { return ended_; }

  char Take() {
    if (taken_ < head_size_) return head_[taken_++];
    const int byte = ended_ ? EOF : bytes_.sbumpc();
    ended_ = byte == EOF;
    if (ended_) return 0;
    ++taken_;
    return static_cast<char>(byte);
  }

 private:
  std::streambuf& bytes_;
  std::array<char, 4> head_ = {' ', ' ', ' ', ' '};
  const size_t head_size_;
  size_t taken_ = 0;
  bool ended_ = false;
};

// RapidJSON's decoder reads one code unit ahead, so this stops on a line's end and not past it.
class LineReader::Decoder {
 public:
  using Ch = unsigned;

  explicit Decoder(std::streambuf& bytes) : bytes_(bytes), units_(bytes_) {}

  // For rapidjson::AutoUTF. A broken character cannot swallow the line's end.
  rapidjson::UTFType GetType() const { return units_.GetType(); }
  Ch Take() { return AtLineEnd() ? 0 : units_.Take(); }

  bool AtEnd() const { return bytes_.ended() && units_.Peek() == 0; }
  bool AtLineEnd() const { return units_.Peek() == '\n' || units_.Peek() == '\r' || AtEnd(); }
  size_t line_bytes() const { return bytes_.Tell() - line_start_; }

  void SkipLine() {
    while (!AtLineEnd()) units_.Take();
    line_start_ = bytes_.Tell();
    if (units_.Take() != '\r' || units_.Peek() != '\n') return;
    line_start_ = bytes_.Tell();
    units_.Take();
  }

  // False if the bytes are no character.
  bool Decode(unsigned& code) {
    const bool cut_short = bytes_.ended();
    // RapidJSON passes UTF-32 on unchecked.
    return rapidjson::AutoUTF<Ch>::Decode(*this, &code) && !cut_short && code <= 0x10FFFF &&
           (code < 0xD800 || code > 0xDFFF);
  }

 private:
  ByteStream bytes_;
  rapidjson::AutoUTFInputStream<Ch, ByteStream> units_;
  size_t line_start_ = 0;
};

LineReader::LineReader(std::streambuf& bytes, size_t max_line_bytes)
    : decoder_(std::make_unique<Decoder>(bytes)), max_line_bytes_(max_line_bytes) {}

LineReader::~LineReader() = default;

std::optional<absl::StatusOr<std::string>> LineReader::Next() {
  if (line_number_ > 0) decoder_->SkipLine();
  if (decoder_->AtEnd()) return std::nullopt;
  ++line_number_;
  rapidjson::StringBuffer line;
  for (size_t column = 1; !decoder_->AtLineEnd();) {
    if (decoder_->line_bytes() > max_line_bytes_) {
      return absl::OutOfRangeError("the line is longer than the limit of " +
                                   FormatSize(max_line_bytes_));
    }
    unsigned code = 0;
    const bool valid = decoder_->Decode(code);
    if (!valid || code == 0) {
      const char* fault = valid ? "a NUL character; this is not a text file"
                          : decoder_->GetType() == rapidjson::kUTF8
                              ? "not valid UTF-8 (a Windows code page?); save the file as UTF-8"
                              : "a broken UTF-16 or UTF-32 character; save the file as UTF-8";
      return absl::InvalidArgumentError(absl::StrCat("column ", column, ": ", fault));
    }
    // Files joined end to end have a byte order mark at the start of a later line too.
    if (code == 0xFEFF && column == 1) continue;
    rapidjson::UTF8<>::Encode(line, code);
    ++column;
  }
  if (!decoder_->AtEnd()) line.Put('\n');
  return line.GetString();
}

}  // namespace mhics
