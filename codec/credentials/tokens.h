// Token files: one token a line, each perhaps followed by "# NAME". Any thread may call these.

#ifndef MHICS_CODEC_CREDENTIALS_TOKENS_H_
#define MHICS_CODEC_CREDENTIALS_TOKENS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace mhics {

struct Token {
  std::string secret;
  std::string name;  // What the audit log calls it: its comment, or else "line N".
};

struct TokenFile {
  std::vector<Token> tokens;  // Of the lines that are in order.
  absl::Status fault;         // The first other line, or that there is no token. It quotes none.
};

// 16 to 512 of the characters that RFC 6750 allows in a bearer token.
bool IsToken(std::string_view text);

// `text` is from ReadCredentialFile, and `path` is for the fault.
TokenFile ParseTokens(const std::string& text, std::string_view path);

}  // namespace mhics

#endif  // MHICS_CODEC_CREDENTIALS_TOKENS_H_
