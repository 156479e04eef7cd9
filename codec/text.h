// Text as people save and type it, and users' text as it may be shown. Any thread may call these.

#ifndef MHICS_CODEC_TEXT_H_
#define MHICS_CODEC_TEXT_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace mhics {

// Turns a whole file into UTF-8 whose lines end in "\n", without a byte order mark. Takes UTF-8,
// UTF-16 and UTF-32, and lines that end in LF, CRLF or CR. Anything else, or a NUL character, is
// kInvalidArgument and reads "SOURCE:LINE:COLUMN: ...".
absl::StatusOr<std::string> DecodeText(std::string_view bytes, std::string_view source);

// Overlong forms and surrogates are not valid.
bool IsValidUtf8(std::string_view text);

// Whether it begins or ends with a space of any script.
bool HasSpaceAround(std::string_view text);

// Unicode's composed form (NFC), in which an accented letter has one spelling. Text that is not
// valid UTF-8, or is far too long for a name, comes back as it is.
std::string Composed(std::string_view text);

// `text` as one line that cannot steer a terminal or forge a log entry: control characters,
// invisible characters, direction overrides and invalid bytes become escapes such as \n, \x1b and
// \u202e. Applying it twice changes nothing more.
std::string Printable(std::string_view text);

// Printable text in double quotes, with its own quotes and backslashes escaped, for a message. Text
// longer than any name may be is cut short with "...".
std::string Quoted(std::string_view text);

// `unknown action "gaurd"; did you mean "guard"?`, for `kind` "action". It suggests the one of
// `names` that is fewest edits away, ignoring ASCII case, and none unless that is close.
std::string UnknownName(std::string_view kind, std::string_view name,
                        std::span<const std::string> names);

// true/false, yes/no, on/off, y/n, t/f or 1/0, in any case and with any space around.
std::optional<bool> ParseBool(std::string_view text);

// A finite number: "12", "+1.5", ".5", "5.", "1e3", "1_000", "0x1F", "007" (seven), "0,5",
// "1,234.5", "1 234,5", in full-width digits, with a Unicode minus or with space around. "1,500"
// could mean two things, so it is refused, as are percentages and units. The kInvalidArgument
// quotes the text and says what to write.
absl::StatusOr<double> ParseNumber(std::string_view text);

// The shortest text that ParseNumber turns back into exactly `number`, if that is finite.
std::string FormatNumber(double number);

// "4 MiB", or "1000 bytes" for a size that is no whole number of MiB.
std::string FormatSize(size_t bytes);

}  // namespace mhics

#endif  // MHICS_CODEC_TEXT_H_
