#ifndef MHICS_CLIENT_ROUTE_H_
#define MHICS_CLIENT_ROUTE_H_

#include <atomic>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "mhics/client/credentials.h"
#include "mhics/codec/credentials/tls.h"

namespace mhics::internal {

// How to reach a server, with the credentials' files read and checked.
struct Route {
  std::string address;  // HOST:PORT, as the user gave it.
  std::string host;     // Without brackets. ConnectToAny puts a numeric address in place of a name.
  std::string port;
  std::string server_name;  // That its certificate must have.
  std::string token;        // May be empty.
  std::optional<Tls> tls;
};

// Touches no network. Any thread may call it.
absl::StatusOr<Route> PlanRoute(const std::string& address, const Credentials& credentials);

// After a connection has failed: what to change, if the two ends disagree about TLS, or else empty.
// gRPC says only that a handshake failed, so this makes one of its own, and waits two seconds for
// it, or until `cancelled` is set. The route's host is numeric.
std::string DiagnoseTls(const Route& route, const std::atomic<bool>& cancelled = false);

// What to add to the message of a call that ended with `code`; mostly nothing.
const char* TokenAdvice(absl::StatusCode code);

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_ROUTE_H_
