#include "mhics/codec/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics {
namespace {

using std::string_view_literals::operator""sv;

constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kUnicodeMinus = "\u2212";

bool IsCharacter(char32_t code) { return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF); }

// Each Take function removes one character from the front of non-empty `bytes`. Where there is no
// valid one it returns nothing, but still removes at least a byte.
std::optional<char32_t> TakeUtf8(std::string_view& bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC0 || lead >= 0xF8) return std::nullopt;
  const size_t trailing = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
  if (bytes.size() < trailing) return std::nullopt;
  char32_t code = lead & (0x3FU >> trailing);
  for (size_t i = 0; i < trailing; ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[trailing] || !IsCharacter(code)) return std::nullopt;
  bytes.remove_prefix(trailing);
  return code;
}

std::optional<char32_t> TakeUnit(std::string_view& bytes, size_t width, bool big_endian) {
  if (bytes.size() < width) {
    bytes = {};
    return std::nullopt;
  }
  char32_t unit = 0;
  for (size_t i = 0; i < width; ++i) {
    unit = unit << 8 | static_cast<unsigned char>(bytes[big_endian ? i : width - 1 - i]);
  }
  bytes.remove_prefix(width);
  return unit;
}

std::optional<char32_t> TakeCharacter(std::string_view& bytes, TextEncoding encoding) {
  if (encoding == TextEncoding::kUtf8) return TakeUtf8(bytes);
  const bool big_endian = encoding == TextEncoding::kUtf16Be || encoding == TextEncoding::kUtf32Be;
  const bool utf16 = encoding == TextEncoding::kUtf16Le || encoding == TextEncoding::kUtf16Be;
  const std::optional<char32_t> unit = TakeUnit(bytes, utf16 ? 2 : 4, big_endian);
  if (!unit || IsCharacter(*unit)) return unit;
  if (!utf16 || *unit >= 0xDC00) return std::nullopt;
  const std::optional<char32_t> low = TakeUnit(bytes, 2, big_endian);
  if (!low || *low < 0xDC00 || *low > 0xDFFF) return std::nullopt;
  return 0x10000 + ((*unit - 0xD800) << 10) + (*low - 0xDC00);
}

void AppendUtf8(char32_t code, std::string& text) {
  const int trailing = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80 ? 1 : 0;
  constexpr std::array<char32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[trailing] | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

// The joiners U+200C and U+200D are left out: Persian, Indic scripts and emoji are spelt with them.
bool IsUnprintable(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0xAD || code == 0x61C ||
         code == 0x200B || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2060 && code <= 0x2069) || code == kByteOrderMark;
}

std::string Escape(char32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  const auto number = static_cast<uint32_t>(code);
  return code < 0x80 ? absl::StrCat("\\x", absl::Hex(number, absl::kZeroPad2))
                     : absl::StrCat("\\u", absl::Hex(number, absl::kZeroPad4));
}

// Insertions, deletions, replacements and swaps of neighbours each count as one edit.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, above);
    std::swap(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string Lower(std::string_view text) {
  return absl::AsciiStrToLower(absl::string_view(text.data(), text.size()));
}

std::string_view Trim(std::string_view text) {
  for (size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view space : {" "sv, "\t"sv, "\n"sv, "\r"sv, kNoBreakSpace}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Lower case, and without the underscores that stand between digits.
std::string PlainDigits(std::string_view text) {
  std::string digits;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool separator = text[i] == '_' && i > 0 && i + 1 < text.size() &&
                           absl::ascii_isdigit(text[i - 1]) && absl::ascii_isdigit(text[i + 1]);
    if (!separator) digits += absl::ascii_tolower(text[i]);
  }
  return digits;
}

}  // namespace

TextEncoding DetectEncoding(std::string_view bytes) {
  const std::string_view second_on = bytes.substr(std::min<size_t>(1, bytes.size()));
  if (bytes.starts_with("\0\0\xFE\xFF"sv) || bytes.starts_with("\0\0\0"sv)) {
    return TextEncoding::kUtf32Be;
  }
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || second_on.starts_with("\0\0\0"sv)) {
    return TextEncoding::kUtf32Le;
  }
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) return TextEncoding::kUtf16Be;
  if (bytes.starts_with("\xFF\xFE") || second_on.starts_with('\0')) return TextEncoding::kUtf16Le;
  return TextEncoding::kUtf8;
}

