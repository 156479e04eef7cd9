// Network addresses as an operator types them. Any thread may call these.

#ifndef MHICS_SERVER_ACCESS_ADDRESS_H_
#define MHICS_SERVER_ACCESS_ADDRESS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct addrinfo;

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

using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;
absl::StatusOr<AddressList> Resolve(const Address& address);

// Parses `text`, and turns its host into one numeric address, IPv4 if it has one.
absl::StatusOr<Address> ResolveListenAddress(std::string_view text);

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_ADDRESS_H_
