#include "mhics/server/access/tcp_listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

constexpr std::chrono::milliseconds kAcceptRetry(50);

absl::Status CannotListen(const Address& address) {
  const std::string cause = std::generic_category().message(errno);
  return absl::UnavailableError(absl::StrCat("cannot listen on ", address.ToString(), ": ", cause));
}

}  // namespace

absl::StatusOr<std::unique_ptr<TcpListener>> TcpListener::Bind(
    const Address& address, std::function<void(const std::string&)> warn) {
  ASSIGN_OR_RETURN(const AddressList found, Resolve(address));
  const addrinfo& local = *found;
  const int socket = ::socket(local.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket < 0) return CannotListen(address);
  std::unique_ptr<TcpListener> listener(new TcpListener(address, socket, std::move(warn)));

  const int on = 1;
  const int off = 0;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (local.ai_family == AF_INET6) setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  sockaddr_in6 bound{};  // An IPv4 address fits in it, with its port in the same place.
  socklen_t size = sizeof bound;
  if (bind(socket, local.ai_addr, local.ai_addrlen) != 0 ||
      getsockname(socket, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    return CannotListen(address);
  }
  listener->address_.port = ntohs(bound.sin6_port);
  return listener;
}

TcpListener::TcpListener(Address address, int socket, std::function<void(const std::string&)> warn)
    : address_(std::move(address)), socket_(socket), warn_(std::move(warn)) {}

TcpListener::~TcpListener() {
  stopping_ = true;
  shutdown(socket_, SHUT_RDWR);  // Wakes the threads in accept4.
  for (std::thread& thread : threads_) thread.join();
  close(socket_);
}

absl::Status TcpListener::Listen(int threads, Handler handler) {
  if (listen(socket_, SOMAXCONN) != 0) return CannotListen(address_);
  handler_ = std::move(handler);
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { AcceptLoop(); });
  return absl::OkStatus();
}

void TcpListener::WarnCannotAccept(const std::string& cause) {
  if (!throttle_.Allow()) return;
  warn_(absl::StrCat("cannot accept connections on ", address_.ToString(), " for now: ", cause));
}

void TcpListener::AcceptLoop() {
  while (!stopping_) {
    const int connection = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    const int error = errno;
    if (connection >= 0) {
      const int on = 1;
      setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      handler_(connection);
    } else if (!stopping_ && error != EINTR && error != ECONNABORTED) {
      WarnCannotAccept(std::generic_category().message(error));
      std::this_thread::sleep_for(kAcceptRetry);
    }
  }
}

}  // namespace mhics