absl::StatusOr<std::string> DecodeText(std::string_view bytes, std::string_view source) {
  const TextEncoding encoding = DetectEncoding(bytes);
  std::string text;
  text.reserve(bytes.size());
  size_t line = 1;
  size_t column = 1;
  bool after_return = false;
  while (!bytes.empty()) {
    const std::optional<char32_t> code = TakeCharacter(bytes, encoding);
    if (!code || *code == 0) {
      const char* fault = code ? "a NUL character; this is not a text file"
                          : encoding == TextEncoding::kUtf8
                              ? "not valid UTF-8 (a Windows code page?); save the file as UTF-8"
                              : "a broken UTF-16 or UTF-32 character; save the file as UTF-8";
      return absl::InvalidArgumentError(
          absl::StrCat(Printable(source), ":", line, ":", column, ": ", fault));
    }
    const bool ends_crlf = std::exchange(after_return, *code == '\r') && *code == '\n';
    // Files joined end to end have a mark at the start of a later line too.
    if (ends_crlf || (*code == kByteOrderMark && column == 1)) continue;
    if (*code == '\r' || *code == '\n') {
      text += '\n';
      ++line;
      column = 1;
    } else {
      AppendUtf8(*code, text);
      ++column;
    }
  }
  return text;
}

bool IsValidUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!TakeUtf8(text)) return false;
  }
  return true;
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::optional<char32_t> code = TakeUtf8(text);
    if (!code) {
      absl::StrAppend(&printable, "\\x", absl::Hex(byte, absl::kZeroPad2));
    } else if (IsUnprintable(*code)) {
      printable += Escape(*code);
    } else {
      AppendUtf8(*code, printable);
    }
  }
  return printable;
}

std::string Quoted(std::string_view text) {
  std::string escaped;
  for (size_t taken = 0; !text.empty() && taken < kMaxNameBytes;) {
    const std::string_view rest = text;
    const char32_t code = TakeUtf8(text).value_or(0);
    if (code == '"' || code == '\\') escaped += '\\';
    escaped += rest.substr(0, rest.size() - text.size());
    taken += rest.size() - text.size();
  }
  return absl::StrCat("\"", Printable(escaped), text.empty() ? "\"" : "\"...");
}

std::optional<std::string> NearestName(std::string_view name, std::span<const std::string> names) {
  // The cost of a distance grows with the length, and no valid name is longer than this.
  const std::string wanted = Lower(name.substr(0, kMaxNameBytes));
  std::optional<std::string> nearest;
  size_t fewest = 0;
  for (const std::string& candidate : names) {
    const size_t edits = EditDistance(wanted, Lower(candidate));
    if (!nearest || edits < fewest) {
      nearest = candidate;
      fewest = edits;
    }
  }
  return nearest;
}

std::string UnknownName(std::string_view kind, std::string_view name,
                        std::span<const std::string> names) {
  const std::optional<std::string> nearest = NearestName(name, names);
  return absl::StrCat("unknown ", std::string(kind), " ", Quoted(name),
                      nearest ? "; did you mean " + Quoted(*nearest) + "?" : "; none is declared");
}

std::optional<bool> ParseBool(std::string_view text) {
  const std::string word = Lower(Trim(text));
  for (const char* spelling : {"true", "yes", "on", "y", "t", "1"}) {
    if (word == spelling) return true;
  }
  for (const char* spelling : {"false", "no", "off", "n", "f", "0"}) {
    if (word == spelling) return false;
  }
  return std::nullopt;
}

absl::StatusOr<double> ParseNumber(std::string_view text) {
  const auto refuse = [text](const char* why) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(text), " ", why));
  };
  std::string_view rest = Trim(text);
  const bool negative = TakePrefix(rest, "-") || TakePrefix(rest, kUnicodeMinus);
  if (!negative) TakePrefix(rest, "+");
  if (rest.find(',') != std::string_view::npos) {
    return refuse(
        "is ambiguous: a comma may mark decimals or thousands; write numbers as 1234.5, with a "
        "point and no separators");
  }
  const bool hex = TakePrefix(rest, "0x") || TakePrefix(rest, "0X");
  const std::string digits = PlainDigits(rest);
  double number = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), number,
                      hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::result_out_of_range) return refuse("is too large or small a number");
  if (digits == ".inf" || digits == ".nan" || !std::isfinite(number)) {
    return refuse("is not a finite number");
  }
  if (error != std::errc() || end != digits.data() + digits.size() || digits.starts_with('-')) {
    return refuse("is not a number; write one such as 12 or 0.5, with no unit");
  }
  return negative ? -number : number;
}

std::string FormatNumber(double number) {
  // Plain digits read best at everyday sizes, where the shortest form can be "1e+05".
  const bool everyday = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e15);
  std::array<char, 64> digits{};
  const std::to_chars_result written =
      std::to_chars(digits.data(), digits.data() + digits.size(), number,
                    everyday ? std::chars_format::fixed : std::chars_format::scientific);
  return {digits.data(), written.ptr};
}

}  // namespace mhics
