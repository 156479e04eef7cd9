#ifndef MHICS_CLIENT_TRANSPORT_ROUTE_H_
#define MHICS_CLIENT_TRANSPORT_ROUTE_H_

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

// What to add to gRPC's `error` for a connection that failed: one hint at the TLS setting to
// change, or nothing if the cause cannot lie there.
const char* TlsAdvice(const Route& route, const std::string& error);

// What to add to the message of a call that ended with `code`; mostly nothing.
const char* TokenAdvice(absl::StatusCode code);

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_TRANSPORT_ROUTE_H_
