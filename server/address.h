// Network addresses as an operator types them. Any thread may call these.

#ifndef MHICS_SERVER_ADDRESS_H_
#define MHICS_SERVER_ADDRESS_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace mhics {

struct Address {
  std::string host;  // Without brackets.
  int port = 0;

  // HOST:PORT, with an IPv6 host in brackets.
  std::string ToString() const;
  bool IsNumeric() const;
  // For a numeric host: whether only this machine can reach it.
  bool IsLoopback() const { return host.starts_with("127.") || host == "::1"; }
};

absl::StatusOr<Address> ParseAddress(std::string_view text);

// Parses `text`, and turns its host into one numeric address, IPv4 if it has one. If `allow` lets
// that pass, checks that the port can be opened there: gRPC and the HTTP server do not say why when
// they cannot.
absl::StatusOr<Address> ResolveListenAddress(std::string_view text,
                                             absl::FunctionRef<absl::Status(const Address&)> allow);

}  // namespace mhics

#endif  // MHICS_SERVER_ADDRESS_H_
