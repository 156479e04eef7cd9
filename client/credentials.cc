#include "mhics/client/credentials.h"

#include <cstdlib>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

absl::StatusOr<Credentials> Credentials::FromEnvironment() {
  Credentials found{.token_file = Variable("MHICS_TOKEN_FILE"),
                    .server_ca_file = Variable("MHICS_SERVER_CA_FILE"),
                    .server_name = Variable("MHICS_SERVER_NAME"),
                    .client_cert_file = Variable("MHICS_CLIENT_CERT_FILE"),
                    .client_key_file = Variable("MHICS_CLIENT_KEY_FILE")};
  for (const auto& [name, field] :
       {std::pair("MHICS_TLS", &found.tls),
        std::pair("MHICS_ALLOW_PLAINTEXT_TOKEN", &found.allow_plaintext_token)}) {
    const std::string text = Variable(name);
    const std::optional<bool> value = text.empty() ? false : ParseBool(text);
    if (!value) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " must be true or false, not ", Quoted(text)));
    }
    *field = *value;
  }
  return found;
}

}  // namespace mhics
