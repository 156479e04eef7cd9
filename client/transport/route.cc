#include "mhics/client/transport/route.h"

#include <arpa/inet.h>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/credentials/credential_file.h"
#include "mhics/codec/credentials/tokens.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::internal {
namespace {

// Left to itself, gRPC would try port 443 of an address that has none.
bool SplitAddress(const std::string& address, Route& route) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos || colon == 0) return false;
  route.host = address.substr(0, colon);
  route.port = address.substr(colon + 1);
  if (route.host.starts_with('[') && route.host.ends_with(']')) {
    route.host = route.host.substr(1, route.host.size() - 2);
  }
  int port = 0;
  return !address.starts_with("http://") && !address.starts_with("https://") &&
         absl::SimpleAtoi(route.port, &port) && port > 0 && port <= 65535;
}

bool IsThisMachine(const std::string& host) {
  in_addr number{};
  return absl::EqualsIgnoreCase(host, "localhost") || host == "::1" ||
         (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &number) == 1);
}

absl::StatusOr<std::string> FirstToken(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile("token file", path));
  const TokenFile file = ParseTokens(text, path);
  if (!file.fault.ok()) return file.fault;
  return file.tokens.front().secret;
}

}  // namespace

absl::StatusOr<Route> PlanRoute(const std::string& address, const Credentials& credentials) {
  Route route{.address = address};
  if (!SplitAddress(address, route)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a server's address is HOST:PORT, not ", Quoted(address)));
  }
  route.server_name = credentials.server_name.empty() ? route.host : credentials.server_name;

  const TlsFiles files{credentials.client_cert_file, credentials.client_key_file,
                       credentials.server_ca_file};
  if (files.certificate.empty() != files.key.empty()) {
    return absl::InvalidArgumentError("--client-cert-file and --client-key-file go together");
  }
  if (credentials.tls || !files.certificate.empty() || !files.authorities.empty() ||
      !credentials.server_name.empty()) {
    ASSIGN_OR_RETURN(route.tls, LoadTls(files));
  }

  if (credentials.token_file.empty()) return route;
  if (!route.tls && !IsThisMachine(route.host) && !credentials.allow_plaintext_token) {
    return absl::FailedPreconditionError(
        absl::StrCat("the token would go to ", Printable(address),
                     " unencrypted; give --tls or --server-ca-file, or if something else protects "
                     "the way, --allow-plaintext-token"));
  }
  ASSIGN_OR_RETURN(route.token, FirstToken(credentials.token_file));
  return route;
}

const char* TlsAdvice(const Route& route, const std::string& error) {
  const auto says = [&](const char* words) { return absl::StrContains(error, words); };
  // The first is how gRPC reports any connection that never opened, the second a failure of TCP.
  if (!says("failed to connect to all addresses") || says("connect to remote host")) return "";
  if (!route.tls) {
    return "; if it uses TLS, give --server-ca-file, or --tls if this system trusts its "
           "certificate";
  }
  if (says("wrong version number") || says("WRONG_VERSION_NUMBER")) {
    return "; it does not use TLS, so leave out the TLS flags and their MHICS_ variables";
  }
  if (says("certificate verify failed") || says("CERTIFICATE_VERIFY_FAILED")) {
    return "; its certificate is not trusted: give its authority in --server-ca-file, or renew it";
  }
  if (says("Peer name") || says("Hostname Verification")) {
    return "; its certificate is not for this name: give one that it has in --server-name";
  }
  // Under TLS 1.3, a server that refuses the client's certificate only closes the connection.
  return route.tls->certificate.empty()
             ? "; if it needs a client certificate, give --client-cert-file and --client-key-file"
             : "; if it refused the client certificate, use one that its --tls-client-ca-file "
               "signed";
}

const char* TokenAdvice(absl::StatusCode code) {
  const bool refused =
      code == absl::StatusCode::kUnauthenticated || code == absl::StatusCode::kPermissionDenied;
  return refused ? "; name a file with such a token in --token-file or MHICS_TOKEN_FILE" : "";
}

}  // namespace mhics::internal
