#include "mhics/server/access/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {

absl::StatusOr<AddressList> Resolve(const Address& address) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = absl::StrCat(address.port);
  if (const int error = getaddrinfo(address.host.c_str(), port.c_str(), &wanted, &found)) {
    return absl::NotFoundError(gai_strerror(error));
  }
  return AddressList(found, freeaddrinfo);
}

std::string Address::ToString() const {
  return host.find(':') == std::string::npos ? absl::StrCat(host, ":", port)
                                             : absl::StrCat("[", host, "]:", port);
}

bool Address::IsNumeric() const {
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

absl::StatusOr<Address> ParseAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos) {
    std::string_view host = text.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) host = host.substr(1, host.size() - 2);
    const char* end = text.data() + text.size();
    uint16_t port = 0;
    const std::from_chars_result read = std::from_chars(text.data() + colon + 1, end, port);
    if (read.ec == std::errc() && read.ptr == end && !host.empty() &&
        (bracketed || host.find(':') == std::string_view::npos)) {
      return Address{std::string(host), port};
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " is not an address; write HOST:PORT, such as 127.0.0.1:7411"));
}

absl::StatusOr<Address> ResolveListenAddress(std::string_view text) {
  ASSIGN_OR_RETURN(Address address, ParseAddress(text));
  const auto failure = [text](const std::string& cause) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", Printable(text), ": ", cause));
  };

  const absl::StatusOr<AddressList> found = Resolve(address);
  if (!found.ok()) return failure(std::string(found.status().message()));
  const addrinfo* chosen = found->get();
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found->get();

  std::array<char, NI_MAXHOST> numeric{};
  if (const int error = getnameinfo(chosen->ai_addr, chosen->ai_addrlen, numeric.data(),
                                    numeric.size(), nullptr, 0, NI_NUMERICHOST)) {
    return failure(gai_strerror(error));
  }
  address.host = numeric.data();
  return address;
}

}  // namespace mhics
