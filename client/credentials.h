#ifndef MHICS_CLIENT_CREDENTIALS_H_
#define MHICS_CLIENT_CREDENTIALS_H_

#include <string>

#include "absl/status/statusor.h"

namespace mhics {

// What a client needs to be let in by a server; see docs/access.md. Each field is also a flag of
// the mhics commands and a variable: `token_file` is --token-file and MHICS_TOKEN_FILE. The files
// are read at each connection. Empty means not given.
struct Credentials {
  // From the variables. Fails if a switch is neither true nor false.
  static absl::StatusOr<Credentials> FromEnvironment();

  // Its first token goes with every call.
  std::string token_file;
  // Use TLS. Each of the next four implies it.
  bool tls = false;
  // The authorities that may sign the server's certificate, as PEM. Empty: the system's.
  std::string server_ca_file;
  // The name that the server's certificate must have. Empty: the host of its address.
  std::string server_name;
  // For a server that asks for a certificate, as PEM.
  std::string client_cert_file;
  std::string client_key_file;
  // Without it, a token goes to another machine only over TLS.
  bool allow_plaintext_token = false;
};

}  // namespace mhics

#endif  // MHICS_CLIENT_CREDENTIALS_H_
