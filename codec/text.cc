#include "mhics/codec/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "mhics/codec/line_reader.h"
#include "mhics/engine/archetype_spec.h"

namespace mhics {
namespace {

constexpr std::string_view kUnicodeMinus = "\u2212";

// Removes one character from non-empty `text`, or one byte where there is no valid character.
std::optional<char32_t> TakeUtf8(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(size > 0 ? size : 1);
  return size > 0 ? std::optional<char32_t>(code) : std::nullopt;
}

void AppendUtf8(char32_t code, std::string& text) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

// The joiners U+200C and U+200D are left out: Persian, Indic scripts and emoji are spelt with them.
bool IsUnprintable(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0xAD || code == 0x61C ||
         code == 0x200B || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2060 && code <= 0x2069) || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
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

// Whether `edits` are few enough for a typo: a third of the name, or half if both start alike, as
// "warn" and "warning" do. Words that lead both, such as "--max-" or "MHICS_", do not count.
bool IsClose(std::string_view a, std::string_view b, size_t edits) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  const size_t lead = a.substr(0, same).find_last_of("-_") + 1;
  const size_t length = std::max(a.size(), b.size()) - lead;
  return edits <= (same >= lead + 2 ? length / 2 : (length + 1) / 3);
}

std::string Lower(std::string_view text) {
  return absl::AsciiStrToLower(absl::string_view(text.data(), text.size()));
}

bool IsSpace(char32_t code) {
  return code == '\t' || code == '\n' || code == '\r' ||
         utf8proc_category(static_cast<utf8proc_int32_t>(code)) == UTF8PROC_CATEGORY_ZS;
}

// In lower case, with no space around, and with ASCII for the full-width forms that East Asian
// keyboards type.
std::string PlainWord(std::string_view text) {
  std::string word;
  while (!text.empty()) {
    const char32_t code = TakeUtf8(text).value_or(U'\uFFFD');
    const bool full_width = code >= 0xFF01 && code <= 0xFF5E;
    AppendUtf8(IsSpace(code) ? ' ' : full_width ? code - 0xFF01 + '!' : code, word);
  }
  absl::StripLeadingAsciiWhitespace(&word);
  absl::StripTrailingAsciiWhitespace(&word);
  absl::AsciiStrToLower(&word);
  return word;
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Without the underscores that stand between digits.
std::string PlainDigits(std::string_view text) {
  std::string digits;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool separator = text[i] == '_' && i > 0 && i + 1 < text.size() &&
                           absl::ascii_isdigit(text[i - 1]) && absl::ascii_isdigit(text[i + 1]);
    if (!separator) digits += text[i];
  }
  return digits;
}

// The number as written by someone who sets thousands apart with `thousands` and marks decimals
// with `point`, put in the usual form. Unset if they would not have written it so.
std::optional<std::string> Delocalized(std::string_view text, char thousands, char point) {
  const std::string_view whole = text.substr(0, text.find(point));
  std::string digits(text);
  if (text.find(thousands) != std::string_view::npos) {
    if (text.rfind(thousands) >= whole.size() || whole.size() % 4 == 0 || whole.front() == '0') {
      return std::nullopt;
    }
    for (size_t i = 0; i < whole.size(); ++i) {
      const bool between_groups = (whole.size() - i) % 4 == 0;
      if (between_groups ? whole[i] != thousands : !absl::ascii_isdigit(whole[i])) {
        return std::nullopt;
      }
    }
    std::erase(digits, thousands);
  }
  if (text.ends_with(',') || text.starts_with(',')) return std::nullopt;
  std::replace(digits.begin(), digits.end(), point, '.');
  if (digits.find_first_not_of("0123456789.e+-") != std::string::npos ||
      std::count(digits.begin(), digits.end(), '.') > 1) {
    return std::nullopt;
  }
  return digits;
}

// Each way to read digits that may have separators. One point alone always marks decimals.
std::vector<std::string> NumberReadings(const std::string& digits) {
  if (digits.find_first_of(",' ") == std::string::npos && digits.find('.') == digits.rfind('.')) {
    return {digits};
  }
  std::vector<std::string> readings;
  for (const std::string_view marks : {",.", ".,", " .", " ,", "'.", "',"}) {
    const std::optional<std::string> reading = Delocalized(digits, marks[0], marks[1]);
    if (reading && std::find(readings.begin(), readings.end(), *reading) == readings.end()) {
      readings.push_back(*reading);
    }
  }
  return readings;
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string_view bytes, std::string_view source) {
  std::stringbuf stream(std::string(bytes), std::ios::in);
  LineReader lines(stream, bytes.size());
  std::string text;
  while (const std::optional<absl::StatusOr<std::string>> line = lines.Next()) {
    if (!line->ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(Printable(source), ":", lines.line_number(), ":",
                       absl::StripPrefix(line->status().message(), "column ")));
    }
    text += **line;
  }
  return text;
}

bool IsValidUtf8(std::string_view text) {
  while (!text.empty()) {
    if (!TakeUtf8(text)) return false;
  }
  return true;
}

bool HasSpaceAround(std::string_view text) {
  if (text.empty()) return false;
  bool space = IsSpace(TakeUtf8(text).value_or(0));
  if (space) return true;
  while (!text.empty()) space = IsSpace(TakeUtf8(text).value_or(0));
  return space;
}

std::string Composed(std::string_view text) {
  // Sorting a run of accents takes quadratic time, and no name shrinks to a quarter.
  const bool ascii = std::all_of(text.begin(), text.end(), absl::ascii_isascii);
  if (ascii || text.size() > size_t{4} * kMaxNameBytes) return std::string(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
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

std::string UnknownName(std::string_view kind, std::string_view name,
                        std::span<const std::string> names) {
  // The cost of a distance grows with the length, and no valid name is longer than this.
  const std::string wanted = Lower(name.substr(0, kMaxNameBytes));
  std::string hint = names.empty() ? "; none is declared" : "";
  size_t fewest = SIZE_MAX;
  for (const std::string& candidate : names) {
    const std::string lower = Lower(candidate);
    const size_t edits = EditDistance(wanted, lower);
    if (edits >= fewest || !IsClose(wanted, lower, edits)) continue;
    hint = "; did you mean " + Quoted(candidate) + "?";
    fewest = edits;
  }
  return absl::StrCat("unknown ", std::string(kind), " ", Quoted(name), hint);
}

std::optional<bool> ParseBool(std::string_view text) {
  const std::string word = PlainWord(text);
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
  const std::string word = PlainWord(text);
  std::string_view rest = word;
  const bool negative = TakePrefix(rest, "-") || TakePrefix(rest, kUnicodeMinus);
  if (!negative) TakePrefix(rest, "+");
  const bool hex = TakePrefix(rest, "0x");
  const std::vector<std::string> readings = NumberReadings(PlainDigits(rest));
  if (readings.size() > 1) {
    return refuse(
        "is ambiguous: its comma may mark decimals or thousands; write numbers as 1234.5, with a "
        "point and no separators");
  }
  const std::string digits = readings.empty() || hex ? PlainDigits(rest) : readings.front();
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

std::string FormatSize(size_t bytes) {
  constexpr size_t kMebibyte = size_t{1} << 20;
  return bytes % kMebibyte == 0 ? absl::StrCat(bytes / kMebibyte, " MiB")
                                : absl::StrCat(bytes, " bytes");
}

}  // namespace mhics
