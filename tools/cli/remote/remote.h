#ifndef MHICS_TOOLS_CLI_REMOTE_REMOTE_H_
#define MHICS_TOOLS_CLI_REMOTE_REMOTE_H_

#include <array>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/client/client.h"
#include "mhics/client/credentials.h"

namespace mhics::cli {

// Where `mhics serve` listens, and other commands look for it, unless they are told otherwise.
inline constexpr const char* kDefaultServer = "127.0.0.1:7411";

// MHICS_SERVER, or else kDefaultServer.
std::string ServerFromEnvironment();

// The server that a command talks to, as its flags give it.
struct Remote {
  std::string address = ServerFromEnvironment();
  Credentials flags;

  // The flags, and the environment's values for those that were not given.
  absl::StatusOr<Credentials> credentials() const;
  absl::StatusOr<Client> Connect(ClientOptions options) const;
  // For a command that the user is to run next: each flag after a space, quoted for a shell.
  std::string Arguments() const;
};

template <typename Value>
struct CredentialFlag {
  const char* name;
  Value Credentials::*field;
  const char* help;
  const char* type = "FILE";
};

inline constexpr auto kCredentialOptions = std::to_array<CredentialFlag<std::string>>({
    {"--token-file", &Credentials::token_file, "Holds the token to send"},
    {"--server-ca-file", &Credentials::server_ca_file, "Use TLS, and trust these authorities"},
    {"--server-name", &Credentials::server_name,
     "Use TLS, and expect this name in the server's certificate", "NAME"},
    {"--client-cert-file", &Credentials::client_cert_file, "Use TLS, and show this certificate"},
    {"--client-key-file", &Credentials::client_key_file, "The key of that certificate"},
});

inline constexpr auto kCredentialSwitches = std::to_array<CredentialFlag<bool>>({
    {"--tls", &Credentials::tls, "Use TLS; by itself, trust the system's authorities"},
    {"--allow-plaintext-token", &Credentials::allow_plaintext_token,
     "Send the token to another machine even without TLS"},
});

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_REMOTE_REMOTE_H_
