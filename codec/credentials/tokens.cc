#include "mhics/codec/credentials/tokens.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/codec/text.h"

namespace mhics {

bool IsToken(std::string_view text) {
  constexpr size_t kShortest = 16;
  constexpr size_t kLongest = 512;
  return text.size() >= kShortest && text.size() <= kLongest &&
         std::ranges::all_of(text, [](char c) {
           return absl::ascii_isalnum(c) || absl::StrContains("-._~+/=", c);
         });
}

TokenFile ParseTokens(const std::string& text, std::string_view path) {
  TokenFile file;
  const auto fault = [&](const std::string& what) {
    file.fault.Update(absl::InvalidArgumentError(
        absl::StrCat(Printable(path), what, "; 'openssl rand -hex 32' makes one")));
  };
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    // Joining two files leaves a byte order mark inside, and web pages add no-break spaces.
    std::pair<std::string, std::string> parts = absl::StrSplit(
        absl::StrReplaceAll(line, {{"\uFEFF", ""}, {"\u00A0", " "}}), absl::MaxSplits('#', 1));
    Token token{std::move(parts.first), std::move(parts.second)};
    absl::StripAsciiWhitespace(&token.secret);
    absl::StripAsciiWhitespace(&token.name);
    if (token.secret.empty()) continue;
    if (token.name.empty()) token.name = absl::StrCat("line ", number);
    if (IsToken(token.secret)) {
      file.tokens.push_back(std::move(token));
    } else {
      fault(absl::StrCat(":", number,
                         ": a token is 16 to 512 ASCII letters, digits and -._~+/=, with no "
                         "spaces or quotes"));
    }
  }
  if (file.tokens.empty()) fault(" holds no token");
  return file;
}

}  // namespace mhics
